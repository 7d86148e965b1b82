/* judge OPTIONS FILE...: gives each file of plain OpenCL C to the front end, and prints a line for
 * it: `accepted`, `refused` or `unchecked`, and then its findings, parted by tabs. */
#include "lang/check.h"

#include <stdio.h>

static void judge(language *lang, const char *options, const char *path)
{
    arena pool = {0};
    const source *file = source_read(lang->all, path, path, 0);
    const snippet whole = file ? source_snippet(&pool, file) : (snippet){0};
    token_list tokens = {0};
    verdict found = {.wrong = true};
    if (file && lex(lang->all, &pool, &whole, PART_KERNEL, &tokens)) {
        const snippet given = {options, strlen(options), NULL, 0};
        found = check_kernel(lang, &pool, &(check_request){&tokens, &given, .option_count = 1});
    }
    fputs(found.wrong ? "refused" : found.understood ? "accepted" : "unchecked", stdout);
    for (size_t i = 0; i < found.findings.count; i++) {
        const finding *f = &found.findings.items[i];
        printf("\t%zu: %s: %s", f->at ? source_line(file, f->at) : 0,
               f->is_error ? "error" : "warning", f->message);
    }
    putchar('\n');
    arena_free(&pool);
}

int main(int count, char **arguments)
{
    arena pool = {0};
    sources all = {.pool = &pool, .muted = true};
    language *lang = language_open(&all);
    for (int i = 2; i < count; i++) judge(lang, arguments[1], arguments[i]);
    arena_free(&pool);
    return 0;
}

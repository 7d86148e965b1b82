/* The front end must come to a verdict on any text, and leave nothing behind that changes the next.
 * A backquote starts another part, as if that were linked code. */
#include "fuzz.h"
#include "lang/check.h"

static bool has_error(const verdict *found)
{
    for (size_t i = 0; i < found->findings.count; i++)
        if (found->findings.items[i].is_error) return true;
    return false;
}

static void mark_parts(token_list *tokens)
{
    uint8_t part = PART_GENERATED;
    for (size_t i = 0; i < tokens->count; i++) {
        token *t = &tokens->items[i];
        if (*t->text == '`') {
            part = (uint8_t)((part + 1) % 4);
            t->kind = TOKEN_SPACE;
        }
        t->part = *t->text == '{' && part == PART_KERNEL ? PART_GENERATED : part;
    }
}

/* It serves many kernels, as in the generator, and keeps the words of each. */
static language *shared_language(void)
{
    static arena pool;
    static sources all;
    static language *lang;
    if (lang && pool.bytes < 64 << 20) return lang;
    arena_free(&pool);
    all = (sources){.pool = &pool};
    return lang = language_open(&all);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    language *lang = shared_language();
    arena pool = {0};
    const source *file = source_text(lang->all, "fuzz.cl", arena_copy(&pool, data, size));
    const snippet whole = source_snippet(&pool, file);
    token_list tokens = {0};
    if (lex(lang->all, &pool, &whole, PART_KERNEL, &tokens)) {
        mark_parts(&tokens);
        const check_request request = {&tokens, .modern = size % 2, .guard_advice = "do not"};
        const verdict first = check_kernel(lang, &pool, &request);
        const verdict again = check_kernel(lang, &pool, &request);
        FUZZ_CHECK(first.wrong == has_error(&first));
        FUZZ_CHECK(first.wrong == again.wrong && first.lanewise == again.lanewise &&
                   first.findings.count == again.findings.count);
    }
    arena_free(&pool);
    return 0;
}

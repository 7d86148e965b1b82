#include "lang/options.h"

#include "lang/macro.h"

static bool starts_with(const char *option, const char *start)
{
    return !strncmp(option, start, strlen(start));
}

/* NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE. */
static void define(unit *u, const char *written, const lexeme *place)
{
    const size_t name = strcspn(written, "=");
    const char *line = arena_format(u->pool, "%.*s %s", (int)name, written,
                                    written[name] ? written + name + 1 : "1");
    if (token_first(line, false).kind != TOKEN_WORD || strpbrk(line, "\"'\\") || strstr(line, "/*"))
        unit_stop(u, GAVE_UP, place, "drivers differ in how they read this option");
    token_list tokens = {0};
    lexeme_list parts = {0};
    lex(u->lang->all, u->pool, &(snippet){line, strlen(line), NULL, 0}, PART_KERNEL, &tokens);
    words_read(&u->lang->words, u->pool, &tokens, &parts);
    macro_define(u, parts.items, parts.items + parts.count);
}

static void apply(unit *u, const char *option, const lexeme *place)
{
    if (starts_with(option, "-D")) {
        define(u, option + 2, place);
    } else if (starts_with(option, "-I")) {
        u->has_include_folders = true;
    } else if (starts_with(option, "-cl-std=CL") && !strchr(option, '+')) {
        u->modern = option[strlen("-cl-std=CL")] > '1';
        u->loose = false;
    } else if (starts_with(option, "-cl-std") || starts_with(option, "-include") ||
               starts_with(option, "-imacros") || starts_with(option, "-x") ||
               starts_with(option, "-X") || starts_with(option, "-U")) {
        unit_stop(u, GAVE_UP, place, "Kiln does not know what this option does to the code");
    } else if (strcmp(option, "-w") != 0 && !starts_with(option, "-W")) {
        /* It may change arithmetic, in linked code as well. */
        u->crossed = true;
        u->single_constants |= !strcmp(option, "-cl-single-precision-constant");
        u->extended |= !starts_with(option, "-cl-") && !starts_with(option, "-O");
    }
}

void options_apply(unit *u, const snippet *options, size_t count)
{
    const char *held = ""; /* An option whose value is the next word. */
    for (const snippet *option = options; count--; option++) {
        for (size_t at = 0, size; at < option->size; at += size + 1) {
            if (!(size = strcspn(option->text + at, " \t\n"))) continue;
            const char *whole = arena_format(u->pool, "%s%.*s", held, (int)size, option->text + at);
            held = !strcmp(whole, "-D") || !strcmp(whole, "-I") ? whole : "";
            if (!*held) apply(u, whole, &(lexeme){.at = snippet_origin(option, at)});
        }
    }
}

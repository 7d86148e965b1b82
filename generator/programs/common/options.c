#include "programs/common/options.h"

#include "kiln_types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, HELP_COLUMN = 26 };

int options_pick(const name_set *among, const char *word, size_t length)
{
    arena pool = {0};
    const char *name = arena_copy(&pool, word, length);
    const int found = names_find(among, name);
    if (found < 0)
        report_error("unknown %s '%s'%s", among->what, name,
                     hint_among(&pool, name, among->names, (size_t)among->count));
    arena_free(&pool);
    return found;
}

/* `kiln classify` has a --version of its own, which comes first. */
static bool has_option(const command *command, const char *name)
{
    const option *o = command->options;
    while (o->name && strcmp(o->name, name) != 0) o++;
    return o->name != NULL;
}

static void print_help(const command *command)
{
    printf("usage: %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
    for (const option *o = command->options; o->name; o++) {
        const int width = printf("  %s %s", o->name, o->value ? o->value : "");
        printf("%*s%s\n", HELP_COLUMN - width, "", o->help);
        if (!o->among) continue;
        printf("%*s", HELP_COLUMN, "");
        for (int i = 0; i < o->among->count; i++)
            if (o->among->names[i]) printf(" %s", o->among->names[i]);
        putchar('\n');
    }
    printf("  %-*s%s\n", HELP_COLUMN - 2, "--help", "Print this");
    if (!has_option(command, "--version"))
        printf("  %-*s%s\n", HELP_COLUMN - 2, "--version", "Print Kiln's version");
}

/* No list is longer than the command line, so each is allocated once. */
static bool append(text_list *list, const char *text, int argc)
{
    if (!list->items) list->items = calloc((size_t)argc, sizeof *list->items);
    if (!list->items) return REPORT_FAILURE("out of memory");
    list->items[list->count++] = text;
    return true;
}

static bool read_set(const option *o, const char *text)
{
    if (strcmp(text, "all") == 0) {
        for (int i = 0; i < o->among->count; i++)
            if (o->among->names[i]) *o->set |= KILN_BIT(i);
        return true;
    }
    do {
        const size_t length = strcspn(text, ",");
        const int member = options_pick(o->among, text, length);
        if (member < 0) return false;
        *o->set |= KILN_BIT(member);
        text += length;
    } while (*text++);
    return true;
}

static bool read_classes(class_list *list, const char *text)
{
    arena pool = {0};
    const char *wrong = NULL;
    do {
        const size_t length = strcspn(text, ",");
        wrong = class_list_add(&pool, list, arena_copy(&pool, text, length));
        text += length;
    } while (!wrong && *text++);
    if (wrong) report_error("%s", wrong);
    arena_free(&pool);
    return !wrong;
}

static bool read_count(const option *o, const char *text)
{
    const int most = o->most ? o->most : 9999;
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > most)
        return REPORT_FAILURE("%s takes a whole number from 1 to %d, not '%s'", o->name, most,
                              text);
    *o->count = (unsigned)count;
    return true;
}

static bool store(const option *o, const char *value, int argc)
{
    if (o->list) return append(o->list, value, argc);
    if (o->count) return read_count(o, value);
    if (o->set) return read_set(o, value);
    if (o->classes) return read_classes(o->classes, value);
    if (o->choice) return (*o->choice = options_pick(o->among, value, strlen(value))) >= 0;
    *o->text = value;
    return true;
}

/* Reads the option at argv[*at], and moves *at to its last word. */
static bool read_option(const command *command, int argc, char **argv, int *at)
{
    const char *names[MAX_OPTIONS] = {0};
    int count = 0;
    for (const option *o = command->options; o->name; o++) names[count++] = o->name;
    const int own = count;
    names[count++] = "--help";
    names[count++] = "--version";

    const char *word = argv[*at];
    const size_t length = strcspn(word, "=");
    const int found = options_pick(&(name_set){"option", names, .count = count}, word, length);
    if (found < 0) return false;
    const option *o = found < own ? &command->options[found] : NULL;
    if (!o || o->flag || o->act) {
        if (!o || word[length]) return REPORT_FAILURE("%s takes no value", names[found]);
        if (o->flag) *o->flag = true;
        if (o->act) o->act(o->user);
        return true;
    }

    const char *value = word[length] ? word + length + 1 : NULL;
    if (!value && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0) value = argv[++*at];
    if (!value || (!*value && o->required))
        return REPORT_FAILURE("%s needs a value: %s %s", o->name, o->name, o->value);
    return store(o, value, argc);
}

static bool read_operand(const command *command, const char *word, int argc)
{
    if (!command->operand || (command->operands->count && !command->more_operands))
        return REPORT_FAILURE("unexpected '%s'", word);
    return append(command->operands, word, argc);
}

static bool check_complete(const command *command)
{
    if (command->operand && !command->operands->count)
        return REPORT_FAILURE("no %s was given", command->operand);
    for (const option *o = command->options; o->name; o++)
        if (o->required && !*o->text) return REPORT_FAILURE("%s %s is required", o->name, o->value);
    return true;
}

int options_parse(const command *command, int argc, char **argv)
{
    bool only_operands = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (only_operands || word[0] != '-') {
            if (!read_operand(command, word, argc)) return options_misused(command);
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(command);
            return EXIT_SUCCESS;
        } else if (strcmp(word, "--version") == 0 && !has_option(command, word)) {
            printf("%s %d.%d.%d\n", report_program, KILN_VERSION_MAJOR, KILN_VERSION_MINOR,
                   KILN_VERSION_PATCH);
            return EXIT_SUCCESS;
        } else if (!read_option(command, argc, argv, &i)) {
            return options_misused(command);
        }
    }
    return check_complete(command) ? OPTIONS_PARSED : options_misused(command);
}

void options_free(const command *command)
{
    if (command->operands) free(command->operands->items);
    for (const option *o = command->options; o->name; o++)
        if (o->list) free(o->list->items);
}

int options_misused(const command *command)
{
    fprintf(stderr, "usage: %s %s\nSee '%s --help'.\n", command->name, command->usage,
            command->name);
    return EXIT_USAGE;
}

/* Turns tokens back into text, keeping the OpenCL compiler's line numbers on the spec's. */
#include "lang/token.h"

typedef struct place {
    const source *file; /* NULL: text that Kiln generated. */
    size_t line;
} place;

static void move_to(const sources *all, origin at, place *now, text *out)
{
    const source *file = source_at(all, at);
    const size_t line = file ? source_line(file, at) : 1;
    if (file == now->file && (!file || line == now->line)) return;
    text_format(out, "#line %zu", line);
    if (file != now->file) {
        const char *label = file ? file->label : "generated";
        text_put(out, " ");
        text_quote_c(out, label, strlen(label));
    }
    text_put(out, "\n");
    *now = (place){file, line};
}

void print_plain(const token *tokens, size_t count, text *out)
{
    /* Most tokens lie side by side in the text that they came from. */
    for (size_t i = 0; i < count;) {
        const char *start = tokens[i].text, *end = start;
        while (i < count && tokens[i].text == end) end += tokens[i++].size;
        text_add(out, start, (size_t)(end - start));
    }
}

void print_tokens(const sources *all, const token_list *tokens, text *out)
{
    place now = {NULL, 1};
    for (size_t start = 0, end; start < tokens->count; start = end) {
        const token *first = NULL;
        size_t solid = 0;
        for (end = start; end < tokens->count;) {
            const token *t = &tokens->items[end++];
            if (t->kind == TOKEN_NEWLINE) break;
            if (t->kind != TOKEN_SPACE && !solid++) first = t;
        }
        if (first && !(solid == 1 && token_is(first, "}"))) move_to(all, first->at, &now, out);
        print_plain(tokens->items + start, end - start, out);
        for (const token *t = tokens->items + start; t < tokens->items + end; t++)
            for (size_t i = 0; token_is_blank(t) && i < t->size; i++)
                now.line += t->text[i] == '\n';
    }
}

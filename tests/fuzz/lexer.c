/* Tokens must hold every byte of the text, in order, each with its own origin. */
#include "fuzz.h"
#include "lang/token.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arena pool = {0};
    sources all = {.pool = &pool};
    const source *file = source_text(&all, "fuzz.cl", arena_copy(&pool, data, size));
    const snippet whole = source_snippet(&pool, file);
    token_list tokens = {0};
    if (lex(&all, &pool, &whole, size % 2 ? PART_GENERATED : PART_KERNEL, &tokens)) {
        size_t at = 0;
        for (size_t i = 0; i < tokens.count; at += tokens.items[i++].size)
            FUZZ_CHECK(tokens.items[i].text == file->text + at &&
                       tokens.items[i].at == file->base + at);
        FUZZ_CHECK(at == file->size);
        text printed = {.pool = &pool};
        print_tokens(&all, &tokens, &printed);
        FUZZ_CHECK(printed.size >= file->size);
    }
    arena_free(&pool);
    return 0;
}

/* Stands in for libFuzzer in every other build: runs each seed, then seeded mutations of them.
 * Usage: PROGRAM FOLDER RUNS */
#include "base/files.h"
#include "fuzz.h"

#include <stdio.h>
#include <string.h>

static size_t below(size_t bound)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(state >> 33) % bound;
}

/* `bytes` has room for twice `size`. Returns the new size. */
static size_t mutate(uint8_t *bytes, size_t size)
{
    const size_t at = below(size), span = 1 + below(size - at < 16 ? size - at : 16);
    switch (below(5)) {
    case 0: bytes[at] ^= (uint8_t)(1U << below(8)); return size;
    case 1: bytes[at] = bytes[below(size)]; return size;
    case 2: memmove(bytes + at, bytes + at + span, size - at - span); return size - span;
    case 3: memmove(bytes + at + span, bytes + at, size - at); return size + span;
    default: return at;
    }
}

int main(int argc, char **argv)
{
    arena pool = {0};
    const string_list seeds = argc == 3 ? folder_list(&pool, argv[1], "") : (string_list){0};
    if (!seeds.count) {
        puts("skipped: there are no seeds");
        return 77;
    }
    const size_t runs = seeds.count + strtoul(argv[2], NULL, 10);
    for (size_t run = 0; run < runs; run++) {
        arena held = {0};
        size_t size = 0;
        const char *seed = file_read(
            &held, path_join(&held, argv[1], seeds.items[run % seeds.count]), 1 << 20, &size);
        uint8_t *bytes = arena_alloc(&held, 4 * size + 1);
        FUZZ_CHECK(seed && memcpy(bytes, seed, size));
        for (size_t n = run < seeds.count ? 0 : 1 + below(2); n && size; n--)
            size = mutate(bytes, size);
        /* A block of the exact size, so that a sanitizer sees any read past it. */
        uint8_t *exact = malloc(size + !size);
        FUZZ_CHECK(exact && memcpy(exact, bytes, size));
        LLVMFuzzerTestOneInput(exact, size);
        free(exact);
        arena_free(&held);
    }
    printf("%zu inputs\n", runs);
    arena_free(&pool);
    return 0;
}

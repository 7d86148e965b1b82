#include "substitute.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* Writes the result to `out`, unless that is NULL, and gives its size. */
static size_t replace(const kiln_cache_entry *binary, const char *const pair[2], char *out,
                      bool *found)
{
    const size_t text_size = strlen(pair[0]), replacement_size = strlen(pair[1]);
    const char *at = (const char *)(binary + 1), *end = at + binary->size;
    size_t size = 0;
    while (at < end) {
        const bool matches =
            *at == *pair[0] && (size_t)(end - at) >= text_size && !memcmp(at, pair[0], text_size);
        const size_t added = matches ? replacement_size : 1;
        if (out) memcpy(out + size, matches ? pair[1] : at, added);
        size += added;
        at += matches ? text_size : 1;
        *found |= matches;
    }
    return size;
}

kiln_status kiln_cl_substitute(kiln_cache_entry **binary, const char *const *pairs)
{
    for (; *pairs; pairs += 2) {
        bool found = false;
        const size_t size = replace(*binary, pairs, NULL, &found);
        if (!found) return kiln_fail(KILN_ERR_BUILD, "its binary has no '%s' to replace", *pairs);
        kiln_cache_entry *edited = calloc(1, sizeof *edited + size);
        if (!edited) return kiln_out_of_memory();
        edited->size = replace(*binary, pairs, (char *)(edited + 1), &found);
        free(*binary);
        *binary = edited;
    }
    return KILN_OK;
}

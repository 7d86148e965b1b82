/* An array that is read must be the same after it is written and read again. */
#include "arrays/npy.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    array first = {0}, second = {0};
    if (npy_matches(data, size) && npy_read(data, size, "fuzz.npy", &first)) {
        char *bytes = NULL;
        size_t written = 0;
        FILE *stream = open_memstream(&bytes, &written);
        npy_write(&first, stream);
        FUZZ_CHECK(fclose(stream) == 0 && npy_read(bytes, written, "again.npy", &second));
        FUZZ_CHECK(first.type == second.type && first.count == second.count);
        FUZZ_CHECK(!first.count ||
                   !memcmp(first.data, second.data, first.count * element_types[first.type].size));
        free(bytes);
    }
    array_free(&first);
    array_free(&second);
    return 0;
}

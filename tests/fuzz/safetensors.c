/* A header that is read lies within its file. */
#include "base/safetensors.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arena pool = {0};
    safetensors_header header = {0};
    FILE *file = fopen(fuzz_file("fuzz.safetensors", data, size), "rb");
    FUZZ_CHECK(file);
    FUZZ_CHECK(safetensors_read(&pool, file, &header) || header.data_start <= size);
    fclose(file);
    arena_free(&pool);
    return 0;
}

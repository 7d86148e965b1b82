/* The tensors of a header that is read lie within its file, and a model is imported, or refused in
 * words of its own. For that, zeros follow the input, as the tensors' bytes. */
#include "base/gguf.h"

#include "fuzz.h"
#include "import/gguf/import.h"
#include "importing.h"

#include <unistd.h>

enum { PADDED_BYTES = 1 << 17 };

static void check_header(const char *path, uint64_t size)
{
    gguf_format known[] = {{"f32", 0, 1, 4}, {"q4_0", 2, 32, 18}, {"q6_k", 14, 256, 210}};
    arena pool = {0};
    gguf_header header = {0};
    FILE *file = fopen(path, "rb");
    FUZZ_CHECK(file);
    const char *wrong = gguf_read(&pool, file, &(gguf_formats){known, COUNT_OF(known), 0}, &header);
    for (size_t i = 0; !wrong && i < header.tensors.count; i++) {
        const gguf_tensor *each = &header.tensors.items[i];
        const uint64_t bytes = (uint64_t)(each->rows * each->row_bytes);
        FUZZ_CHECK(each->offset <= size && bytes <= size);
        FUZZ_CHECK(!bytes || header.data_start + each->offset + bytes <= size);
    }
    fclose(file);
    arena_free(&pool);
}

static bool import(const import_request *request, const void *options)
{
    return import_gguf(request, options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file("model.gguf", data, size);
    check_header(path, size);
    FUZZ_CHECK(size > PADDED_BYTES || truncate(path, PADDED_BYTES) == 0);
    import_with_check(import, path, &(gguf_options){size % 2 ? 0 : 8, (unsigned)(size % 3)});
    return 0;
}

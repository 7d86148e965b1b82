/* A model is imported, or refused in words of its own. Lines such as "--dim n=1..9" and
 * "--shape x=2x3" may come before it: no model starts with a hyphen. */
#include "fuzz.h"
#include "import/onnx/import.h"
#include "importing.h"

#include <string.h>

/* Returns how many bytes they took. */
static size_t read_options(arena *pool, onnx_options *options, const char *data, size_t size)
{
    const char *at = data, *end = NULL;
    while (at < data + size && *at == '-' && (end = memchr(at, '\n', size - (size_t)(at - data)))) {
        const char *line = arena_format(pool, "%.*s", (int)(end - at), at);
        if (!strncmp(line, "--dim ", 6)) PUSH(pool, options->dims, line + 6);
        if (!strncmp(line, "--shape ", 8)) PUSH(pool, options->shapes, line + 8);
        at = end + 1;
    }
    return (size_t)(at - data);
}

static bool import(const import_request *request, const void *options)
{
    return import_onnx(request, options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arena pool = {0};
    onnx_options options = {0};
    const size_t taken = read_options(&pool, &options, (const char *)data, size);
    import_with_check(import, fuzz_file("model.onnx", data + taken, size - taken), &options);
    arena_free(&pool);
    return 0;
}

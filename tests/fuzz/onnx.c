/* A model is imported, or refused in words of its own. Lines such as "--dim n=1..9" and
 * "--shape x=2x3" may come before it: no model starts with a hyphen. */
#include "fuzz.h"
#include "import/onnx/import.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

/* Returns how many bytes they took. */
static size_t read_options(arena *pool, convert_request *request, const char *data, size_t size)
{
    const char *at = data, *end = NULL;
    while (at < data + size && *at == '-' && (end = memchr(at, '\n', size - (size_t)(at - data)))) {
        const char *line = arena_format(pool, "%.*s", (int)(end - at), at);
        if (!strncmp(line, "--dim ", 6)) PUSH(pool, request->dims, line + 6);
        if (!strncmp(line, "--shape ", 8)) PUSH(pool, request->shapes, line + 8);
        at = end + 1;
    }
    return (size_t)(at - data);
}

#ifdef __GLIBC__
/* Fails on a place in the importer's Lua, or in the spec that it wrote. Only the stream is
 * diverted, so a sanitizer's report still shows. */
static void import_with_check(convert_request request)
{
    char *message = NULL;
    size_t size = 0;
    FILE *real = stderr;
    FUZZ_CHECK((stderr = open_memstream(&message, &size)));
    import_onnx(request, fuzz_path("out"), (depfile_request){0});
    fclose(stderr);
    stderr = real;
    fputs(message, stderr);
    regex_t inside;
    FUZZ_CHECK(!regcomp(&inside, "#[0-9]+:[0-9]+: |model\\.yaml:[0-9]", REG_EXTENDED | REG_NOSUB));
    FUZZ_CHECK(regexec(&inside, message, 0, NULL, 0) == REG_NOMATCH);
    regfree(&inside);
    free(message);
}
#else
static void import_with_check(convert_request request)
{
    import_onnx(request, fuzz_path("out"), (depfile_request){0});
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arena pool = {0};
    convert_request request = {0};
    const size_t taken = read_options(&pool, &request, (const char *)data, size);
    request.model = fuzz_file("model.onnx", data + taken, size - taken);
    import_with_check(request);
    arena_free(&pool);
    return 0;
}

/* A file goes through the whole generator, for one class and back end, and out through the
 * emitters. */
#include "emit/emit.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file("spec.yaml", data, size);
    const compile_request request = {.specs = &path,
                                     .spec_count = 1,
                                     .backends = KILN_BIT(size / 6 % KILN_BACKEND_END),
                                     .text_only = true,
                                     .classes =
                                         KILN_BIT(size % 2 ? KILN_CLASS_ADRENO : KILN_CLASS_CPU),
                                     .precisions = KILN_BIT(KILN_PRECISION_F32 + size % 3)};
    compile_result result;
    if (compile(&request, &result))
        emit_library(&result,
                     &(emit_request){.name = "fuzz", .out_dir = fuzz_path("none"), .check = true});
    compile_free(&result);
    return 0;
}

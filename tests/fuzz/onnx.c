/* A model is imported or refused. */
#include "fuzz.h"
#include "import/onnx/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const convert_request request = {.model = fuzz_file("model.onnx", data, size)};
    import_onnx(request, fuzz_path("out"), (depfile_request){0});
    return 0;
}

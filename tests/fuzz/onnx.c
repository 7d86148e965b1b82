/* A model is imported or refused. */
#include "fuzz.h"
#include "import/onnx/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *words[] = {"import", (char *)fuzz_file("model.onnx", data, size), "--out",
                     (char *)fuzz_path("out"), NULL};
    const int status = import_main(4, words);
    FUZZ_CHECK(status == 0 || status == 1);
    return 0;
}

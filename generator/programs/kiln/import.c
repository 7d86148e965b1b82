#include "programs/kiln/import.h"

#include "programs/common/sources.h"

#include <stdlib.h>

#ifdef KILN_HAS_ONNX
#include "import/onnx/import.h"

static string_list as_strings(text_list given)
{
    return (string_list){given.items, given.count, given.count};
}

int import_main(int argc, char **argv)
{
    convert_request request = {0};
    const char *out = NULL;
    depfile_request depfile = {0};
    text_list models = {0}, shapes = {0}, dims = {0}, constants = {0}, f32_steps = {0};
    const option options[] = {
        {"--out", "DIR", "Where to write", .text = &out, .required = true},
        {"--shape", "INPUT=1x3x224x224", "Fix an input's dynamic axes", .list = &shapes},
        {"--dim", "NAME=1..512",
         "Vary NAME or INPUT:AXIS by MIN..MAX[:MULTIPLE], or an axis by a sum, A+B", .list = &dims},
        {"--const", "INPUT=FILE", "Fix an input to a .npy or .pb file", .list = &constants},
        {"--f32", "STEP", "Keep a step, a node or an input in float", .list = &f32_steps},
        {"--name", "NAME", "Of the pipeline; by default, the model file's", .text = &request.name},
        DEPFILE_OPTIONS(depfile),
        {0}};
    const command self = {
        "kiln import",
        "MODEL.onnx --out DIR [OPTION]...",
        "Writes a model as a pipeline, DIR/model.yaml, and its weights, DIR/model.safetensors.",
        options,
        .operand = "MODEL.onnx",
        .operands = &models};
    int status = options_parse(&self, argc, argv);
    if (status == OPTIONS_PARSED && request.name && !text_is_identifier(request.name)) {
        report_error("--name must be a C identifier, not '%s'", request.name);
        status = options_misused(&self);
    }
    if (status == OPTIONS_PARSED) {
        request.model = models.items[0];
        request.shapes = as_strings(shapes);
        request.dims = as_strings(dims);
        request.constants = as_strings(constants);
        request.f32_steps = as_strings(f32_steps);
        status = import_onnx(request, out, depfile) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    options_free(&self);
    return status;
}
#else
int import_main(int argc, char **argv)
{
    (void)argc;
    report_error("'%s' is not in this build; install protobuf-c and set KILN_BUILD_ONNX", argv[0]);
    return EXIT_FAILURE;
}
#endif

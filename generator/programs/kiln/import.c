#include "programs/kiln/import.h"

#include "base/gguf.h"
#include "import/gguf/import.h"
#include "import/onnx/import.h"
#include "programs/common/sources.h"

#include <stdlib.h>

static string_list as_strings(text_list given)
{
    return (string_list){given.items, given.count, given.count};
}

static bool options_suit(const import_request *request, const onnx_options *onnx,
                         const gguf_options *gguf)
{
    if (request->name && !text_is_identifier(request->name))
        return REPORT_FAILURE("--name must be a C identifier, not '%s'", request->name);
    if (!gguf_matches(request->model))
        return !(gguf->context || gguf->prompt) ||
               REPORT_FAILURE("--context and --prompt are for GGUF models, and %s is none",
                              request->model);
    return !(onnx->shapes.count + onnx->dims.count + onnx->constants.count +
             onnx->f32_steps.count) ||
           REPORT_FAILURE("--shape, --dim, --const and --f32 are for ONNX models, not for %s",
                          request->model);
}

static bool import(const import_request *request, const onnx_options *onnx,
                   const gguf_options *gguf)
{
    if (gguf_matches(request->model)) return import_gguf(request, gguf);
#ifdef KILN_HAS_ONNX
    return import_onnx(request, onnx);
#else
    (void)onnx;
    return REPORT_FAILURE("ONNX is not in this build; install protobuf-c and set KILN_BUILD_ONNX");
#endif
}

int import_main(int argc, char **argv)
{
    import_request request = {0};
    gguf_options gguf = {0};
    text_list models = {0}, shapes = {0}, dims = {0}, constants = {0}, f32_steps = {0};
    const option options[] = {
        {"--out", "DIR", "Where to write", .text = &request.out, .required = true},
        {"--shape", "INPUT=1x3x224x224", "Fix an input's dynamic axes", .list = &shapes},
        {"--dim", "NAME=1..512",
         "Vary NAME or INPUT:AXIS by MIN..MAX[:MULTIPLE], or an axis by a sum, A+B", .list = &dims},
        {"--const", "INPUT=FILE", "Fix an input to a .npy or .pb file", .list = &constants},
        {"--f32", "STEP", "Keep a step, a node or an input in float", .list = &f32_steps},
        {"--context", "N", "Tokens that a GGUF model's cache holds; by default its own, up to 4096",
         .count = &gguf.context, .most = 1 << 30},
        {"--prompt", "N", "The most tokens that it takes in one run; by default the context",
         .count = &gguf.prompt, .most = 1 << 30},
        {"--name", "NAME", "Of the pipeline; by default, the model file's", .text = &request.name},
        DEPFILE_OPTIONS(request.depfile),
        {0}};
    const command self = {
        "kiln import",
        "MODEL --out DIR [OPTION]...",
        "Writes a model as a pipeline, DIR/model.yaml. An ONNX model's weights go "
        "to\nDIR/model.safetensors. A GGUF file is used where it is.",
        options,
        .operand = "MODEL",
        .operands = &models};
    int status = options_parse(&self, argc, argv);
    if (status == OPTIONS_PARSED) {
        request.model = models.items[0];
        const onnx_options onnx = {as_strings(shapes), as_strings(dims), as_strings(constants),
                                   as_strings(f32_steps)};
        if (!options_suit(&request, &onnx, &gguf))
            status = options_misused(&self);
        else
            status = import(&request, &onnx, &gguf) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    options_free(&self);
    return status;
}

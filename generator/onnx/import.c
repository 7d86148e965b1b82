#include "onnx/import.h"

#include "base/text.h"
#include "compile.h"
#include "onnx/convert.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char spec_name[] = "model.yaml", weights_name[] = "model.safetensors";

/* The file's stem, as a C identifier. */
static const char *default_name(arena *pool, const char *model)
{
    const char *file = path_name(model), *dot = strrchr(file, '.');
    const int length = (int)(dot && dot != file ? (size_t)(dot - file) : strlen(file));
    char *name =
        arena_format(pool, "%s%.*s", isalpha((unsigned char)*file) ? "" : "model_", length, file);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    return name;
}

/* So that nothing imports and then fails to generate. */
static bool compiles(const convert_request *request)
{
    const compile_request trial = {.specs = &request->spec_path,
                                   .spec_count = 1,
                                   .classes = KILN_BIT(KILN_CLASS_GENERIC),
                                   .precisions = KILN_BIT(KILN_PRECISION_F32),
                                   .storages = KILN_BIT(KILN_STORAGE_DENSE)};
    compile_result result = {0};
    const bool compiled = compile(&trial, &result);
    compile_free(&result);
    return compiled ||
           REPORT_FAILURE("%s: the standard library cannot run those steps", request->model);
}

static bool move(const char *from, const char *to)
{
    return rename(from, to) == 0 || REPORT_FAILURE("cannot write %s: %s", to, strerror(errno));
}

static bool write_depfile(arena *pool, const char *path, const char *target, string_list inputs)
{
    text rule = {.pool = pool};
    text_make_rule(&rule, target, inputs.items, inputs.count);
    return file_write(path, rule.bytes, rule.size) ||
           REPORT_FAILURE("cannot write %s: %s", path, strerror(errno));
}

/* Works in a folder of its own, so that a failure leaves an earlier import whole. */
static bool import(arena *pool, convert_request *request, const char *out, const char *depfile)
{
    const bool existed = access(out, F_OK) == 0;
    char *stage = arena_format(pool, "%s/.import-XXXXXX", out);
    if (!*out || !folder_make(out) || !mkdtemp(stage))
        return REPORT_FAILURE("cannot write to '%s': %s", out, strerror(errno));
    request->spec_path = path_join(pool, stage, spec_name);
    request->weights_path = path_join(pool, stage, weights_name);
    const char *spec = path_join(pool, out, spec_name);

    string_list inputs = {0};
    const bool done = convert(request, pool, &inputs) && compiles(request) &&
                      (!depfile || write_depfile(pool, depfile, spec, inputs)) &&
                      move(request->weights_path, path_join(pool, out, weights_name)) &&
                      move(request->spec_path, spec);
    remove(request->spec_path);
    remove(request->weights_path);
    rmdir(stage);
    if (!done && !existed) rmdir(out);
    return done;
}

int import_main(int argc, char **argv)
{
    convert_request request = {0};
    const char *out = NULL, *depfile = NULL;
    text_list models = {0};
    const option options[] = {
        {"--out", "DIR", "Where to write", .text = &out, .required = true},
        {"--shape", "INPUT=1x3x224x224", "Fix an input's dynamic axes", .list = &request.shapes},
        {"--const", "INPUT=FILE", "Fix an input to a .npy or .pb file", .list = &request.constants},
        {"--name", "NAME", "Of the pipeline; by default, the model file's", .text = &request.name},
        {"--depfile", "FILE", "List the files that were read, for Make or Ninja", .text = &depfile},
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
        arena pool = {0};
        request.model = models.items[0];
        if (!request.name) request.name = default_name(&pool, request.model);
        status = import(&pool, &request, out, depfile) ? EXIT_SUCCESS : EXIT_FAILURE;
        arena_free(&pool);
    }
    options_free(&self);
    return status;
}

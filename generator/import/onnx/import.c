#include "import/onnx/import.h"

#include "base/bounds.h"
#include "base/report.h"
#include "base/safetensors.h"
#include "pipeline/compile.h"
#include "spec/spec.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How every spec of pipeline.lua starts, in any release. */
#define SPEC_MARK "# Written by `kiln import`."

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
    return spec_name_is_reserved(name) ? arena_format(pool, "model_%s", name) : name;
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

static bool write_depfile(arena *pool, const depfile_request *depfile, string_list inputs)
{
    if (path_among(depfile->path, inputs.items, inputs.count))
        return REPORT_FAILURE("--depfile names the input '%s'; choose another file", depfile->path);
    text rule = {.pool = pool};
    depfile_rule(&rule, depfile, inputs.items, inputs.count);
    return file_write(depfile->path, rule.bytes, rule.size) ||
           REPORT_FAILURE("cannot write %s: %s", depfile->path, strerror(errno));
}

static bool mentions(const char *yaml, const char *name)
{
    for (const char *at = yaml; *name && (at = strstr(at + 1, name));)
        if (strchr(" \"", at[-1]) && strchr(" \",", at[strlen(name)])) return true;
    return false;
}

/* Weights with no metadata may be from Kiln 0.1.0, which marked only the spec, by a line of its
 * own. They are if that spec uses them all. */
static bool weights_are_imported(arena *pool, const char *weights, const char *spec)
{
    FILE *file = file_starts_with(weights, "") ? fopen(weights, "rb") : NULL;
    if (!file) return false;
    safetensors_header header = {0};
    const char *wrong = safetensors_read(pool, file, &header);
    fclose(file);
    if (wrong) return false;
    if (header.writer) return strcmp(header.writer, "kiln import") == 0;

    size_t size = 0;
    const bool marked =
        file_starts_with(spec, SPEC_MARK "\n") || file_starts_with(spec, SPEC_MARK "\r");
    const char *yaml = marked ? file_read(pool, spec, LIMIT_FILE_BYTES, &size) : NULL;
    for (size_t i = 0; yaml && i < header.entries.count; i++)
        if (!mentions(yaml, header.entries.items[i].name)) return false;
    return yaml != NULL;
}

static bool check_outputs(arena *pool, const char *spec, const char *weights, const char *depfile)
{
    if (depfile && (path_same(depfile, spec) || path_same(depfile, weights)))
        return REPORT_FAILURE("--depfile names the output '%s'; choose another file", depfile);
    const char *first = file_starts_with(spec, SPEC_MARK) ? NULL : path_obstacle(pool, spec);
    const char *second =
        weights_are_imported(pool, weights, spec) ? NULL : path_obstacle(pool, weights);
    if (!first && !second) return true;
    const bool both = first && second && strcmp(first, second) != 0;
    return REPORT_FAILURE("Kiln will not replace what it did not write: '%s%s%s'. Move that away, "
                          "or choose another --out",
                          first ? first : second, both ? "', '" : "", both ? second : "");
}

/* Works in a folder of its own, so that a failure leaves an earlier import whole. */
static bool import(arena *pool, convert_request *request, const char *out, depfile_request depfile)
{
    const char *spec = depfile.target = path_join(pool, out, spec_name);
    const char *weights = path_join(pool, out, weights_name);
    if (!check_outputs(pool, spec, weights, depfile.path)) return false;
    const bool existed = access(out, F_OK) == 0;
    char *stage = arena_format(pool, "%s/.import-XXXXXX", out);
    if (!*out || !folder_make(out) || !mkdtemp(stage))
        return REPORT_FAILURE("cannot write to '%s': %s", out, strerror(errno));
    request->spec_path = path_join(pool, stage, spec_name);
    request->weights_path = path_join(pool, stage, weights_name);

    string_list inputs = {0};
    const bool done = convert(request, pool, &inputs) && compiles(request) &&
                      (!depfile.path || write_depfile(pool, &depfile, inputs)) &&
                      move(request->weights_path, weights) && move(request->spec_path, spec);
    remove(request->spec_path);
    remove(request->weights_path);
    rmdir(stage);
    if (!done && !existed) rmdir(out);
    return done;
}

bool import_onnx(convert_request request, const char *out, depfile_request depfile)
{
    arena pool = {0};
    if (!request.name) request.name = default_name(&pool, request.model);
    const bool done = import(&pool, &request, out, depfile);
    arena_free(&pool);
    return done;
}

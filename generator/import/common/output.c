#include "import/common/output.h"

#include "base/report.h"
#include "pipeline/compile.h"
#include "spec/spec.h"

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
    return spec_name_is_reserved(name) ? arena_format(pool, "model_%s", name) : name;
}

/* So that nothing imports and then fails to generate. */
static bool compiles(const import_draft *draft)
{
    const compile_request trial = {.specs = &draft->spec_path,
                                   .spec_count = 1,
                                   .classes = KILN_BIT(KILN_CLASS_GENERIC),
                                   .precisions = KILN_BIT(KILN_PRECISION_F32),
                                   .storages = KILN_BIT(KILN_STORAGE_DENSE),
                                   .unhashed = true};
    compile_result result = {0};
    const bool compiled = compile(&trial, &result);
    compile_free(&result);
    return compiled ||
           REPORT_FAILURE("%s: the standard library cannot run those steps", draft->model);
}

bool import_cannot_write(const char *path)
{
    return REPORT_FAILURE("cannot write %s: %s", path, strerror(errno));
}

static bool move(const char *from, const char *to)
{
    return rename(from, to) == 0 || import_cannot_write(to);
}

static bool write_depfile(arena *pool, const depfile_request *depfile, string_list inputs)
{
    if (path_among(depfile->path, inputs.items, inputs.count))
        return REPORT_FAILURE("--depfile names the input '%s'; choose another file", depfile->path);
    text rule = {.pool = pool};
    depfile_rule(&rule, depfile, inputs.items, inputs.count);
    return file_write(depfile->path, rule.bytes, rule.size) || import_cannot_write(depfile->path);
}

static bool check_outputs(arena *pool, const importer *kind, const char *spec, const char *weights,
                          const char *depfile)
{
    if (depfile && (path_same(depfile, spec) || (weights && path_same(depfile, weights))))
        return REPORT_FAILURE("--depfile names the output '%s'; choose another file", depfile);
    const char *first = file_starts_with(spec, IMPORT_MARK) ? NULL : path_obstacle(pool, spec);
    const char *second =
        !weights || kind->wrote_weights(pool, weights, spec) ? NULL : path_obstacle(pool, weights);
    if (!first && !second) return true;
    const bool both = first && second && strcmp(first, second) != 0;
    return REPORT_FAILURE("Kiln will not replace what it did not write: '%s%s%s'. Move that away, "
                          "or choose another --out",
                          first ? first : second, both ? "', '" : "", both ? second : "");
}

/* Works on drafts, so that a failure leaves an earlier import whole. */
static bool import(const importer *kind, const void *options, import_draft *draft,
                   depfile_request depfile)
{
    arena *pool = draft->pool;
    const char *out = draft->out, *spec = depfile.target = path_join(pool, out, spec_name);
    const char *weights = kind->wrote_weights ? path_join(pool, out, weights_name) : NULL;
    if (!check_outputs(pool, kind, spec, weights, depfile.path)) return false;
    const bool existed = access(out, F_OK) == 0;
    char *stage = arena_format(pool, "%s/.import-XXXXXX", out);
    if (!*out || !folder_make(out) || !mkdtemp(stage))
        return REPORT_FAILURE("cannot write to '%s': %s", out, strerror(errno));
    /* The draft must find its weights as the spec will: beside itself, or by a path from `out`. */
    draft->spec_path = arena_format(pool, "%s%c%s", stage, weights ? '/' : '-', spec_name);
    draft->weights_path = path_join(pool, stage, weights_name);

    const bool done = kind->convert(options, draft) && compiles(draft) &&
                      (!depfile.path || write_depfile(pool, &depfile, draft->inputs)) &&
                      (!weights || move(draft->weights_path, weights)) &&
                      move(draft->spec_path, spec);
    remove(draft->spec_path);
    remove(draft->weights_path);
    rmdir(stage);
    if (!done && !existed) rmdir(out);
    return done;
}

bool import_run(const importer *kind, const import_request *request, const void *options)
{
    arena pool = {0};
    import_draft draft = {&pool, request->model, request->out,
                          .name =
                              request->name ? request->name : default_name(&pool, request->model)};
    const bool done = import(kind, options, &draft, request->depfile);
    arena_free(&pool);
    return done;
}

#include "programs/kiln-run/tune.h"

#include "base/files.h"
#include "programs/kiln-run/assign.h"
#include "programs/kiln-run/bench.h"
#include "programs/kiln-run/objects.h"
#include "programs/kiln-run/open.h"
#include "programs/kiln-run/tune_file.h"
#include "programs/kiln-run/tune_search.h"

#include <inttypes.h>
#include <stdlib.h>

/* One step of a pipeline, as the command line that would run it alone. */
typedef struct lone_step {
    const spec *op;
    kiln_precision precision;
    kiln_storage storage;
    string_list settings;
} lone_step;
typedef LIST(lone_step) lone_steps;

typedef union argument {
    int64_t vector[UINT8_MAX]; /* The largest, so that it zeroes all. */
    kiln_tensor tensor;
    kiln_buffer buffer;
    kiln_texture texture;
    kiln_ints list;
    int64_t number;
} argument;

static void put_numbers(text *out, const kiln_arg *arg, argument *value)
{
    if (arg->kind == KILN_KIND_INTS) {
        for (int i = 0; i < value->list.count; i++)
            text_format(out, "%s%" PRId32, i ? "," : "", value->list.items[i]);
    } else if (arg->type == KILN_I64) {
        text_format(out, "%" PRId64, value->number);
    } else if (arg->type == KILN_U64) {
        text_format(out, "%" PRIu64, (uint64_t)value->number);
    } else {
        const array items = {arg_number_type(arg), .count = arg->lanes, .data = value};
        for (size_t i = 0; i < items.count; i++)
            text_format(out, "%s%.17g", i ? "," : "", array_get(&items, i));
    }
}

/* Whether a step that runs alone can be given this type. If not, it is that of the precision or of
 * linked code, and follows by itself. */
static bool takes_type(const spec *op, size_t index, kiln_type type)
{
    const arg *own = &op->args.items[index];
    return own->same_type_as < 0 && memchr(own->types, (int)type, own->type_count);
}

static void add_settings(arena *pool, const kiln_arg *arg, argument *value, lone_step *step,
                         size_t index)
{
    text setting = {.pool = pool};
    text_format(&setting, "%s=", arg->name);
    if (arg_is_object(arg)) {
        const kiln_type type = arg->kind == KILN_KIND_TENSOR   ? value->tensor.type
                               : arg->kind == KILN_KIND_BUFFER ? value->buffer.type
                                                               : value->texture.type;
        if (!type) return;
        if (takes_type(step->op, index, type))
            PUSH(pool, step->settings,
                 arena_format(pool, "%s=%s", arg->name, names_types.names[type]));
        if (arg->rank) return;
        const array_shape shape = object_shape(arg, value);
        for (int i = 0; i < shape.rank; i++)
            text_format(&setting, "%s%" PRId64, i ? "x" : "", shape.sizes[i]);
        if (!shape.rank) text_put(&setting, "()");
    } else {
        put_numbers(&setting, arg, value);
    }
    PUSH(pool, step->settings, text_string(&setting));
}

static bool read_step(arena *pool, const kiln_op *op, size_t index, const kiln_op_table *table,
                      lone_step *out)
{
    /* The arguments of fused steps follow the op's own. */
    for (size_t i = 0; i < out->op->args.count; i++) {
        argument value = {0};
        if (out->op->args.items[i].flags & KILN_ARG_OWNED) continue;
        if (!succeeded(kiln_op_get_dispatch_arg(op, index, i, &value))) return false;
        kiln_arg declared = table->args[i];
        declared.flags = out->op->args.items[i].flags;
        add_settings(pool, &declared, &value, out, i);
    }
    return true;
}

static bool list_steps(arena *pool, job *j, lone_steps *out)
{
    kiln_op *op = NULL;
    kiln_op_info info = {0};
    map seen = {.pool = pool};
    bool ok = job_start(j, &op) && succeeded(kiln_op_get_info(op, &info));
    for (size_t i = 0; ok && i < info.dispatch_count; i++) {
        kiln_dispatch_info dispatch;
        ok = succeeded(kiln_op_get_dispatch(op, i, &dispatch));
        if (!ok || dispatch.once) continue;
        kiln_precision precision = (kiln_precision)j->request->only.precision;
        if (dispatch.variant->precisions == KILN_BIT(KILN_PRECISION_F32))
            precision = KILN_PRECISION_F32;
        lone_step step = {compile_spec_of(&j->compiled, dispatch.table), precision,
                          .storage = (kiln_storage)dispatch.variant->storage};
        ok = read_step(pool, op, i, dispatch.table, &step);
        text key = {.pool = pool};
        text_format(&key, "%s %d %d", tune_op_name(pool, step.op), step.precision, step.storage);
        for (size_t k = 0; k < step.settings.count; k++)
            text_join(&key, " ", step.settings.items[k]);
        if (map_get_name(&seen, text_string(&key))) continue;
        map_put_name(&seen, text_string(&key), out);
        PUSH(pool, *out, step);
    }
    kiln_op_destroy(op);
    return ok;
}

static bool tune_step(const job *whole, const lone_step *step, const char *path, double deadline,
                      bool *finished)
{
    arena pool = {0};
    const char *name = tune_op_name(&pool, step->op);
    job_request request = *whole->request;
    request.inputs = (text_list){0};
    request.settings = (text_list){step->settings.items, step->settings.count};
    request.queue = kiln_context_get_info(whole->context)->queue;
    request.only.op = step->op->name;
    request.only.precision = (int)step->precision;
    request.only.storage = (int)step->storage;
    if (step->op->standard) request.from.specs = (text_list){&name, 1};
    job alone;
    const bool ok = job_open(&request, &alone) && tune_search(&alone, path, deadline, finished);
    job_close(&alone);
    arena_free(&pool);
    return ok;
}

static bool tune_pipeline(job *j, const char *path, double deadline, bool *finished)
{
    if (j->request->variant) return REPORT_FAILURE("--variant is for tuning an op, not a pipeline");
    arena pool = {0};
    lone_steps steps = {0};
    /* Building the whole pipeline could take all of the budget, in every run. */
    const double left = deadline - bench_now();
    bool ok = list_steps(&pool, j, &steps);
    deadline = bench_now() + left;
    for (size_t i = 0; ok && i < steps.count; i++) {
        const double now = bench_now();
        if (now >= deadline && !*finished) break;
        fprintf(stderr, "step %zu of %zu\n", i + 1, steps.count);
        ok = tune_step(j, &steps.items[i], path, now + (deadline - now) / (double)(steps.count - i),
                       finished);
    }
    arena_free(&pool);
    return ok;
}

bool tune_settle(tune_options *options)
{
    if (!options->path) options->path = "tuning.yaml";
    const char *budget = options->budget ? options->budget : "60";
    char *end = NULL;
    options->seconds = strtod(budget, &end);
    return (end != budget && !*end && options->seconds >= 0) ||
           REPORT_FAILURE("--budget takes a number of seconds, not '%s'", budget);
}

bool tune(const job_request *request, const tune_options *options)
{
    const double deadline = bench_now() + options->seconds;
    /* Candidates are measured against the spec alone, so an entry never competes with itself. */
    job_request untuned = *request;
    untuned.later_count = 0;
    untuned.from.tunings = untuned.outputs = (text_list){0};
    untuned.profiling = false;
    job j;
    bool finished = true;
    const bool ok = job_open(&untuned, &j) &&
                    (j.op->spec->pipeline ? tune_pipeline(&j, options->path, deadline, &finished)
                                          : tune_search(&j, options->path, deadline, &finished));
    job_close(&j);
    if (ok && !finished) fprintf(stderr, "The budget is spent. Run this again to go on.\n");
    return ok;
}

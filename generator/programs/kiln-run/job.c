#include "programs/kiln-run/job.h"

#include "spec/spec.h"

#include <stdlib.h>

bool succeeded(kiln_status status)
{
    return status == KILN_OK || REPORT_FAILURE("%s", kiln_error_message());
}

job_run job_run_of(const job_request *request, size_t number)
{
    if (number) return request->later[number - 1];
    return (job_run){request->inputs, request->settings, request->outputs, false};
}

bool job_writes(const job_request *request)
{
    for (size_t i = 0; i <= request->later_count; i++)
        if (job_run_of(request, i).outputs.count) return true;
    return false;
}

kiln_context_desc job_context_desc(const job_request *request)
{
    return (kiln_context_desc){
        .queue = request->queue,
        .device_name = request->device,
        .device_class = (kiln_class)request->only.device_class,
        .precision = (kiln_precision)request->only.precision,
        .storage = (kiln_storage)request->only.storage,
        .fast_math = request->fast_math,
        .compile_threads = request->compile_threads,
        .cache_dir = request->cache_dir,
        .backend = (kiln_backend)request->only.backend,
        /* OpenCL is timed on a second queue. */
        .profiling = request->profiling && request->only.backend != KILN_BACKEND_OPENCL,
    };
}

static bool open_device(job *j)
{
    const kiln_context_desc desc = job_context_desc(j->request);
    if (!succeeded(kiln_context_create(&desc, &j->context))) return false;
    const kiln_device *device = kiln_context_get_info(j->context)->device;
    j->sets = device->sets;
    if (j->sets.quirks & KILN_WIDE_BIT(KILN_QUIRK_BROKEN_DRIVER))
        report_as("warning", "the driver of %s is known to give wrong results", device->name);
    return true;
}

compile_request job_compile_request(const job *j)
{
    selection only = j->request->only;
    only.device_class = (int)kiln_context_get_info(j->context)->device_class;
    compile_request request = sources_request(&j->request->from, &only);
    request.only_last = !only.op;
    request.tolerant = true;
    request.keep_unfused = j->request->unfused;
    request.kept_variant = j->request->variant;
    return request;
}

static bool compile_op_as(job *j, const compile_request *request)
{
    compile_free(&j->compiled);
    j->table = NULL;
    if (!compile(request, &j->compiled)) return false;
    j->op = &j->compiled.ops[j->compiled.op_count - 1];
    j->table = j->op->table;
    return true;
}

/* A generated library also holds what the runtime falls back on. That takes several times as long
 * to compile, so it is left out until what was asked for has failed. */
static bool compile_fallbacks(job *j)
{
    compile_request request = job_compile_request(j);
    request.classes |= KILN_BIT(KILN_CLASS_GENERIC);
    if (request.precisions & KILN_BIT(KILN_PRECISION_F16))
        request.precisions |= KILN_BIT(KILN_PRECISION_MIXED);
    if (j->op->spec->pipeline) {
        request.precisions |= KILN_BIT(KILN_PRECISION_F32) | KILN_BIT(KILN_PRECISION_MIXED);
        request.storages |= KILN_BIT(KILN_STORAGE_DENSE);
    }
    j->has_fallbacks = true;
    return compile_op_as(j, &request);
}

static bool compile_op_for_device(job *j)
{
    compile_request request = job_compile_request(j);
    request.may_be_empty = true;
    if (!compile_op_as(j, &request) || (!j->table->variant_count && !compile_fallbacks(j)))
        return false;
    j->value_count = j->table->arg_count;
    j->values = calloc(j->value_count + 1, sizeof *j->values);
    j->args = calloc(j->table->args_size + 1U, 1);
    return (j->values && j->args) || REPORT_FAILURE("out of memory");
}

bool job_create(const job_request *request, job *out)
{
    *out = (job){.request = request};
    return open_device(out) && compile_op_for_device(out);
}

void job_close(job *j)
{
    for (size_t i = 0; j->values && i < j->value_count; i++) {
        array_free(&j->values[i].host);
        kiln_tensor_free(&j->values[i].view);
    }
    for (size_t i = 0; i < j->results.count; i++) draft_free(&j->results.items[i]);
    arena_free(&j->pool);
    free(j->values);
    free(j->args);
    kiln_context_destroy(j->context);
    file_unmap(&j->weights);
    compile_free(&j->compiled);
}

static kiln_status prepare(const job *j, kiln_context *context, kiln_op **out)
{
    const kiln_op_desc desc = {.variant = j->request->variant, .unfused = j->request->unfused};
    return kiln_prepare(context, j->table, j->args, &desc, out);
}

bool job_prepare(const job *j, kiln_context *context, kiln_op **out)
{
    return succeeded(prepare(j, context, out));
}

bool job_start(job *j, kiln_op **out)
{
    const kiln_status status = prepare(j, j->context, out);
    if (j->has_fallbacks || (status != KILN_ERR_UNSUPPORTED && status != KILN_ERR_BUILD))
        return succeeded(status);
    return compile_fallbacks(j) && job_prepare(j, j->context, out);
}

bool job_download(job *j, size_t arg)
{
    job_value *value = &j->values[arg];
    const char *name = j->table->args[arg].name;
    const int type = (int)value->view.type;
    const bool reduced = type == KILN_F16 && j->request->only.precision != KILN_PRECISION_F32;
    array_free(&value->host);
    return array_alloc(&value->host, type, &value->shape, name) &&
           succeeded(kiln_tensor_read(j->context, &value->view, value->host.data,
                                      array_size(type, &value->shape))) &&
           array_convert(&value->host, reduced ? KILN_F32 : type, name);
}

bool job_draft(job *j)
{
    for (size_t i = 0; i < j->table->arg_count; i++) {
        job_value *value = &j->values[i];
        if (!value->output) continue;
        PUSH(&j->pool, j->results, (draft){0});
        draft *result = &j->results.items[j->results.count - 1];
        if (!job_download(j, i) || !draft_array(value->output, &value->host, result)) return false;
        array_free(&value->host);
    }
    return true;
}

bool job_commit(job *j)
{
    for (size_t i = 0; i < j->results.count; i++)
        if (!draft_commit(&j->results.items[i])) return false;
    return true;
}

#include "run/job.h"

#include "run/assign.h"
#include "run/formats.h"
#include "run/objects.h"

#include <stdlib.h>

bool succeeded(kiln_status status)
{
    return status == KILN_OK || REPORT_FAILURE("%s", kiln_error_message());
}

static bool open_device(job *j)
{
    const job_request *request = j->request;
    j->context_desc = (kiln_context_desc){
        .queue = request->queue,
        .device_name = request->device,
        .device_class = (kiln_class)request->only.device_class,
        .precision = (kiln_precision)request->only.precision,
        .storage = (kiln_storage)request->only.storage,
        .fast_math = request->fast_math,
        .cache_dir = request->cache_dir,
    };
    if (!succeeded(kiln_context_create(&j->context_desc, &j->context))) return false;
    const kiln_device *device = kiln_context_get_info(j->context)->device;
    if (device->quirks & KILN_BIT(KILN_QUIRK_BROKEN_DRIVER))
        fprintf(stderr, "%s: warning: the driver of %s is known to give wrong results\n",
                report_program, device->name);
    return true;
}

compile_request job_compile_request(const job *j)
{
    selection only = j->request->only;
    only.device_class = (int)kiln_context_get_info(j->context)->device_class;
    compile_request request = sources_request(&j->request->from, &only);
    request.only_last = !only.op;
    request.keep_unfused = j->request->unfused;
    return request;
}

static bool compile_op_for_device(job *j)
{
    const compile_request request = job_compile_request(j);
    if (!compile(&request, &j->compiled)) return false;
    if (!j->compiled.op_count) return REPORT_FAILURE("%s holds no op to run", request.specs[0]);

    j->op = &j->compiled.ops[j->compiled.op_count - 1];
    j->table = j->op->table;
    j->values = calloc(j->table->arg_count + 1U, sizeof *j->values);
    j->args = calloc(j->table->args_size + 1U, 1);
    return (j->values && j->args) || REPORT_FAILURE("out of memory");
}

bool job_open(const job_request *request, job *out)
{
    *out = (job){.request = request};
    return open_device(out) && compile_op_for_device(out) && assign_values(out) &&
           choose_formats(out) && bind_values(out);
}

void job_close(job *j)
{
    for (size_t i = 0; j->values && i < j->table->arg_count; i++) {
        array_free(&j->values[i].host);
        kiln_tensor_free(&j->values[i].view);
        draft_free(&j->values[i].result);
    }
    free(j->values);
    free(j->args);
    kiln_context_destroy(j->context);
    file_unmap(&j->weights);
    compile_free(&j->compiled);
}

bool job_prepare(const job *j, kiln_context *context, kiln_op **out)
{
    const kiln_op_desc desc = {.variant = j->request->variant, .unfused = j->request->unfused};
    return succeeded(kiln_prepare(context, j->table, j->args, &desc, out));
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
        if (!job_download(j, i) || !draft_array(value->output, &value->host, &value->result))
            return false;
        array_free(&value->host);
    }
    return true;
}

bool job_commit(job *j)
{
    for (size_t i = 0; i < j->table->arg_count; i++)
        if (!draft_commit(&j->values[i].result)) return false;
    return true;
}

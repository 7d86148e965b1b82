/* Memory for the caller's buffers and tensors. */
#include "base/error.h"
#include "base/number.h"
#include "device/link.h"
#include "device/memory.h"
#include "device/transfer.h"
#include "drivers.h"
#include "handles.h"
#include "table/view.h"

static kiln_status allocate(const kiln_context *context, kiln_tensor view, cl_mem *out)
{
    if (!view.type) view.type = KILN_F32;
    KILN_TRY(kiln_view_settle(&view, 1, false));
    KILN_TRY(kiln_check_choice(&context->link, &(kiln_op_desc){.storage = view.storage}));
    kiln_footprint footprint;
    kiln_footprint_of(&view, 1, &footprint);
    return kiln_memory_create(&context->link, &footprint, NULL, out);
}

kiln_status kiln_buffer_alloc(kiln_context *context, kiln_buffer *buffer)
{
    if (!context || !buffer) return kiln_null_argument();
    kiln_tensor view = {0};
    kiln_view_load(&view, KILN_KIND_BUFFER, buffer);
    buffer->mem = NULL;
    return kiln_error_in(allocate(context, view, &buffer->mem), "allocating");
}

kiln_status kiln_tensor_alloc(kiln_context *context, kiln_tensor *tensor)
{
    if (!context || !tensor) return kiln_null_argument();
    tensor->mem = NULL;
    kiln_tensor laid_out = *tensor;
    kiln_view_lay_out(&laid_out);
    const kiln_status status = allocate(context, laid_out, &laid_out.mem);
    if (status == KILN_OK) *tensor = laid_out;
    return kiln_error_in(status, "allocating");
}

static void release(cl_mem *mem)
{
    const kiln_driver *driver = kiln_driver_of(*mem);
    if (driver) kiln_memory_release(driver, mem);
}

void kiln_buffer_free(kiln_buffer *buffer)
{
    if (buffer) release(&buffer->mem);
}

void kiln_tensor_free(kiln_tensor *tensor)
{
    if (tensor) release(&tensor->mem);
}

static kiln_status copy(const kiln_context *context, unsigned kind, const void *from, void *data,
                        size_t size, bool writing)
{
    if (!context || !from || (!data && size)) return kiln_null_argument();
    kiln_tensor view = {0};
    kiln_view_load(&view, kind, from);
    if (!view.type) view.type = KILN_F32;
    kiln_status status = kiln_view_settle(&view, 1, writing);
    if (status == KILN_OK) {
        const uint64_t bytes = (uint64_t)kiln_tensor_count(&view) * kiln_type_size(view.type);
        status = bytes == size
                     ? kiln_transfer(&context->link, &view, 1, data, view.type, writing)
                     : kiln_fail(KILN_ERR_ARGUMENT, "size is %zu, but the view has %llu bytes",
                                 size, (unsigned long long)bytes);
    }
    return kiln_error_in(status, writing ? "writing a view" : "reading a view");
}

kiln_status kiln_buffer_write(kiln_context *context, const kiln_buffer *buffer, const void *data,
                              size_t size)
{
    return copy(context, KILN_KIND_BUFFER, buffer, (void *)data, size, true);
}

kiln_status kiln_buffer_read(kiln_context *context, const kiln_buffer *buffer, void *data,
                             size_t size)
{
    return copy(context, KILN_KIND_BUFFER, buffer, data, size, false);
}

kiln_status kiln_tensor_write(kiln_context *context, const kiln_tensor *tensor, const void *data,
                              size_t size)
{
    return copy(context, KILN_KIND_TENSOR, tensor, (void *)data, size, true);
}

kiln_status kiln_tensor_read(kiln_context *context, const kiln_tensor *tensor, void *data,
                             size_t size)
{
    return copy(context, KILN_KIND_TENSOR, tensor, data, size, false);
}

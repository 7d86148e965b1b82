#include "views.h"

#include "base/error.h"
#include "base/number.h"
#include "device/link.h"
#include "device/memory.h"
#include "device/transfer.h"
#include "drivers.h"
#include "handles.h"
#include "table/view.h"

/* GLES does not tell, but no phone's GPU has memory of its own. */
static bool shares_memory(const kiln_device *device)
{
    const uint32_t phones =
        KILN_BIT(KILN_CLASS_ADRENO) | KILN_BIT(KILN_CLASS_MALI) | KILN_BIT(KILN_CLASS_POWERVR);
    return device->type == KILN_DEVICE_CPU || device->traits & KILN_BIT(KILN_TRAIT_INTEGRATED) ||
           phones & KILN_BIT(device->device_class);
}

static kiln_status allocate(const kiln_context *context, kiln_tensor view, cl_mem *out)
{
    if (!view.type) view.type = KILN_F32;
    KILN_TRY(kiln_view_settle(&view, 1, false));
    KILN_TRY(kiln_check_choice(&context->link, &(kiln_op_desc){.storage = view.storage}));
    kiln_footprint footprint;
    kiln_footprint_of(&view, 1, &footprint);
    footprint.shared = !footprint.channels && shares_memory(&context->link.device);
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
    kiln_tensor laid_out;
    kiln_view_load(&laid_out, KILN_KIND_TENSOR, tensor);
    /* Or as an output it would take the storage of the op's input. */
    if (!laid_out.storage) laid_out.storage = KILN_STORAGE_DENSE;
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

kiln_status kiln_view_take(kiln_tensor *view, unsigned kind, const void *from, bool written)
{
    *view = (kiln_tensor){0};
    kiln_view_load(view, kind, from);
    if (!view->type) view->type = KILN_F32;
    return kiln_view_settle(view, 1, written);
}

kiln_status kiln_view_copy(const kiln_context *context, unsigned kind, const void *from,
                           size_t size, const kiln_move *wish)
{
    if (!context || !from || (!wish->host && size)) return kiln_null_argument();
    const bool writing = wish->access == KILN_MAP_WRITE;
    kiln_tensor view;
    kiln_status status = kiln_view_take(&view, kind, from, writing);
    if (status == KILN_OK) {
        const uint64_t bytes = (uint64_t)kiln_tensor_count(&view) * kiln_type_size(view.type);
        status = bytes == size
                     ? kiln_transfer_as(&context->link, &view, view.type, wish)
                     : kiln_fail(KILN_ERR_ARGUMENT, "size is %zu, but the view has %llu bytes",
                                 size, (unsigned long long)bytes);
    }
    return kiln_error_in(status, writing ? "writing a view" : "reading a view");
}

static kiln_status copy(const kiln_context *context, unsigned kind, const void *from,
                        const void *data, size_t size, unsigned access)
{
    return kiln_view_copy(context, kind, from, size,
                          &(kiln_move){.access = access, .host = (void *)data});
}

kiln_status kiln_buffer_write(kiln_context *context, const kiln_buffer *buffer, const void *data,
                              size_t size)
{
    return copy(context, KILN_KIND_BUFFER, buffer, data, size, KILN_MAP_WRITE);
}

kiln_status kiln_buffer_read(kiln_context *context, const kiln_buffer *buffer, void *data,
                             size_t size)
{
    return copy(context, KILN_KIND_BUFFER, buffer, data, size, KILN_MAP_READ);
}

kiln_status kiln_tensor_write(kiln_context *context, const kiln_tensor *tensor, const void *data,
                              size_t size)
{
    return copy(context, KILN_KIND_TENSOR, tensor, data, size, KILN_MAP_WRITE);
}

kiln_status kiln_tensor_read(kiln_context *context, const kiln_tensor *tensor, void *data,
                             size_t size)
{
    return copy(context, KILN_KIND_TENSOR, tensor, data, size, KILN_MAP_READ);
}

/* Transfers that are only enqueued. */
#include "base/error.h"
#include "views.h"

static kiln_status enqueue(const kiln_context *context, unsigned kind, const void *from,
                           const void *data, size_t size, unsigned access, cl_event *event)
{
    if (!event && access == KILN_MAP_READ) return kiln_null_argument();
    cl_event end = NULL;
    const kiln_move wish = {
        .access = access, .host = (void *)data, .later = true, .event = event ? &end : NULL};
    const kiln_status status = kiln_view_copy(context, kind, from, size, &wish);
    if (status != KILN_OK && end) {
        /* The caller is free to reuse `data` after a failure. */
        (void)kiln_event_wait(end);
        kiln_event_release(end);
        end = NULL;
    }
    if (event) *event = end;
    return status;
}

kiln_status kiln_buffer_write_async(kiln_context *context, const kiln_buffer *buffer,
                                    const void *data, size_t size, cl_event *event)
{
    return enqueue(context, KILN_KIND_BUFFER, buffer, data, size, KILN_MAP_WRITE, event);
}

kiln_status kiln_buffer_read_async(kiln_context *context, const kiln_buffer *buffer, void *data,
                                   size_t size, cl_event *event)
{
    return enqueue(context, KILN_KIND_BUFFER, buffer, data, size, KILN_MAP_READ, event);
}

kiln_status kiln_tensor_write_async(kiln_context *context, const kiln_tensor *tensor,
                                    const void *data, size_t size, cl_event *event)
{
    return enqueue(context, KILN_KIND_TENSOR, tensor, data, size, KILN_MAP_WRITE, event);
}

kiln_status kiln_tensor_read_async(kiln_context *context, const kiln_tensor *tensor, void *data,
                                   size_t size, cl_event *event)
{
    return enqueue(context, KILN_KIND_TENSOR, tensor, data, size, KILN_MAP_READ, event);
}

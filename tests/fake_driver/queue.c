/* Queues and events. Every command is complete as soon as it is enqueued. */
#include "state.h"

#define COMMAND_NANOSECONDS 1000

static cl_int create_queue(object *context, cl_device_id device, cl_bitfield properties,
                           object **made)
{
    REQUIRE(context, CL_INVALID_CONTEXT);
    REQUIRE(fake_find_device(device) == context->device, CL_INVALID_DEVICE);
    *made = fake_new(QUEUE, context);
    (*made)->flags = properties;
    return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    MAKE(create_queue(fake_find(context, CONTEXT), device, properties, &made));
}

static cl_int queue_info(const object *queue, cl_uint name, reply to)
{
    REQUIRE(queue, CL_INVALID_COMMAND_QUEUE);
    switch (name) {
    case CL_QUEUE_CONTEXT: return REPLY(cl_context, queue->context);
    case CL_QUEUE_DEVICE: return REPLY(cl_device_id, queue->device);
    case CL_QUEUE_PROPERTIES: return REPLY(cl_bitfield, queue->flags);
    case CL_QUEUE_REFERENCE_COUNT: return REPLY(cl_uint, queue->references);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name, INFO)
{
    return ENTER(queue_info(fake_find(command_queue, QUEUE), param_name, TO));
}

static cl_int check_events(cl_uint count, const cl_event *events)
{
    REQUIRE(!count == !events, CL_INVALID_EVENT_WAIT_LIST);
    for (cl_uint i = 0; i < count; i++)
        REQUIRE(fake_find(events[i], EVENT), CL_INVALID_EVENT_WAIT_LIST);
    return CL_SUCCESS;
}

cl_int fake_enqueue(command c, const object *used)
{
    object *queue = fake_find(c.queue, QUEUE);
    REQUIRE(queue, CL_INVALID_COMMAND_QUEUE);
    REQUIRE(!used || used->context == queue->context, CL_INVALID_CONTEXT);
    const cl_int error = check_events(c.wait_count, c.waits);
    if (error || !c.event) return error;
    object *event = fake_new(EVENT, queue->context);
    event->flags = queue->flags;
    event->time = queue->time += COMMAND_NANOSECONDS;
    *c.event = (cl_event)event;
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue command_queue)
{
    return ENTER(fake_enqueue((command){.queue = command_queue}, NULL));
}

cl_int clFinish(cl_command_queue command_queue)
{
    return ENTER(fake_enqueue((command){.queue = command_queue}, NULL));
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
    return ENTER(fake_enqueue((command){.queue = command_queue, .event = event}, NULL));
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, EVENTS)
{
    return ENTER(fake_enqueue(COMMAND, NULL));
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
    return ENTER(fake_enqueue((command){.queue = command_queue}, NULL));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, EVENTS)
{
    return ENTER(fake_enqueue(COMMAND, NULL));
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    return ENTER(num_events ? check_events(num_events, event_list)
                            : fake_misuse(CL_INVALID_VALUE, "an event"));
}

/* Commands are done at once. */
static cl_int event_state(const object *event, cl_uint name, reply to)
{
    REQUIRE(event && name == CL_EVENT_COMMAND_EXECUTION_STATUS, CL_INVALID_EVENT);
    return REPLY(cl_int, CL_COMPLETE);
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, INFO)
{
    return ENTER(event_state(fake_find(event, EVENT), param_name, TO));
}

static cl_int event_time(const object *event, cl_uint name, reply to)
{
    REQUIRE(event, CL_INVALID_EVENT);
    if (!(event->flags & CL_QUEUE_PROFILING_ENABLE)) return CL_PROFILING_INFO_NOT_AVAILABLE;
    return REPLY(cl_ulong,
                 event->time - (name == CL_PROFILING_COMMAND_END ? 0 : COMMAND_NANOSECONDS));
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, INFO)
{
    return ENTER(event_time(fake_find(event, EVENT), param_name, TO));
}

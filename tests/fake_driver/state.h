/* What the fake driver's files share. All of it needs the lock that ENTER takes. */
#ifndef FAKE_STATE_H
#define FAKE_STATE_H

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "fake_driver.h"

#include <stdlib.h>
#include <string.h>

#define SUB_BUFFER_ALIGNMENT 128 /* Bytes. */

typedef enum object_kind { CONTEXT, QUEUE, MEMORY, PROGRAM, KERNEL, EVENT } object_kind;

typedef enum parameter_kind { ANY_VALUE, VALUE_8, VALUE_16, LOCAL, OBJECT } parameter_kind;
typedef struct parameter {
    parameter_kind kind;
    cl_mem_object_type type; /* Of an OBJECT. */
} parameter;

/* Every handle but a platform's or a device's points to one of these. */
typedef struct object {
    struct object *next, *previous;
    object_kind kind;
    cl_uint references;
    struct object *parent; /* Retained. */
    struct object *context;
    const fake_device *device;

    cl_bitfield flags; /* Of a queue or of memory. */
    fake_memory memory;
    size_t origin, pitch; /* Of memory that lies in its parent's. */
    unsigned char *bytes;
    cl_uint map_count;
    uintptr_t host; /* Reported, but `bytes` is a copy. */

    char *source, *options; /* A kernel's are its parent's. */
    bool from_binary, built;

    cl_uint parameter_count;
    parameter *parameters;
    fake_arg *args;

    cl_ulong time; /* Of an event. */
} object;

extern fake_device fake_devices[FAKE_MAX_DEVICES];
extern size_t fake_device_count;

/* Takes the lock, and counts the call. Gives the planned error, if its turn has come. */
cl_int fake_enter(const char *function);
/* Gives the lock back, and returns `error`. */
cl_int fake_leave(cl_int error);
/* The body of an entry point: `work` is skipped if the call is to fail. */
#define ENTER(work) fake_leave(fake_enter(__func__) ? fake_planned_error : (work))
/* The same for one that returns an object, which `work` leaves in `made`. */
#define MAKE(work)                                                                                 \
    object *made = NULL;                                                                           \
    const cl_int outcome = ENTER(work);                                                            \
    if (errcode_ret) *errcode_ret = outcome;                                                       \
    return (void *)made
extern cl_int fake_planned_error;

/* The record of the call in progress. Never NULL. */
fake_call *fake_this_call(void);
/* A copy that lives as long as the records; NULL while they are off. */
void *fake_keep(const void *data, size_t size);
/* Notes that the caller broke a rule. Returns `error`. */
cl_int fake_misuse(cl_int error, const char *rule);
#define REQUIRE(condition, error)                                                                  \
    do {                                                                                           \
        if (!(condition)) return fake_misuse(error, #condition);                                   \
    } while (0)

void *fake_alloc(size_t size); /* Zeroed. Aborts if there is no memory. */
object *fake_new(object_kind kind, object *parent);
/* NULL unless `handle` is a live object of that kind. */
object *fake_find(const void *handle, object_kind kind);
const fake_device *fake_find_device(cl_device_id id);
bool fake_lists(const fake_device *device, const char *extension);

/* Where a clGet...Info function wants its answer. */
typedef struct reply {
    size_t capacity;
    void *out;
    size_t *size_out;
} reply;
#define INFO size_t param_value_size, void *param_value, size_t *param_value_size_ret
#define TO ((reply){param_value_size, param_value, param_value_size_ret})
cl_int fake_reply(reply to, const void *data, size_t size);
cl_int fake_reply_text(reply to, const char *text);
#define REPLY(type, value) fake_reply(to, &(type){(type)(value)}, sizeof(type))

/* What every enqueue has in common. */
typedef struct command {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} command;
#define EVENTS cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event
#define COMMAND ((command){command_queue, num_events_in_wait_list, event_wait_list, event})
/* Checks it, and makes its event, so call this last. `used` is an object that it works on, or NULL.
 */
cl_int fake_enqueue(command c, const object *used);

#endif

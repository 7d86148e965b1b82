/* Objects, records and planned failures. */
#include "state.h"

#include <pthread.h>
#include <stdio.h>

#define MAX_FUNCTIONS 64

typedef struct kept {
    struct kept *next;
    max_align_t data[];
} kept;

fake_device fake_devices[FAKE_MAX_DEVICES];
size_t fake_device_count;
cl_int fake_planned_error;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool posed, silent;
static object *objects;
static char fault[256];
static struct {
    const char *function;
    size_t skip;
    bool waiting, done;
} failure;
static struct {
    const char *function;
    size_t count;
} counts[MAX_FUNCTIONS];
static fake_call **calls, *current, unrecorded;
static size_t call_count, call_capacity;
static kept *keeps;

static void *or_abort(void *memory)
{
    if (!memory) abort();
    return memory;
}

void *fake_alloc(size_t size)
{
    return or_abort(calloc(size ? size : 1, 1));
}

void *fake_keep(const void *data, size_t size)
{
    if (silent) return NULL;
    kept *copy = fake_alloc(sizeof *copy + size);
    copy->next = keeps;
    keeps = copy;
    return memcpy(copy->data, data, size);
}

static void forget(void)
{
    for (kept *next; keeps; keeps = next) {
        next = keeps->next;
        free(keeps);
    }
    call_count = 0;
    memset(counts, 0, sizeof counts);
}

#define OR(field, value) d.field = d.field ? d.field : (value)

static fake_device with_defaults(fake_device d)
{
    OR(platform, "Fake");
    OR(name, "Fake GPU");
    OR(vendor, "Nobody");
    OR(version, "OpenCL 1.2");
    OR(driver, "1.0");
    OR(platform_version, d.version);
    OR(c_version, "OpenCL C 1.2");
    OR(extensions, "");
    OR(type, CL_DEVICE_TYPE_GPU);
    OR(compute_units, 4);
    OR(max_workgroup, 256);
    for (size_t i = 0; i < 3; i++) OR(max_items[i], d.max_workgroup);
    OR(kernel_workgroup, d.max_workgroup);
    OR(local_memory, 32 << 10);
    OR(constant_memory, 64 << 10);
    OR(max_allocation, 1 << 30);
    OR(max_image2d, 8192);
    OR(max_image3d, 2048);
    OR(max_image_layers, 2048);
    OR(max_image_buffer, 1 << 24);
    return d;
}

static void pose(const fake_device *devices, size_t count)
{
    if (count > FAKE_MAX_DEVICES) abort();
    for (size_t i = 0; i < count; i++) fake_devices[i] = with_defaults(devices[i]);
    fake_device_count = count;
    posed = true;
}

void fake_pose(const fake_device *devices, size_t count)
{
    pthread_mutex_lock(&lock);
    pose(devices, count);
    forget();
    fault[0] = 0;
    failure.waiting = failure.done = false;
    pthread_mutex_unlock(&lock);
}

void fake_forget(void)
{
    pthread_mutex_lock(&lock);
    forget();
    pthread_mutex_unlock(&lock);
}

void fake_record(bool on)
{
    pthread_mutex_lock(&lock);
    silent = !on;
    pthread_mutex_unlock(&lock);
}

void fake_fail(const char *function, size_t skip, cl_int error)
{
    pthread_mutex_lock(&lock);
    failure.function = function;
    failure.skip = skip;
    failure.waiting = true;
    failure.done = false;
    fake_planned_error = error;
    pthread_mutex_unlock(&lock);
}

bool fake_failed(void)
{
    pthread_mutex_lock(&lock);
    const bool done = failure.done;
    pthread_mutex_unlock(&lock);
    return done;
}

const char *fake_fault(void)
{
    pthread_mutex_lock(&lock);
    const char *text = fault[0] ? fault : NULL;
    pthread_mutex_unlock(&lock);
    return text;
}

size_t fake_live_objects(void)
{
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (const object *o = objects; o; o = o->next) count++;
    pthread_mutex_unlock(&lock);
    return count;
}

static bool is_call_of(const char *called, const char *function)
{
    return !function || strcmp(called, function) == 0;
}

size_t fake_count(const char *function)
{
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; counts[i].function; i++)
        if (is_call_of(counts[i].function, function)) count += counts[i].count;
    pthread_mutex_unlock(&lock);
    return count;
}

const fake_call *fake_get(const char *function, size_t index)
{
    const fake_call *found = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < call_count && !found; i++)
        if (is_call_of(calls[i]->function, function) && index-- == 0) found = calls[i];
    pthread_mutex_unlock(&lock);
    return found;
}

static void record(const char *function)
{
    size_t i = 0;
    while (counts[i].function && counts[i].function != function) i++;
    counts[i].function = function;
    counts[i].count++;

    unrecorded = (fake_call){.function = function};
    current = silent ? &unrecorded : fake_keep(&unrecorded, sizeof unrecorded);
    if (silent) return;
    if (call_count == call_capacity) {
        call_capacity = 2 * call_capacity + 256;
        calls = or_abort(realloc(calls, call_capacity * sizeof(fake_call *)));
    }
    calls[call_count++] = current;
}

cl_int fake_enter(const char *function)
{
    pthread_mutex_lock(&lock);
    if (!posed) pose(&fake_unknown_gpu, 1);
    record(function);
    if (!failure.waiting || !is_call_of(function, failure.function) || failure.skip--)
        return CL_SUCCESS;
    failure.waiting = false;
    failure.done = true;
    return fake_planned_error;
}

cl_int fake_leave(cl_int error)
{
    pthread_mutex_unlock(&lock);
    return error;
}

fake_call *fake_this_call(void)
{
    return current;
}

cl_int fake_misuse(cl_int error, const char *rule)
{
    if (!fault[0]) snprintf(fault, sizeof fault, "%s requires %s", current->function, rule);
    return error;
}

object *fake_new(object_kind kind, object *parent)
{
    object *o = fake_alloc(sizeof *o);
    *o = (object){.next = objects, .kind = kind, .references = 1, .parent = parent, .context = o};
    if (objects) objects->previous = o;
    objects = o;
    if (parent) {
        parent->references++;
        o->context = parent->context;
        o->device = parent->device;
    }
    return o;
}

object *fake_find(const void *handle, object_kind kind)
{
    for (object *o = objects; o; o = o->next)
        if (o == handle) return o->kind == kind ? o : NULL;
    return NULL;
}

static void release(object *o)
{
    while (o && --o->references == 0) {
        object *parent = o->parent;
        *(o->previous ? &o->previous->next : &objects) = o->next;
        if (o->next) o->next->previous = o->previous;
        free(o->bytes);
        free(o->source);
        free(o->options);
        free(o->parameters);
        free(o->args);
        free(o);
        o = parent;
    }
}

static cl_int count_reference(const char *function, void *handle, object_kind kind, bool retain)
{
    pthread_mutex_lock(&lock);
    unrecorded.function = function;
    current = &unrecorded;
    object *o = fake_find(handle, kind);
    if (!o) return fake_leave(fake_misuse(CL_INVALID_VALUE, "a live object"));
    if (retain)
        o->references++;
    else
        release(o);
    return fake_leave(CL_SUCCESS);
}

#define COUNTED(Name, type, name, kind)                                                            \
    cl_int clRetain##Name(type name)                                                               \
    {                                                                                              \
        return count_reference(__func__, name, kind, true);                                        \
    }                                                                                              \
    cl_int clRelease##Name(type name)                                                              \
    {                                                                                              \
        return count_reference(__func__, name, kind, false);                                       \
    }
COUNTED(Context, cl_context, context, CONTEXT)
COUNTED(CommandQueue, cl_command_queue, command_queue, QUEUE)
COUNTED(MemObject, cl_mem, memobj, MEMORY)
COUNTED(Program, cl_program, program, PROGRAM)
COUNTED(Kernel, cl_kernel, kernel, KERNEL)
COUNTED(Event, cl_event, event, EVENT)

cl_int fake_reply(reply to, const void *data, size_t size)
{
    REQUIRE(!to.out || to.capacity >= size, CL_INVALID_VALUE);
    if (to.out) memcpy(to.out, data, size);
    if (to.size_out) *to.size_out = size;
    return CL_SUCCESS;
}

cl_int fake_reply_text(reply to, const char *text)
{
    return fake_reply(to, text, strlen(text) + 1);
}

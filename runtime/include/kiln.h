/* Kiln's runtime: picks the variant of an op for the device, binds it and dispatches it.
 *
 * It never prints, exits or aborts. Structs grow only at the end and zero means the default, so
 * fill them with designated initializers or start from zero. */
#ifndef KILN_H
#define KILN_H

#include "kiln_table.h"
#include "kiln_views.h"

/* Every back end's handles have OpenCL's types. Only with OpenCL are they OpenCL's objects. */
#ifdef KILN_NO_OPENCL
/* NOLINTBEGIN(bugprone-reserved-identifier): as OpenCL declares them. */
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_kernel *cl_kernel;
typedef struct _cl_event *cl_event;
/* NOLINTEND(bugprone-reserved-identifier) */
typedef uint32_t cl_uint;
#else
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum kiln_status {
    KILN_OK,
    KILN_ERR_ARGUMENT,    /* A bad shape, type, view, name or window, or a failed `require`. */
    KILN_ERR_UNSUPPORTED, /* No variant suits this device, or one of its limits is passed. */
    KILN_ERR_NO_DEVICE,   /* No library, driver or device: fall back to the CPU. */
    KILN_ERR_BUILD,       /* No variant that suits would build. The message holds a log. */
    KILN_ERR_OPENCL,      /* Another OpenCL call failed. */
    KILN_ERR_MEMORY,      /* Out of host or device memory. */
    KILN_ERR_VERSION,     /* Tables of a format that this runtime cannot read. */
    KILN_ERR_STATE,       /* The op is not prepared. */
    KILN_ERR_DRIVER,      /* Another call of EGL, GLES or Vulkan failed. */
    KILN_ERR_DEVICE_LOST  /* GLES or Vulkan lost the device: make the context anew. */
} kiln_status;

/* Describes this thread's last failure, until it next calls Kiln. Never NULL. */
KILN_API const char *kiln_error_message(void);

#ifdef __cplusplus
}
#endif

#include "kiln_device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Contexts ---- */

typedef struct kiln_context kiln_context;

/* Keeps compiled programs between runs, in a store of the caller's. `key` is a short name that is
 * safe as a file name. Kiln checks what comes back, so a damaged entry is only a miss.
 * Any thread that prepares may call these, and several at once. So may any `compile_threads`. */
typedef struct kiln_cache_callbacks {
    /* Returns the entry's size, or 0 for a miss. Copies it to `data` if `capacity` suffices. */
    size_t (*load)(void *user, const char *key, void *data, size_t capacity);
    void (*store)(void *user, const char *key, const void *data, size_t size);
    void *user;
} kiln_cache_callbacks;

typedef struct kiln_context_desc {
    cl_command_queue queue;  /* OpenCL's. Retained, with its context and device. NULL: make one. */
    cl_device_id device;     /* With no queue: the `id` of any device. NULL: go by `device_name`. */
    const char *device_name; /* Its number in the back end, or part of a name. NULL: the best. */
    kiln_class device_class; /* Run another class's code. */
    kiln_precision precision;   /* Chooses between mixed and f16 for tensors of halves. */
    kiln_storage storage;       /* Of a pipeline's intermediate tensors. */
    bool profiling;             /* A queue that Kiln makes can time its events. */
    bool fast_math;             /* Allow vendor options that trade accuracy for speed. */
    const char *cache_dir;      /* Keep compiled programs in this folder, made if missing. */
    uint64_t cache_limit;       /* Bytes in that folder. Zero: 256 MiB. */
    kiln_cache_callbacks cache; /* Or keep them here. */
    kiln_backend backend;       /* Zero: OpenCL, or that of `device`. */
    /* The most threads that compile within one prepare, the caller's among them. Zero: one for each
     * processor up to 16, but just one with `cache`. GLES always has one. */
    unsigned compile_threads;
} kiln_context_desc;

/* Tells that a library of the program's was generated for these back ends, a set of KILN_BIT.
 * KILN_BACKEND_ANY then prefers those that every such library has, and passes over those that none
 * has. CMake calls it for each library with BACKENDS. Call it before other threads use Kiln. */
KILN_API void kiln_declare_backends(uint32_t backends);

/* `desc` may be NULL. Free *out with kiln_context_destroy. On failure *out is NULL.
 * A context may be used from several threads at once. */
KILN_API kiln_status kiln_context_create(const kiln_context_desc *desc, kiln_context **out);
/* Destroy its ops first. Accepts NULL. */
KILN_API void kiln_context_destroy(kiln_context *context);
/* Drops the ops that the one-call form keeps, with their memory and state. The next such call reads
 * its `const` inputs anew, and compiles nothing again. Accepts NULL. */
KILN_API void kiln_context_clear(kiln_context *context);
/* Waits for everything that was enqueued. */
KILN_API kiln_status kiln_context_finish(kiln_context *context);
/* Starts all of that on the device, and gives an event for its end. On failure *out is NULL. */
KILN_API kiln_status kiln_context_fence(kiln_context *context, cl_event *out);

/* What a context works with, defaults resolved. Borrowed: valid as long as the context. */
typedef struct kiln_context_info {
    cl_context context; /* This and the queue are NULL unless the back end is OpenCL. */
    cl_command_queue queue;
    const kiln_device *device;
    kiln_class device_class;
    kiln_precision precision;
    kiln_storage storage;
    const kiln_sets *sets; /* All the device's features and quirks, with those past the first 32. */
} kiln_context_info;
KILN_API const kiln_context_info *kiln_context_get_info(const kiln_context *context);

/* ---- Memory ---- */

/* Each alloc sets `mem` to new memory for the view as described, and any `storage` that is zero;
 * release it with the matching free, which accepts a NULL `mem` and clears it. A dense tensor with
 * `padding` and no strides gets its offset and strides too. Writes and reads block. They take
 * packed row-major elements of the view's type, and `size` is their size in bytes. */
KILN_API kiln_status kiln_buffer_alloc(kiln_context *context, kiln_buffer *buffer);
KILN_API kiln_status kiln_buffer_write(kiln_context *context, const kiln_buffer *buffer,
                                       const void *data, size_t size);
KILN_API kiln_status kiln_buffer_read(kiln_context *context, const kiln_buffer *buffer, void *data,
                                      size_t size);
KILN_API void kiln_buffer_free(kiln_buffer *buffer);

KILN_API kiln_status kiln_tensor_alloc(kiln_context *context, kiln_tensor *tensor);
KILN_API kiln_status kiln_tensor_write(kiln_context *context, const kiln_tensor *tensor,
                                       const void *data, size_t size);
KILN_API kiln_status kiln_tensor_read(kiln_context *context, const kiln_tensor *tensor, void *data,
                                      size_t size);
KILN_API void kiln_tensor_free(kiln_tensor *tensor);
/* The product of the shape, or -1 if that is not a shape. */
KILN_API int64_t kiln_tensor_count(const kiln_tensor *tensor);
/* Sets all strides of a dense [H, W] or [..., H, W, C], whose rows start that many bytes apart.
 * Pictures follow each other with no more of a gap. Set the shape and the type first. */
KILN_API kiln_status kiln_tensor_set_pitch(kiln_tensor *tensor, size_t row_bytes);

/* As the writes and reads above, but only enqueued. Leave `data` alone until a wait or a poll has
 * found the event done. A write may do without one: any later wait or read serves. A view whose
 * elements must be rearranged still blocks. On failure *event is NULL. */
KILN_API kiln_status kiln_buffer_write_async(kiln_context *context, const kiln_buffer *buffer,
                                             const void *data, size_t size, cl_event *event);
KILN_API kiln_status kiln_buffer_read_async(kiln_context *context, const kiln_buffer *buffer,
                                            void *data, size_t size, cl_event *event);
KILN_API kiln_status kiln_tensor_write_async(kiln_context *context, const kiln_tensor *tensor,
                                             const void *data, size_t size, cl_event *event);
KILN_API kiln_status kiln_tensor_read_async(kiln_context *context, const kiln_tensor *tensor,
                                            void *data, size_t size, cl_event *event);

/* With KILN_MAP_WRITE alone the elements start undefined, so write every one. */
enum { KILN_MAP_READ = 1 << 0, KILN_MAP_WRITE = 1 << 1 };

typedef struct kiln_mapping {
    void *data; /* The view's first element, or NULL if it is empty. Its strides give the rest. */
    /* The steps along H and W of an image, or of a dense [H, W] or [..., H, W, C]. */
    ptrdiff_t row_bytes, pixel_bytes;
    struct kiln_move *held; /* Kiln's own. */
} kiln_mapping;

/* Lets the host reach a buffer or a 2D image, as the work that is enqueued leaves it. That takes no
 * copy where the device shares the host's memory. Nothing else may use or map that `mem` until
 * kiln_unmap, which must come before the context's end. On failure *out is zero. */
KILN_API kiln_status kiln_buffer_map(kiln_context *context, const kiln_buffer *buffer,
                                     unsigned access, kiln_mapping *out);
KILN_API kiln_status kiln_tensor_map(kiln_context *context, const kiln_tensor *tensor,
                                     unsigned access, kiln_mapping *out);
/* Later work sees what the host wrote. Clears the mapping, and accepts one that is zero. */
KILN_API kiln_status kiln_unmap(kiln_mapping *mapping);

/* Halves on the host, as their bits. Rounds to nearest even. */
KILN_API uint16_t kiln_half_from_float(float value);
KILN_API float kiln_half_to_float(uint16_t bits);

/* ---- Ops. Generated headers wrap the first four with types. ---- */

/* A prepared op has kernels of its own, and is for one thread at a time. It retains the memory
 * that it is bound to, and a few small buffers that it was bound to before. */
typedef struct kiln_op kiln_op;

typedef struct kiln_op_desc {
    kiln_class device_class;  /* Zero: the context's. */
    kiln_precision precision; /* Zero: the context's. */
    kiln_storage storage;     /* Zero: the context's. */
    const char *variant;      /* Take only variants of this name. "default" is the op's own body. */
    bool unfused;             /* Run each step of a pipeline alone, where the tables can. */
} kiln_op_desc;

/* Checks shapes, types and requirements with no device, and fills in what outputs leave unset.
 * On failure `args` is unchanged. */
KILN_API kiln_status kiln_validate(const kiln_op_table *table, void *args);
/* The same, but outputs get their shapes anew, as after the inputs' size has changed. They keep
 * their `mem`, which may now be too small. One whose shape changes loses its strides. */
KILN_API kiln_status kiln_revalidate(const kiln_op_table *table, void *args);
/* Validates, chooses, compiles and binds. `desc` may be NULL. The table must outlive the op.
 * Free *out with kiln_op_destroy. On failure *out is NULL. */
KILN_API kiln_status kiln_prepare(kiln_context *context, const kiln_op_table *table,
                                  const void *args, const kiln_op_desc *desc, kiln_op **out);
/* Rebinds what changed. New shapes choose the variant again, but sizes within a pipeline's `dims`
 * compile and allocate nothing. After a failure the op keeps its state, and does not run until an
 * update succeeds. `table` must be the op's own. */
KILN_API kiln_status kiln_update(kiln_op *op, const kiln_op_table *table, const void *args);
/* Validates, prepares once and enqueues. The context keeps the op. Safe from several threads.
 * The table must outlive the context. */
KILN_API kiln_status kiln_call(kiln_context *context, const kiln_op_table *table, const void *args);

/* Positions start, start + step, ... below end, on each axis of a grid, fastest first. */
typedef struct kiln_window {
    int axis_count;
    struct kiln_range {
        int64_t start, end;
        int64_t step; /* Zero: the axis's own. This and `start` must be multiples of that. */
    } axes[KILN_MAX_AXES];
} kiln_window;

typedef struct kiln_run_desc {
    const kiln_window *window; /* A part of the grid. Axes that it leaves out run whole. */
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event; /* Receives an event for the end of the run, which the caller releases. */
    /* Receives one event for each dispatch of kiln_op_info, or NULL for one that did not run. */
    cl_event *dispatch_events;
} kiln_run_desc;

/* Enqueues the op, and does not wait for it. `desc` may be NULL. Allocates nothing. */
KILN_API kiln_status kiln_op_run(kiln_op *op, const kiln_run_desc *desc);
/* Sets a pipeline's `state` to zeros, after the runs that are enqueued, and waits. */
KILN_API kiln_status kiln_op_reset(kiln_op *op);
/* Accepts NULL. Work that is already enqueued still completes. */
KILN_API void kiln_op_destroy(kiln_op *op);

/* These take the events of runs, transfers and fences, from any back end. */
KILN_API kiln_status kiln_event_wait(cl_event event);
/* Tells whether a wait would return at once. If so, it counts as one. */
KILN_API kiln_status kiln_event_poll(cl_event event, bool *done);
/* Waits, and gives the device's clock in nanoseconds. The context needs `profiling`. */
KILN_API kiln_status kiln_event_times(cl_event event, uint64_t *start, uint64_t *end);
/* Accepts NULL. */
KILN_API void kiln_event_release(cl_event event);

/* The padding that the fastest variant for these arguments would like around the tensor `name`. */
KILN_API kiln_status kiln_query_padding(kiln_context *context, const kiln_op_table *table,
                                        const void *args, const char *name, kiln_margins *out);

/* ---- By name, for bindings to other languages ---- */

/* NULL if the library has no such op. */
KILN_API const kiln_op_table *kiln_library_find(const kiln_library *library, const char *name);
/* An op that is not yet prepared, with its defaults set. With no context it can only validate. */
KILN_API kiln_status kiln_op_create(kiln_context *context, const kiln_op_table *table,
                                    const kiln_op_desc *desc, kiln_op **out);
/* Each set leaves the op unprepared. Numbers convert to the argument's type if they fit it. */
KILN_API kiln_status kiln_op_set_int(kiln_op *op, const char *name, int64_t value);
KILN_API kiln_status kiln_op_set_float(kiln_op *op, const char *name, double value);
KILN_API kiln_status kiln_op_get_int(const kiln_op *op, const char *name, int64_t *out);
KILN_API kiln_status kiln_op_get_float(const kiln_op *op, const char *name, double *out);
/* Any argument but a single number. `value` points to the C type that `kind` stands for. A vector
 * is of KILN_KIND_SCALAR, and an array of its argument's `lanes`. */
KILN_API kiln_status kiln_op_set(kiln_op *op, const char *name, kiln_kind kind, const void *value);
KILN_API kiln_status kiln_op_get(const kiln_op *op, const char *name, kiln_kind kind, void *out);
/* As kiln_validate and kiln_update, on the arguments that were set. */
KILN_API kiln_status kiln_op_validate(kiln_op *op);
KILN_API kiln_status kiln_op_prepare(kiln_op *op);

/* ---- Reflection of a prepared op. Pointers are valid until its next update. ---- */

typedef struct kiln_op_info {
    const kiln_op_table *table;
    const kiln_variant *variant;
    size_t dispatch_count;     /* With those that run once, and those with an empty grid. */
    uint64_t shared_bytes;     /* Device memory for intermediates, which share it by lifetime. */
    uint64_t peak_live_bytes;  /* The largest set of those that is live at once. */
    uint64_t persistent_bytes; /* Device memory for state and constants, which ops may share. */
} kiln_op_info;

typedef struct kiln_dispatch_info {
    const char *steps;          /* The op's name, or the pipeline steps that it covers. */
    const kiln_op_table *table; /* Of the op, or of that node. */
    const kiln_variant *variant;
    const kiln_dispatch *dispatch; /* Source, parameters and axis names. */
    kiln_window window;            /* The whole grid. */
    size_t global[3], local[3];
    bool once; /* It ran at prepare, and is no part of a run. */
} kiln_dispatch_info;

/* A variant that prepare passed over because the driver would not build it. */
typedef struct kiln_build_failure {
    const struct kiln_build_failure *next;
    const char *steps; /* As in kiln_dispatch_info. */
    const kiln_variant *variant;
    const char *message; /* With the start of the compiler's log. */
} kiln_build_failure;

/* The first of those, in the order that they were tried. NULL if there is none, or if the op is
 * not prepared. */
KILN_API const kiln_build_failure *kiln_op_get_build_failures(const kiln_op *op);
KILN_API kiln_status kiln_op_get_info(const kiln_op *op, kiln_op_info *out);
/* A tensor argument as it was given, with the shape and format that the op found for it. Or one of
 * its `state`, whose memory the caller may read and write, and which lasts as long as the op. */
KILN_API kiln_status kiln_op_get_tensor(const kiln_op *op, const char *name, kiln_tensor *out);
KILN_API kiln_status kiln_op_get_dispatch(const kiln_op *op, size_t index, kiln_dispatch_info *out);
/* Describes argument number `arg` of that dispatch's `table`. `out` points to a zeroed object of
 * the C type for its kind, and gets a number, a list, or a shape and format without memory or
 * strides. For an absent object it stays zero. */
KILN_API kiln_status kiln_op_get_dispatch_arg(const kiln_op *op, size_t index, size_t arg,
                                              void *out);
/* Is shown a result of the pipeline steps or the op named by `steps`. `value` counts the table's
 * arguments, then the variant's scratch. `view` is good for kiln_tensor_read until this returns. */
typedef void (*kiln_observer)(void *user, const char *steps, size_t value, const kiln_tensor *view);
/* Runs the op for debugging: shows each result that reaches memory, before that is used again. */
KILN_API kiln_status kiln_op_trace(kiln_op *op, kiln_observer observe, void *user);
/* Binds that dispatch's parameters into the caller's OpenCL kernel, from parameter `first` on. */
KILN_API kiln_status kiln_op_bind(const kiln_op *op, size_t index, cl_kernel kernel, cl_uint first);

#ifdef __cplusplus
}
#endif

#endif

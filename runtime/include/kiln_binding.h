/* With the by-name calls of kiln.h, all that another language needs. Every argument is a number, a
 * string, an array or a handle, so a binding declares no struct and no enumeration. */
#ifndef KILN_BINDING_H
#define KILN_BINDING_H

#include "kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As kiln_context_create. `backend` is "opencl", "gles", "vulkan" or "any". The others may be NULL,
 * and are `device_name` and `cache_dir` of kiln_context_desc. */
KILN_API kiln_status kiln_context_create_named(const char *backend, const char *device,
                                               const char *cache_dir, kiln_context **out);
KILN_API const char *kiln_context_device_name(const kiln_context *context);

/* These count from zero, and give NULL past the last. `kind` gets a name of KILN_KINDS. It and
 * `written` may be NULL. */
KILN_API const char *kiln_library_op_name(const kiln_library *library, size_t index);
KILN_API const char *kiln_op_arg_name(const kiln_op *op, size_t index, const char **kind,
                                      bool *written);

/* A tensor with new memory, for kiln_tensor_write and kiln_tensor_read. `type` and `storage` are
 * named as in specs, and an image may be of "unorm8" or "unorm16". A NULL storage is dense. On
 * failure *out is NULL. */
KILN_API kiln_status kiln_tensor_create(kiln_context *context, const char *type,
                                        const char *storage, int rank, const int64_t *shape,
                                        kiln_tensor **out);
/* An op that was given it needs another before its next prepare. Accepts NULL. */
KILN_API void kiln_tensor_destroy(kiln_tensor *tensor);
KILN_API const char *kiln_tensor_type_name(const kiln_tensor *tensor);
/* The size of an axis, or -1 if it has no such axis. */
KILN_API int64_t kiln_tensor_size(const kiln_tensor *tensor, int axis);

/* Sets a tensor, a buffer, a texture or a custom argument. A NULL tensor unsets it. */
KILN_API kiln_status kiln_op_set_tensor(kiln_op *op, const char *name, const kiln_tensor *tensor);
/* Creates the tensor or buffer that the inputs call for as this output, and sets it. Unset any
 * other output whose shape is out of date first. On failure *out is NULL. */
KILN_API kiln_status kiln_op_create_output(kiln_op *op, const char *name, kiln_tensor **out);
/* Sets a list, a vector or one number. Each must fit the argument's type. */
KILN_API kiln_status kiln_op_set_numbers(kiln_op *op, const char *name, const double *numbers,
                                         size_t count);
/* Sets a pipeline's kiln_weights. */
KILN_API kiln_status kiln_op_set_weights(kiln_op *op, const void *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif

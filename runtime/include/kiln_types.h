/* The names that specs, tables and the runtime share. Needs no OpenCL header.
 *
 * Each list is X(constant, "name in specs and commands", ...). Tables store these numbers, so a
 * list only ever grows at its end. In every enumeration, zero asks for the default. */
#ifndef KILN_TYPES_H
#define KILN_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 3
#define KILN_VERSION_PATCH 1

#if defined(_WIN32) && defined(KILN_BUILDING_SHARED)
#define KILN_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define KILN_API __attribute__((visibility("default")))
#else
#define KILN_API
#endif

#define KILN_MAX_RANK 5  /* Axes of a tensor. */
#define KILN_MAX_AXES 16 /* Axes of a grid. */
#define KILN_MAX_INTS 10 /* Items of an `ints` argument. */

#define KILN_ENUMERATOR(constant, ...) constant,

/* Element types: name, bytes, and the C type of a scalar argument. A bool is one byte, 0 or 1. */
#define KILN_TYPES(X)                                                                              \
    X(KILN_F32, "float", 4, float)                                                                 \
    X(KILN_F16, "half", 2, float)                                                                  \
    X(KILN_I8, "char", 1, int8_t)                                                                  \
    X(KILN_U8, "uchar", 1, uint8_t)                                                                \
    X(KILN_I16, "short", 2, int16_t)                                                               \
    X(KILN_U16, "ushort", 2, uint16_t)                                                             \
    X(KILN_I32, "int", 4, int32_t)                                                                 \
    X(KILN_U32, "uint", 4, uint32_t)                                                               \
    X(KILN_I64, "long", 8, int64_t)                                                                \
    X(KILN_U64, "ulong", 8, uint64_t)                                                              \
    X(KILN_BOOL, "bool", 1, bool)
typedef enum kiln_type {
    KILN_TYPE_DEFAULT,
    KILN_TYPES(KILN_ENUMERATOR) KILN_TYPE_END,
    /* Only for views of images, and never in a spec or a table. The host sees a uchar or a ushort,
     * and a kernel for floats or halves sees that as a number from 0 to 1. */
    KILN_UNORM8 = 0x40 | KILN_U8,
    KILN_UNORM16 = 0x40 | KILN_U16
} kiln_type;

/* Where a tensor's elements lie. Pad its shape with leading ones to (n0, n1, H, W, C), and let
 * P = n0 * n1 count its planes and S = ceil(C / 4) its slices. Slice s of (p, y, x) is at:
 *
 *   buffer, image_buffer    pixel ((p * S + s) * H + y) * W + x
 *   image2d                 (x * P + p, y * S + s)
 *   image2d_array, image3d  (x * P + p, y, s)
 *   single_image2d          (x * P + p, s * H + y), in an image that may have fewer than 4 channels
 *
 * Lanes past the last channel hold zero, except in single_image2d, where they are ignored. */
#define KILN_STORAGES(X)                                                                           \
    X(KILN_STORAGE_DENSE, "dense")                                                                 \
    X(KILN_STORAGE_BUFFER, "buffer")                                                               \
    X(KILN_STORAGE_IMAGE_BUFFER, "image_buffer")                                                   \
    X(KILN_STORAGE_IMAGE2D, "image2d")                                                             \
    X(KILN_STORAGE_IMAGE2D_ARRAY, "image2d_array")                                                 \
    X(KILN_STORAGE_IMAGE3D, "image3d")                                                             \
    X(KILN_STORAGE_SINGLE_IMAGE2D, "single_image2d")
typedef enum kiln_storage {
    KILN_STORAGE_DEFAULT,
    KILN_STORAGES(KILN_ENUMERATOR) KILN_STORAGE_END
} kiln_storage;

/* f16 is stored and computed as half; mixed is stored as half and computed as float. */
#define KILN_PRECISIONS(X)                                                                         \
    X(KILN_PRECISION_F32, "f32")                                                                   \
    X(KILN_PRECISION_MIXED, "mixed")                                                               \
    X(KILN_PRECISION_F16, "f16")
typedef enum kiln_precision {
    KILN_PRECISION_DEFAULT,
    KILN_PRECISIONS(KILN_ENUMERATOR) KILN_PRECISION_END
} kiln_precision;

/* The API that runs the kernels. */
#define KILN_BACKENDS(X)                                                                           \
    X(KILN_BACKEND_OPENCL, "opencl")                                                               \
    X(KILN_BACKEND_GLES, "gles")                                                                   \
    X(KILN_BACKEND_VULKAN, "vulkan")
typedef enum kiln_backend {
    KILN_BACKENDS(KILN_ENUMERATOR) KILN_BACKEND_END,
    KILN_BACKEND_ANY = 255 /* The first of OpenCL, Vulkan and GLES that has a usable device. */
} kiln_backend;

/* A class says what is fast. */
#define KILN_CLASSES(X)                                                                            \
    X(KILN_CLASS_GENERIC, "generic")                                                               \
    X(KILN_CLASS_CPU, "cpu")                                                                       \
    X(KILN_CLASS_NVIDIA, "nvidia")                                                                 \
    X(KILN_CLASS_AMD, "amd")                                                                       \
    X(KILN_CLASS_INTEL, "intel")                                                                   \
    X(KILN_CLASS_APPLE, "apple")                                                                   \
    X(KILN_CLASS_ADRENO, "adreno")                                                                 \
    X(KILN_CLASS_MALI, "mali")                                                                     \
    X(KILN_CLASS_POWERVR, "powervr")
typedef enum kiln_class {
    KILN_CLASS_DEFAULT,
    KILN_CLASSES(KILN_ENUMERATOR) KILN_CLASS_END
} kiln_class;

/* A feature says what is possible. The names are those of a spec's `needs`. */
#define KILN_FEATURES(X)                                                                           \
    X(KILN_FEATURE_FP16, "fp16")                                                                   \
    X(KILN_FEATURE_FP64, "fp64")                                                                   \
    X(KILN_FEATURE_INT64, "int64")                                                                 \
    X(KILN_FEATURE_IMAGES, "images")                                                               \
    X(KILN_FEATURE_IMAGE_BUFFERS, "image_buffers")                                                 \
    X(KILN_FEATURE_IMAGE_ARRAYS, "image_arrays")                                                   \
    X(KILN_FEATURE_IMAGES_3D, "images_3d")                                                         \
    X(KILN_FEATURE_READ_WRITE_IMAGES, "read_write_images")                                         \
    X(KILN_FEATURE_IMAGE_FROM_BUFFER, "image_from_buffer")                                         \
    X(KILN_FEATURE_LOCAL_MEMORY, "local_memory")                                                   \
    X(KILN_FEATURE_NON_UNIFORM_GROUPS, "non_uniform_groups")                                       \
    X(KILN_FEATURE_ROUND_TO_NEAREST, "round_to_nearest")                                           \
    X(KILN_FEATURE_SUBGROUPS, "subgroups")                                                         \
    X(KILN_FEATURE_INTEL_SUBGROUPS, "intel_subgroups")                                             \
    X(KILN_FEATURE_SUBGROUP_SIZE_16, "subgroup_size_16")                                           \
    X(KILN_FEATURE_DOT8, "dot8")                                                                   \
    X(KILN_FEATURE_ARM_DOT8, "arm_dot8")                                                           \
    X(KILN_FEATURE_ARM_DOT8_ACCUMULATE, "arm_dot8_accumulate")                                     \
    X(KILN_FEATURE_COMMAND_BUFFERS, "command_buffers")                                             \
    X(KILN_FEATURE_PTX, "ptx")                                                                     \
    X(KILN_FEATURE_SM61, "sm61")                                                                   \
    X(KILN_FEATURE_SM75, "sm75")                                                                   \
    X(KILN_FEATURE_SM80, "sm80")                                                                   \
    X(KILN_FEATURE_SM90, "sm90")                                                                   \
    X(KILN_FEATURE_COOPERATIVE_MATRIX, "cooperative_matrix")                                       \
    X(KILN_FEATURE_WGMMA, "wgmma")                                                                 \
    X(KILN_FEATURE_LARGE_LOCAL_MEMORY, "large_local_memory")
typedef enum kiln_feature { KILN_FEATURES(KILN_ENUMERATOR) KILN_FEATURE_END } kiln_feature;

/* A quirk says what is broken. Templates ask for one by name; the runtime acts on the rest.
 * docs/devices.md lists those that Kiln acts on. */
#define KILN_QUIRKS(X)                                                                             \
    X(KILN_QUIRK_SLOW_BORDER_SAMPLER, "slow_border_sampler")                                       \
    X(KILN_QUIRK_ONE_LAYER_ARRAYS, "one_layer_arrays")                                             \
    X(KILN_QUIRK_FLUSH_AT_END, "flush_at_end")                                                     \
    X(KILN_QUIRK_KERNEL_POOL_GROWS, "kernel_pool_grows")                                           \
    X(KILN_QUIRK_LATE_COMPILE, "late_compile")                                                     \
    X(KILN_QUIRK_NO_SUB_BUFFER_IMAGES, "no_sub_buffer_images")                                     \
    X(KILN_QUIRK_NO_3D_IMAGES, "no_3d_images")                                                     \
    X(KILN_QUIRK_NO_IMAGE_TENSORS, "no_image_tensors")                                             \
    X(KILN_QUIRK_NO_IMAGE_BUFFERS, "no_image_buffers")                                             \
    X(KILN_QUIRK_INACCURATE_FP16, "inaccurate_fp16")                                               \
    X(KILN_QUIRK_UNLISTED_FP16, "unlisted_fp16")                                                   \
    X(KILN_QUIRK_UNLISTED_3D_WRITES, "unlisted_3d_writes")                                         \
    X(KILN_QUIRK_UNLISTED_DOT8, "unlisted_dot8")                                                   \
    X(KILN_QUIRK_COMPILER_BUGS, "compiler_bugs")                                                   \
    X(KILN_QUIRK_BROKEN_DRIVER, "broken_driver")                                                   \
    X(KILN_QUIRK_NO_VECTOR_BROADCAST, "no_vector_broadcast")                                       \
    X(KILN_QUIRK_QUANTISED_MATMUL_BUG, "quantised_matmul_bug")                                     \
    X(KILN_QUIRK_BAD_EVENT_TIMES, "bad_event_times")                                               \
    X(KILN_QUIRK_BATCH_TIMING, "batch_timing")                                                     \
    X(KILN_QUIRK_PROFILING_HANGS, "profiling_hangs")                                               \
    X(KILN_QUIRK_PROFILING_ABORTS, "profiling_aborts")                                             \
    X(KILN_QUIRK_TUNING_LEAKS, "tuning_leaks")                                                     \
    X(KILN_QUIRK_NO_EXHAUSTIVE_TUNING, "no_exhaustive_tuning")                                     \
    X(KILN_QUIRK_NO_ONE_HALF_PIXELS, "no_one_half_pixels")                                         \
    X(KILN_QUIRK_PADDED_LOCAL_SIZE, "padded_local_size")                                           \
    X(KILN_QUIRK_NO_ARRAY_WRITES, "no_array_writes")                                               \
    X(KILN_QUIRK_SERIAL_BUILDS, "serial_builds")
typedef enum kiln_quirk { KILN_QUIRKS(KILN_ENUMERATOR) KILN_QUIRK_END } kiln_quirk;

/* The bit that stands for a class, precision, storage, feature or quirk in a 32-bit set. */
#define KILN_BIT(member) ((uint32_t)1 << (member))

/* The bit for a feature or a quirk in a kiln_sets. */
#define KILN_WIDE_BIT(member) ((uint64_t)1 << (member))

/* All the features and quirks of a device, or those that a variant needs. The 32-bit fields of
 * kiln_device and kiln_variant hold only the first 32 of each. */
typedef struct kiln_sets {
    uint64_t features, quirks;
} kiln_sets;

/* A short list of integers, such as a permutation or a shape. */
typedef struct kiln_ints {
    int count;
    int32_t items[KILN_MAX_INTS];
} kiln_ints;

#endif

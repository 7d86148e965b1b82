/* What Kiln knows about a device. Include kiln.h, which includes this. */
#ifndef KILN_DEVICE_H
#define KILN_DEVICE_H

#ifndef KILN_H
#error "Include kiln.h instead"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_DEVICE_TYPES(X)                                                                       \
    X(KILN_DEVICE_GPU, "gpu")                                                                      \
    X(KILN_DEVICE_CPU, "cpu")                                                                      \
    X(KILN_DEVICE_OTHER, "other")
typedef enum kiln_device_type {
    KILN_DEVICE_TYPES(KILN_ENUMERATOR) KILN_DEVICE_TYPE_END
} kiln_device_type;

/* A trait says how a model behaves. docs/devices.md lists those that Kiln acts on. */
#define KILN_TRAITS(X)                                                                             \
    X(KILN_TRAIT_LAYERED, "layered")                                                               \
    X(KILN_TRAIT_INTEGRATED, "integrated")                                                         \
    X(KILN_TRAIT_BIONIC, "bionic")                                                                 \
    X(KILN_TRAIT_SIMD_MATMUL, "simd_matmul")                                                       \
    X(KILN_TRAIT_FAST_F32_MATMUL, "fast_f32_matmul")                                               \
    X(KILN_TRAIT_PREFERS_LOCAL_MEMORY, "prefers_local_memory")                                     \
    X(KILN_TRAIT_PREFERS_DOT, "prefers_dot")                                                       \
    X(KILN_TRAIT_ROUNDS_TO_ZERO, "rounds_to_zero")                                                 \
    X(KILN_TRAIT_ADRENO_6XX_UP, "adreno_6xx_up")                                                   \
    X(KILN_TRAIT_WAVE_32, "wave_32")                                                               \
    X(KILN_TRAIT_POINTERS, "pointers")                                                             \
    X(KILN_TRAIT_SPARE_ITEMS, "spare_items")                                                       \
    X(KILN_TRAIT_EXPLICIT_FP16, "explicit_fp16")
typedef enum kiln_trait { KILN_TRAITS(KILN_ENUMERATOR) KILN_TRAIT_END } kiln_trait;

/* Versions are 100 * major + 10 * minor, so 120 is 1.2. Sizes of memory are in bytes, and those of
 * images in pixels. Zero is what neither the driver nor the model tables tell. */
typedef struct kiln_device {
    cl_device_id id;
    kiln_device_type type;
    char platform[128], name[256], vendor[128], version[256], driver[256];
    char platform_version[256], c_version[128];

    kiln_class device_class;
    char family[32], model[64];        /* "" where the strings do not tell. */
    uint32_t features, quirks, traits; /* Sets of KILN_BIT. See kiln_sets. */
    uint32_t storages;                 /* Those that work here. */
    kiln_storage storage;              /* The best of them for this device. */
    kiln_precision precision;
    const char *class_reason, *storage_reason; /* Why those two were picked. Never freed. */

    int opencl_version;   /* Of the device's API. */
    int opencl_c_version; /* The newest language that it compiles. */
    /* Adreno: of its compiler, 45, 2, 6 for E031.45.02.06. Mali: 50, 0 for r50p0. Else the first
     * numbers of `driver`. */
    int driver_release[3];

    int64_t figures[KILN_FIGURE_END];
    size_t max_items[3];
    uint64_t max_allocation, global_memory;
    size_t base_alignment; /* Of a sub-buffer's origin. */
    size_t max_image2d[2], max_image3d[3], max_image_layers, max_image_buffer;
    size_t image_pitch_alignment, image_base_alignment;
    int max_image_args;
    /* For each kiln_type, KILN_BIT(n) if 2D images of it can have n channels. */
    uint8_t image_channels[16];
    uint8_t vector_widths[16]; /* For each kiln_type, the lanes that the driver prefers. */
    uint32_t subgroup_sizes;   /* The sum of the sizes, which are powers of two. */

    int half_wave_size; /* Adreno. The full size is among the figures. */
    int register_bytes; /* Adreno: for each compute unit. */
    int max_waves;      /* Adreno. */

    int workgroup_items; /* A good size for a work-group, where the spec names none. */
    int flush_period;    /* Dispatches between flushes. Zero: the driver needs none. */

    kiln_backend backend;
    int api_version;         /* Of that API. */
    int max_buffers;         /* Storage buffers that one shader may bind. */
    uint32_t max_groups[3];  /* In one dispatch of GLES or Vulkan. Kiln splits what has more. */
    uint64_t max_bound_size; /* Of a buffer that a shader binds. */
    kiln_sets sets;          /* All of `features` and `quirks`, with those past the first 32. */
} kiln_device;

/* Describes up to `capacity` OpenCL devices, in a stable order, and counts all of them in *count.
 * With no device at all it fails with KILN_ERR_NO_DEVICE. */
KILN_API kiln_status kiln_device_list(kiln_device *devices, size_t capacity, size_t *count);
/* The same for one back end, or with KILN_BACKEND_ANY for all that are linked. */
KILN_API kiln_status kiln_backend_devices(kiln_backend backend, kiln_device *devices,
                                          size_t capacity, size_t *count);
/* This and the next are only for OpenCL's devices. */
KILN_API kiln_status kiln_device_describe(cl_device_id id, kiln_device *out);
/* Asks the driver for all of its features and quirks, with those past the first 32. */
KILN_API kiln_status kiln_device_describe_sets(cl_device_id id, kiln_sets *out);
/* Whether the driver lists exactly that extension. */
KILN_API bool kiln_device_has_extension(const kiln_device *device, const char *name);
/* The length of that list, whose names are parted by spaces. Copies what fits, as snprintf does. */
KILN_API size_t kiln_device_extensions(const kiln_device *device, char *out, size_t capacity);

/* What a driver says of a device. Any string may be NULL. */
typedef struct kiln_device_strings {
    kiln_device_type type;
    const char *platform, *name, *vendor, *version, *driver;
    const char *platform_version, *c_version;
    int android_api; /* The system's API level, on Android. */
} kiln_device_strings;

/* Describes a device from its strings alone, with no OpenCL call: figures come from the model
 * tables, limits are cautious defaults, and features are those usual for its class. */
KILN_API void kiln_device_classify(const kiln_device_strings *strings, kiln_device *out);
/* All the features and quirks of that description. */
KILN_API void kiln_device_classify_sets(const kiln_device_strings *strings, kiln_sets *out);

/* What GLES or Vulkan says of a device. Any string may be NULL. */
typedef struct kiln_renderer {
    kiln_backend backend;
    kiln_device_type type;         /* Zero: a GPU, unless its name says that it is not. */
    const char *name;              /* GL_RENDERER, or deviceName. */
    const char *vendor;            /* GL_VENDOR. */
    const char *version;           /* GL_VERSION, or such as "Vulkan 1.3.230". */
    const char *driver;            /* Vulkan's driverName and driverInfo. */
    uint32_t vendor_id, device_id; /* Vulkan's. */
} kiln_renderer;

/* As kiln_device_classify and kiln_device_classify_sets. It is in Kiln::gles and in Kiln::vulkan.
 */
KILN_API void kiln_renderer_classify(const kiln_renderer *renderer, kiln_device *out,
                                     kiln_sets *sets);

/* The waves that one Adreno compute unit holds when a work-item takes that many bytes of
 * registers. 1 where the model's figures are not known. */
KILN_API int kiln_device_waves(const kiln_device *device, int item_register_bytes, bool half_wave);

#ifdef __cplusplus
}
#endif

#endif

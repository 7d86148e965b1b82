#include "query.h"

#include "device/handle.h"
#include "device/knowledge.h"
#include "device/words.h"
#include "entries.h"
#include "format.h"
#include "status.h"

#include <stdlib.h>

#ifdef __ANDROID__
#include <android/api-level.h>
#define ANDROID_API android_get_device_api_level()
#else
#define ANDROID_API 0
#endif

/* Queries of later versions and of extensions, which the 1.2 headers leave out. */
enum {
    MEM_KERNEL_READ_AND_WRITE = 1 << 12,
    HALF_FP_CONFIG = 0x1033,
    IMAGE_PITCH_ALIGNMENT = 0x104a,
    IMAGE_BASE_ADDRESS_ALIGNMENT = 0x104b,
    MAX_READ_WRITE_IMAGE_ARGS = 0x104c,
    MAX_NUM_SUB_GROUPS = 0x105c,
    NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065,
    OPENCL_C_ALL_VERSIONS = 0x1066,
    COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
    COMPUTE_CAPABILITY_MINOR_NV = 0x4001,
    WAVEFRONT_WIDTH_AMD = 0x4043,
    SUB_GROUP_SIZES_INTEL = 0x4108
};

/* After a failure, every later question is answered with zero. */
typedef struct query {
    cl_device_id id;
    cl_platform_id platform;
    kiln_sets sets;
    kiln_status status;
    bool optional; /* From here on a driver may refuse a question. */
} query;

static bool ask(query *q, cl_uint name, size_t size, void *out, size_t *actual)
{
    if (q->status != KILN_OK) return false;
    const bool of_platform = name < CL_DEVICE_TYPE;
    const cl_int error = of_platform ? clGetPlatformInfo(q->platform, name, size, out, actual)
                                     : clGetDeviceInfo(q->id, name, size, out, actual);
    if (!q->optional || error == CL_OUT_OF_HOST_MEMORY || error == CL_OUT_OF_RESOURCES)
        q->status = kiln_check_cl(error, of_platform ? "clGetPlatformInfo" : "clGetDeviceInfo");
    return error == CL_SUCCESS;
}

static cl_uint ask_uint(query *q, cl_uint name)
{
    cl_uint value = 0;
    return ask(q, name, sizeof value, &value, NULL) ? value : 0;
}

static cl_ulong ask_ulong(query *q, cl_uint name)
{
    cl_ulong value = 0;
    return ask(q, name, sizeof value, &value, NULL) ? value : 0;
}

static size_t ask_size(query *q, cl_uint name)
{
    size_t value = 0;
    return ask(q, name, sizeof value, &value, NULL) ? value : 0;
}

/* An answer of any length, followed by a zero byte. Free it. NULL, with size 0, if there is none.
 */
static void *ask_list(query *q, cl_uint name, size_t *size)
{
    size_t wanted = 0;
    *size = 0;
    if (!ask(q, name, 0, NULL, &wanted)) return NULL;
    void *list = calloc(wanted + 1, 1);
    if (!list) q->status = kiln_out_of_memory();
    if (!wanted || ask(q, name, wanted, list, NULL)) *size = wanted;
    return list;
}

static char *ask_text(query *q, cl_uint name)
{
    size_t size;
    return ask_list(q, name, &size);
}

char *kiln_cl_list_extensions(cl_device_id id)
{
    return ask_text(&(query){.id = id, .optional = true}, CL_DEVICE_EXTENSIONS);
}

static void read_identity(query *q, kiln_device *d)
{
    static const uint16_t names[] = {
        CL_PLATFORM_NAME,  CL_DEVICE_NAME,      CL_DEVICE_VENDOR,          CL_DEVICE_VERSION,
        CL_DRIVER_VERSION, CL_PLATFORM_VERSION, CL_DEVICE_OPENCL_C_VERSION};
    ask(q, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &q->platform, NULL);
    const cl_device_type type = ask_ulong(q, CL_DEVICE_TYPE);
    char *text[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        q->optional = names[i] == CL_DEVICE_OPENCL_C_VERSION; /* OpenCL 1.0 has none. */
        text[i] = ask_text(q, names[i]);
    }
    q->optional = false;
    kiln_device_strings strings = {KILN_DEVICE_OTHER, text[0], text[1], text[2],    text[3],
                                   text[4],           text[5], text[6], ANDROID_API};
    if (type & CL_DEVICE_TYPE_GPU) strings.type = KILN_DEVICE_GPU;
    if (type & CL_DEVICE_TYPE_CPU) strings.type = KILN_DEVICE_CPU;
    kiln_classify(&strings, d, &q->sets);
    for (size_t i = 0; i < COUNT_OF(names); i++) free(text[i]);
    d->id = q->id;
    q->sets.features = 0;
}

static void read_vector_widths(query *q, kiln_device *d)
{
    /* Halves go by floats: many drivers that store them well report no width for them. */
    static const uint16_t names[KILN_TYPE_END] = {
        [KILN_F32] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
        [KILN_F16] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
        [KILN_I8] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
        [KILN_U8] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
        [KILN_I16] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
        [KILN_U16] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
        [KILN_I32] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
        [KILN_U32] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
        [KILN_I64] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
        [KILN_U64] = CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
    };
    for (size_t type = 0; type < KILN_TYPE_END; type++) {
        const cl_uint lanes = names[type] ? ask_uint(q, names[type]) : 0;
        if (lanes) d->vector_widths[type] = (uint8_t)(lanes < 16 ? lanes : 16);
    }
    /* A compiler that vectorises by itself prefers scalars, however wide the hardware is. */
    const cl_uint native = ask_uint(q, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    const cl_uint preferred = d->vector_widths[KILN_F32];
    d->figures[KILN_FIGURE_VECTOR_WIDTH] = native > preferred ? native : preferred;
}

static void read_limits(query *q, kiln_device *d)
{
    const cl_uint units = ask_uint(q, CL_DEVICE_MAX_COMPUTE_UNITS);
    if (units) d->figures[KILN_FIGURE_COMPUTE_UNITS] = units;
    d->figures[KILN_FIGURE_MAX_WORKGROUP] = (int64_t)ask_size(q, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    d->figures[KILN_FIGURE_LOCAL_MEMORY] = (int64_t)ask_ulong(q, CL_DEVICE_LOCAL_MEM_SIZE);
    d->figures[KILN_FIGURE_CONSTANT_MEMORY] =
        (int64_t)ask_ulong(q, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    d->max_allocation = ask_ulong(q, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    d->global_memory = ask_ulong(q, CL_DEVICE_GLOBAL_MEM_SIZE);
    d->base_alignment = ask_uint(q, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    size_t size;
    size_t *items = ask_list(q, CL_DEVICE_MAX_WORK_ITEM_SIZES, &size);
    for (size_t i = 0; i < 3; i++) d->max_items[i] = i < size / sizeof *items ? items[i] : 1;
    free(items);
}

static void set_feature(query *q, uint64_t feature, bool present)
{
    if (present) q->sets.features |= feature;
}

static void read_language(query *q, kiln_device *d)
{
    d->api_version = d->opencl_version;
    if (!d->opencl_c_version) d->opencl_c_version = 100;
    if (d->opencl_version < 300) return;
    /* Such a device may name 1.2 as its version, and have the newer ones only in this list. */
    size_t size;
    struct {
        cl_uint version;
        char name[64];
    } *all = ask_list(q, OPENCL_C_ALL_VERSIONS, &size);
    for (size_t i = 0; i < size / sizeof *all; i++) {
        const int version =
            (int)((all[i].version >> 22) * 100 + (all[i].version >> 12 & 1023) * 10);
        if (version > d->opencl_c_version) d->opencl_c_version = version;
    }
    free(all);
}

static void read_images(query *q, kiln_device *d, const char *extensions)
{
    set_feature(q, FEATURE(IMAGES), ask_uint(q, CL_DEVICE_IMAGE_SUPPORT));
    d->max_image2d[0] = ask_size(q, CL_DEVICE_IMAGE2D_MAX_WIDTH);
    d->max_image2d[1] = ask_size(q, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    d->max_image3d[0] = ask_size(q, CL_DEVICE_IMAGE3D_MAX_WIDTH);
    d->max_image3d[1] = ask_size(q, CL_DEVICE_IMAGE3D_MAX_HEIGHT);
    d->max_image3d[2] = ask_size(q, CL_DEVICE_IMAGE3D_MAX_DEPTH);
    d->max_image_args = (int)ask_uint(q, CL_DEVICE_MAX_READ_IMAGE_ARGS);
    d->max_image_layers = d->max_image_buffer = 0;
    if (d->opencl_c_version >= 120) {
        q->sets.features |= FEATURE(IMAGE_ARRAYS) | FEATURE(IMAGE_BUFFERS);
        d->max_image_layers = ask_size(q, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
        d->max_image_buffer = ask_size(q, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
    }
    if (d->opencl_version / 100 == 2 || kiln_listed(extensions, "cl_khr_image2d_from_buffer")) {
        d->image_pitch_alignment = ask_uint(q, IMAGE_PITCH_ALIGNMENT);
        d->image_base_alignment = ask_uint(q, IMAGE_BASE_ADDRESS_ALIGNMENT);
        set_feature(q, FEATURE(IMAGE_FROM_BUFFER),
                    d->image_pitch_alignment && d->image_base_alignment);
    }
    if (d->opencl_c_version >= 200)
        set_feature(q, FEATURE(READ_WRITE_IMAGES), ask_uint(q, MAX_READ_WRITE_IMAGE_ARGS));
}

#define EXTENSIONS(X)                                                                              \
    X("cl_khr_fp16", FP16)                                                                         \
    X("cl_khr_fp64", FP64)                                                                         \
    X("cles_khr_int64", INT64)                                                                     \
    X("cl_khr_3d_image_writes", IMAGES_3D)                                                         \
    X("cl_arm_non_uniform_work_group_size", NON_UNIFORM_GROUPS)                                    \
    X("cl_khr_subgroups", SUBGROUPS)                                                               \
    X("cl_intel_subgroups", SUBGROUPS)                                                             \
    X("cl_intel_subgroups", INTEL_SUBGROUPS)                                                       \
    X("cl_khr_integer_dot_product", DOT8)                                                          \
    X("cl_arm_integer_dot_product_int8", ARM_DOT8)                                                 \
    X("cl_arm_integer_dot_product_accumulate_int8", ARM_DOT8_ACCUMULATE)                           \
    X("cl_khr_command_buffer", COMMAND_BUFFERS)
#define EXTENSION_NAME(name, feature) name "\0"
#define EXTENSION_FEATURE(name, feature) KILN_FEATURE_##feature,

static void read_features(query *q, kiln_device *d, const char *extensions)
{
    static const uint8_t features[] = {EXTENSIONS(EXTENSION_FEATURE)};
    for (unsigned i = 0; i < COUNT_OF(features); i++)
        set_feature(q, KILN_WIDE_BIT(features[i]),
                    kiln_listed(extensions, kiln_nth_name(EXTENSIONS(EXTENSION_NAME), i)));
    char *profile = ask_text(q, CL_DEVICE_PROFILE);
    const bool full = kiln_listed(profile, "FULL_PROFILE");
    free(profile);
    set_feature(q, FEATURE(INT64), full);
    if (!full && d->opencl_version < 200 &&
        !kiln_listed(extensions, "cles_khr_2d_image_array_writes"))
        q->sets.quirks |= QUIRK(NO_ARRAY_WRITES);
    set_feature(q, FEATURE(LOCAL_MEMORY), ask_uint(q, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL);
    if (ask_uint(q, CL_DEVICE_HOST_UNIFIED_MEMORY)) d->traits |= TRAIT(INTEGRATED);

    /* AMD's and PowerVR's drivers leave the halves' mode empty, or refuse the question. */
    cl_device_fp_config modes = ask_ulong(q, CL_DEVICE_SINGLE_FP_CONFIG);
    if (q->sets.features & FEATURE(FP16)) modes |= ask_ulong(q, HALF_FP_CONFIG);
    set_feature(q, FEATURE(ROUND_TO_NEAREST), modes & CL_FP_ROUND_TO_NEAREST);

    if (d->opencl_c_version < 200) return;
    set_feature(q, FEATURE(NON_UNIFORM_GROUPS),
                d->opencl_version < 300 || ask_uint(q, NON_UNIFORM_WORK_GROUP_SUPPORT));
    if (d->opencl_version >= 300)
        set_feature(q, FEATURE(SUBGROUPS), ask_uint(q, MAX_NUM_SUB_GROUPS));
}

static void read_nvidia(query *q, kiln_device *d)
{
    static const uint8_t levels[][2] = {{30, KILN_FEATURE_PTX},
                                        {61, KILN_FEATURE_SM61},
                                        {75, KILN_FEATURE_SM75},
                                        {80, KILN_FEATURE_SM80},
                                        {90, KILN_FEATURE_SM90}};
    const cl_uint major = ask_uint(q, COMPUTE_CAPABILITY_MAJOR_NV);
    const cl_uint capability = major * 10 + ask_uint(q, COMPUTE_CAPABILITY_MINOR_NV);
    d->figures[KILN_FIGURE_GENERATION] = capability;
    /* Only NVIDIA's own compiler takes inline PTX. */
    if (d->traits & TRAIT(LAYERED) || !kiln_find_words(d->platform, "nvidia", NULL)) return;
    /* Kernels use shfl.sync, which came with PTX 6.0 in this driver. A driver that runs a later
     * capability has that one's instructions. */
    if (d->driver_release[0] < 384) return;
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        set_feature(q, KILN_WIDE_BIT(levels[i][1]), capability >= levels[i][0]);
    /* Later capabilities lack wgmma, and nothing tells what local memory their compiler allows. */
    set_feature(q, FEATURE(WGMMA) | FEATURE(LARGE_LOCAL_MEMORY), capability == 90);
}

static void read_vendor_queries(query *q, kiln_device *d, const char *extensions)
{
    if (d->device_class == KILN_CLASS_NVIDIA &&
        kiln_listed(extensions, "cl_nv_device_attribute_query"))
        read_nvidia(q, d);
    if (d->device_class == KILN_CLASS_AMD &&
        kiln_listed(extensions, "cl_amd_device_attribute_query")) {
        const cl_uint wave = ask_uint(q, WAVEFRONT_WIDTH_AMD);
        if (wave) d->figures[KILN_FIGURE_WAVE_SIZE] = wave;
    }
    if (kiln_listed(extensions, "cl_intel_required_subgroup_size")) {
        size_t size;
        size_t *sizes = ask_list(q, SUB_GROUP_SIZES_INTEL, &size);
        d->subgroup_sizes = 0;
        for (size_t i = 0; i < size / sizeof *sizes; i++) d->subgroup_sizes |= (uint32_t)sizes[i];
        free(sizes);
    }
}

static void note_format(uint8_t *channels, cl_image_format format)
{
    static const uint16_t orders[] = {CL_R, CL_RG, CL_RGB, CL_RGBA};
    for (size_t type = 0; type < KILN_TYPE_END; type++)
        for (size_t i = 0; i < COUNT_OF(orders); i++)
            if (format.image_channel_order == orders[i] &&
                format.image_channel_data_type == kiln_cl_channel_types[type])
                channels[type] |= (uint8_t)KILN_BIT(i + 1);
}

static kiln_status list_formats(cl_context context, cl_mem_flags use, uint8_t *channels)
{
    enum { MOST_FORMATS = 512 }; /* More than every order in every type. */
    cl_image_format formats[MOST_FORMATS];
    cl_uint count = 0;
    KILN_TRY(kiln_check_cl(clGetSupportedImageFormats(context, use, CL_MEM_OBJECT_IMAGE2D,
                                                      MOST_FORMATS, formats, &count),
                           "clGetSupportedImageFormats"));
    for (cl_uint i = 0; i < count && i < MOST_FORMATS; i++) note_format(channels, formats[i]);
    return KILN_OK;
}

static kiln_status read_formats(cl_context context, uint64_t quirks, kiln_device *d)
{
    KILN_TRY(list_formats(context, CL_MEM_READ_WRITE, d->image_channels));
    if (quirks & QUIRK(NO_ONE_HALF_PIXELS)) d->image_channels[KILN_F16] &= (uint8_t)~KILN_BIT(1);
    return KILN_OK;
}

kiln_status kiln_cl_query(cl_device_id id, cl_context context, kiln_device *out, kiln_sets *sets)
{
    query q = {.id = id};
    read_identity(&q, out);
    read_limits(&q, out);
    char *extensions = ask_text(&q, CL_DEVICE_EXTENSIONS);
    q.optional = true;
    read_vector_widths(&q, out);
    read_language(&q, out);
    read_images(&q, out, extensions);
    read_features(&q, out, extensions);
    read_vendor_queries(&q, out, extensions);
    free(extensions);
    *sets = q.sets;
    kiln_settle_policy(out, sets);
    KILN_TRY(q.status);
    return context && sets->features & FEATURE(IMAGES) ? read_formats(context, sets->quirks, out)
                                                       : KILN_OK;
}

kiln_status kiln_cl_query_limits(kiln_link *link)
{
    const kiln_device *device = &link->device;
    kiln_kernel_limits *out = &link->limits;
    query q = {.id = device->id, .optional = true};
    out->most[KILN_LIMIT_BYTES] = ask_size(&q, CL_DEVICE_MAX_PARAMETER_SIZE);
    out->most[KILN_LIMIT_CONSTANTS] = ask_uint(&q, CL_DEVICE_MAX_CONSTANT_ARGS);
    out->most[KILN_LIMIT_READ_IMAGES] = (size_t)device->max_image_args;
    out->most[KILN_LIMIT_WRITE_IMAGES] = ask_uint(&q, CL_DEVICE_MAX_WRITE_IMAGE_ARGS);
    if (!kiln_has_feature(link, KILN_FEATURE_READ_WRITE_IMAGES)) return q.status;
    out->most[KILN_LIMIT_READ_WRITE_IMAGES] = ask_uint(&q, MAX_READ_WRITE_IMAGE_ARGS);
    KILN_TRY(q.status);
    /* A driver that refuses the question lists no format, which costs only those variants. */
    const kiln_status status =
        list_formats(link->info.context, MEM_KERNEL_READ_AND_WRITE, out->read_write_channels);
    return status == KILN_ERR_MEMORY ? status : KILN_OK;
}

static kiln_status describe(cl_device_id id, kiln_device *device, kiln_sets *sets)
{
    if (id && !kiln_untag(id) && device && sets) return kiln_cl_query(id, NULL, device, sets);
    (void)kiln_fail(KILN_ERR_ARGUMENT, "an OpenCL device and a place to describe it are needed");
    return KILN_ERR_ARGUMENT;
}

kiln_status kiln_device_describe_sets(cl_device_id id, kiln_sets *out)
{
    kiln_device device;
    return describe(id, &device, out);
}

kiln_status kiln_device_describe(cl_device_id id, kiln_device *out)
{
    kiln_sets sets;
    KILN_TRY(describe(id, out, &sets));
    if (!(sets.features & FEATURE(IMAGES))) return KILN_OK;
    /* A device that another process holds gives no context, and is described without formats. */
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    if (!context) return KILN_OK;
    const kiln_status status = read_formats(context, sets.quirks, out);
    clReleaseContext(context);
    return status;
}

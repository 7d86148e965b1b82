#include "query.h"

#include "device/knowledge.h"
#include "device/words.h"
#include "format.h"
#include "shader/device_id.h"

/* Questions of extensions that older headers leave out. */
enum {
    DEDICATED_VIDEO_MEMORY_NVX = 0x9047,
    SM_COUNT_NV = 0x933b,
    SUBGROUP_SIZE_KHR = 0x9532,
    SHADER_CORE_ACTIVE_COUNT_ARM = 0x96f1
};

#define LEADING_BYTES 32 /* Of the uniforms that come before a kernel's parameters. */

static const char *ask_text(const kiln_gl_session *s, GLenum name)
{
    const char *text = (const char *)s->call.glGetString(name);
    return text ? text : "";
}

/* Some drivers give their limits as unsigned numbers of 32 bits, with the sign spread. */
static size_t ask_size(const kiln_gl_session *s, GLenum name)
{
    const uint64_t value = (uint64_t)kiln_gl_integer(s, name);
    return value < INT32_MAX ? (size_t)value : INT32_MAX;
}

static size_t least_of(const kiln_gl_session *s, GLenum one, GLenum other)
{
    const size_t a = ask_size(s, one), b = ask_size(s, other);
    return a < b ? a : b;
}

static kiln_status read_identity(kiln_gl_session *s, kiln_device *d, kiln_sets *sets)
{
    const kiln_renderer renderer = {.backend = KILN_BACKEND_GLES,
                                    .name = ask_text(s, GL_RENDERER),
                                    .vendor = ask_text(s, GL_VENDOR),
                                    .version = ask_text(s, GL_VERSION)};
    KILN_TRY(kiln_gl_check(s, "describing the device"));
    kiln_renderer_classify(&renderer, d, sets);
    if (d->api_version >= 310) return KILN_OK;
    return kiln_fail(KILN_ERR_NO_DEVICE, "OpenGL ES 3.1 is needed, but %s has the version '%s'",
                     d->name, d->version);
}

static void read_limits(kiln_gl_session *s, kiln_device *d, kiln_kernel_limits *limits)
{
    d->figures[KILN_FIGURE_MAX_WORKGROUP] =
        kiln_gl_integer(s, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    d->figures[KILN_FIGURE_LOCAL_MEMORY] = kiln_gl_integer(s, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    for (GLuint i = 0; i < 3; i++) {
        GLint items = 0, groups = 0;
        s->call.glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, i, &items);
        s->call.glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, i, &groups);
        d->max_items[i] = (size_t)items;
        d->max_groups[i] = (uint32_t)groups;
    }
    d->max_buffers = (int)least_of(s, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS,
                                   GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS);
    d->base_alignment = ask_size(s, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT);
    /* GL names no limit to a buffer, but no shader could reach the rest of a larger one. */
    s->max_bound_size = ask_size(s, GL_MAX_SHADER_STORAGE_BLOCK_SIZE) & ~(size_t)15;
    d->max_allocation = d->max_bound_size = s->max_bound_size;
    d->figures[KILN_FIGURE_CONSTANT_MEMORY] = (int64_t)s->max_bound_size;

    limits->most[KILN_LIMIT_BYTES] =
        4 * ask_size(s, GL_MAX_COMPUTE_UNIFORM_COMPONENTS) - LEADING_BYTES;
    limits->most[KILN_LIMIT_READ_IMAGES] = ask_size(s, GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS);
    limits->most[KILN_LIMIT_WRITE_IMAGES] =
        least_of(s, GL_MAX_COMPUTE_IMAGE_UNIFORMS, GL_MAX_IMAGE_UNITS);
    d->max_image_args = (int)limits->most[KILN_LIMIT_READ_IMAGES];
}

static void read_images(kiln_gl_session *s, kiln_device *d, kiln_sets *sets, const char *extensions)
{
    sets->features = FEATURE(INT64) | FEATURE(IMAGES) | FEATURE(IMAGE_ARRAYS) | FEATURE(IMAGES_3D);
    d->max_image2d[0] = d->max_image2d[1] = ask_size(s, GL_MAX_TEXTURE_SIZE);
    d->max_image3d[0] = d->max_image3d[1] = d->max_image3d[2] = ask_size(s, GL_MAX_3D_TEXTURE_SIZE);
    d->max_image_layers = ask_size(s, GL_MAX_ARRAY_TEXTURE_LAYERS);
    d->max_image_buffer = 0;
    if (kiln_listed(extensions, "GL_EXT_texture_buffer") && s->call.glTexBufferEXT) {
        sets->features |= FEATURE(IMAGE_BUFFERS);
        d->max_image_buffer = ask_size(s, GL_MAX_TEXTURE_BUFFER_SIZE_EXT);
    }
    s->has_norm16 = kiln_listed(extensions, "GL_EXT_texture_norm16");
    s->has_more_formats = kiln_listed(extensions, "GL_NV_image_formats");
    for (unsigned type = KILN_F32; type < KILN_TYPE_END; type++)
        for (unsigned channels = 1; channels <= 4; channels *= 2)
            if (kiln_gl_format_is_writable(s, kiln_pixel_format(type, channels, false)))
                d->image_channels[type] |= (uint8_t)KILN_BIT(channels);
}

static void read_abilities(kiln_gl_session *s, const char *extensions)
{
    s->has_buffer_storage =
        kiln_listed(extensions, "GL_EXT_buffer_storage") && s->call.glBufferStorageEXT;
    GLint bits = 0;
    if (kiln_listed(extensions, "GL_EXT_disjoint_timer_query") && s->call.glGetQueryivEXT)
        s->call.glGetQueryivEXT(GL_TIMESTAMP_EXT, GL_QUERY_COUNTER_BITS_EXT, &bits);
    s->has_timestamps = bits > 0;
}

static bool has_explicit_fp16(const char *extensions)
{
    return kiln_listed(extensions, "GL_EXT_shader_explicit_arithmetic_types") ||
           kiln_listed(extensions, "GL_EXT_shader_explicit_arithmetic_types_float16") ||
           kiln_listed(extensions, "GL_NV_gpu_shader5") ||
           kiln_listed(extensions, "GL_AMD_gpu_shader_half_float");
}

/* NVIDIA's driver may answer what its ES contexts do not list, so these errors are dropped. */
static void read_vendor_queries(const kiln_gl_session *s, kiln_device *d, const char *extensions)
{
    int64_t units = 0;
    if (d->device_class == KILN_CLASS_NVIDIA && !(d->traits & TRAIT(LAYERED))) {
        units = kiln_gl_integer(s, SM_COUNT_NV);
        d->global_memory = (uint64_t)kiln_gl_integer(s, DEDICATED_VIDEO_MEMORY_NVX) << 10;
    }
    if (kiln_listed(extensions, "GL_ARM_shader_core_properties"))
        units = kiln_gl_integer(s, SHADER_CORE_ACTIVE_COUNT_ARM);
    if (units > 0) d->figures[KILN_FIGURE_COMPUTE_UNITS] = units;
    const int64_t wave = kiln_listed(extensions, "GL_KHR_shader_subgroup")
                             ? kiln_gl_integer(s, SUBGROUP_SIZE_KHR)
                             : 0;
    if (wave > 0) d->figures[KILN_FIGURE_WAVE_SIZE] = d->subgroup_sizes = (uint32_t)wave;
    (void)kiln_gl_take_error(s);
}

kiln_status kiln_gl_query(kiln_gl_session *s, uint32_t number, kiln_device *device, kiln_sets *sets,
                          kiln_kernel_limits *limits)
{
    KILN_TRY(read_identity(s, device, sets));
    const char *extensions = ask_text(s, GL_EXTENSIONS);
    read_limits(s, device, limits);
    read_images(s, device, sets, extensions);
    read_abilities(s, extensions);
    KILN_TRY(kiln_gl_check(s, "describing the device"));
    read_vendor_queries(s, device, extensions);
    if (has_explicit_fp16(extensions)) device->traits |= TRAIT(EXPLICIT_FP16);
    /* Mali keeps shared variables in global memory. */
    if (device->type == KILN_DEVICE_GPU && device->device_class != KILN_CLASS_MALI)
        sets->features |= FEATURE(LOCAL_MEMORY);
    return kiln_settle_device(s->driver, number, extensions, device, sets);
}

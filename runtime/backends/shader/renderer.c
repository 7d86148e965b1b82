/* Describes a device from what GLES or Vulkan calls it. The models and their figures are those of
 * OpenCL's tables. The quirks there are of OpenCL's drivers, so none of them is taken. */
#include "device/knowledge.h"
#include "device/words.h"

#include <stdio.h>

/* Layers that put the name of the device below them in brackets, after their own. */
static const char wrappers[] =
    "angle|zink|vulkan|virgl|virtio gpu venus|d3d12|microsoft direct3d12|android emulator";

static const struct vendor {
    uint32_t id;
    char name[12];
} vendors[] = {
    {0x1002, "AMD"}, {0x1010, "Imagination"}, {0x106b, "Apple"}, {0x10de, "NVIDIA"},
    {0x13b5, "Arm"}, {0x5143, "Qualcomm"},    {0x8086, "Intel"}, {0x4d4f4351, "Qualcomm"},
};

/* The first comma or closing bracket that is not within brackets of the text's own, or its end. */
static const char *end_of_field(const char *text)
{
    for (int depth = 0; *text && (depth || !strchr(",)", *text)); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
}

/* What follows those words, if the text starts with them. Else NULL. */
static const char *after(const char *text, const char *pattern)
{
    kiln_match match;
    for (; pattern; pattern = strchr(pattern + 1, '|')) {
        pattern += *pattern == '|';
        if (kiln_find_words(text, pattern, &match) && match.start == text) return match.end;
    }
    return NULL;
}

/* Finds the chip's own name in a renderer's. Returns whether a layer had wrapped it. */
static bool unwrap(const char *renderer, char *out, size_t size)
{
    const char *name = renderer + strspn(renderer, " "), *rest;
    bool wrapped = false;
    while ((rest = after(name, "angle metal renderer|mesa dri")) || after(name, wrappers)) {
        if (!rest) {
            rest = strchr(name, '(');
            if (!rest) break;
            /* ANGLE's fields are the vendor, the renderer and the version. */
            const char *comma = end_of_field(++rest);
            if (*comma == ',' && after(name, "angle")) rest = comma + 1;
            wrapped = true;
        }
        name = rest + strspn(rest, ": ");
    }
    const size_t length = wrapped ? (size_t)(end_of_field(name) - name) : strlen(name);
    (void)snprintf(out, size, "%.*s", (int)(length < size ? length : size), name);
    /* As in "/PCIe/SSE2" and "Direct3D11 vs_5_0 ps_5_0". */
    kiln_match match;
    if (kiln_find_words(out, "direct3d#", &match)) out[match.start - out] = 0;
    out[strcspn(out, "/")] = 0;
    return wrapped;
}

static const char *vendor_of(const kiln_renderer *renderer, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (vendors[i].id == renderer->vendor_id) return vendors[i].name;
    /* Nouveau gives a chip only its code name. */
    return after(name, "nv#|nvc#|nvd#|nve#|nvf#") ? "NVIDIA" : renderer->vendor;
}

/* Up to the 730, the first three bytes of an Adreno's id are the digits of its model. */
static bool name_adreno(uint32_t id, char *out, size_t size)
{
    const unsigned core = id >> 24, major = id >> 16 & 0xff, minor = id >> 8 & 0xff;
    if (core < 3 || core > 7 || major > 9 || minor > 9) return false;
    (void)snprintf(out, size, "Adreno %u%u%u", core, major, minor);
    return true;
}

/* The least that GLES 3.1 and Vulkan 1.1 both promise. */
static void assume_limits(kiln_device *d)
{
    d->figures[KILN_FIGURE_MAX_WORKGROUP] = 128;
    d->figures[KILN_FIGURE_LOCAL_MEMORY] = 16384;
    d->max_buffers = 4;
    d->max_groups[0] = d->max_groups[1] = d->max_groups[2] = 65535;
    d->max_bound_size = 128 << 20;
}

static void drop_opencl(kiln_device *d, bool wrapped)
{
    if (d->type == KILN_DEVICE_CPU) {
        d->device_class = KILN_CLASS_GENERIC;
        d->class_reason = "it runs shaders on a CPU";
    }
    d->opencl_version = d->flush_period = 0;
    d->traits &= ~(TRAIT(POINTERS) | TRAIT(LAYERED));
    if (wrapped) d->traits |= TRAIT(LAYERED);
}

void kiln_renderer_classify(const kiln_renderer *renderer, kiln_device *out, kiln_sets *sets)
{
    char name[sizeof out->name];
    const bool wrapped = unwrap(renderer->name ? renderer->name : "", name, sizeof name);
    const bool software =
        kiln_find_words(name, "softpipe", NULL); /* OpenCL's tables have the rest. */
    const kiln_device_strings strings = {
        .type = software ? KILN_DEVICE_CPU : renderer->type,
        .platform = renderer->backend == KILN_BACKEND_GLES ? "OpenGL ES" : "Vulkan",
        .name = name,
        .vendor = vendor_of(renderer, name),
        .version = renderer->version,
        .driver = renderer->driver};
    kiln_device_classify(&strings, out);
    if (out->device_class == KILN_CLASS_ADRENO && !*out->model &&
        name_adreno(renderer->device_id, name, sizeof name))
        kiln_device_classify(&strings, out);

    out->backend = renderer->backend;
    kiln_copy_trimmed(out->name, sizeof out->name, renderer->name);
    kiln_match version = {0};
    kiln_find_words(out->version, "opengl es #.#|vulkan #.#", &version);
    out->api_version = version.numbers[0] % 100 * 100 + version.numbers[1] % 10 * 10;
    drop_opencl(out, wrapped);
    assume_limits(out);
    *sets = (kiln_sets){.features = FEATURE(INT64) | FEATURE(IMAGES) | FEATURE(IMAGE_ARRAYS) |
                                    FEATURE(IMAGES_3D)};
    kiln_settle_policy(out, sets);
}

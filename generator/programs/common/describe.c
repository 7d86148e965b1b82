#include "programs/common/describe.h"

#include <inttypes.h>
#include <stdarg.h>

#define NAME_AT(constant, name) [constant] = (name),

static const char *const type_names[] = {KILN_DEVICE_TYPES(NAME_AT)};
const name_set names_device_types = {
    .what = "device type", .names = type_names, .count = KILN_DEVICE_TYPE_END};
static const char *const trait_names[] = {KILN_TRAITS(NAME_AT)};
static const name_set names_traits = {
    .what = "trait", .names = trait_names, .count = KILN_TRAIT_END};

static void start_line(FILE *out, const char *name)
{
    fprintf(out, "  %s:", name);
}

__attribute__((format(printf, 3, 4))) static void line(FILE *out, const char *name,
                                                       const char *format, ...)
{
    start_line(out, name);
    fputc(' ', out);
    va_list values;
    va_start(values, format);
    vfprintf(out, format, values);
    va_end(values);
    fputc('\n', out);
}

static void text_line(FILE *out, const char *name, const char *text)
{
    line(out, name, "%s", *text ? text : "-");
}

/* Zero is what is not known. */
static void number_line(FILE *out, const char *name, int64_t value, const char *unit)
{
    if (value)
        line(out, name, "%" PRId64 "%s", value, unit);
    else
        text_line(out, name, "");
}

static void version_line(FILE *out, const char *name, int version)
{
    if (version)
        line(out, name, "%d.%d", version / 100, version / 10 % 10);
    else
        text_line(out, name, "");
}

static void set_line(FILE *out, const char *name, uint64_t set, const name_set *names)
{
    start_line(out, name);
    for (int i = 0; i < names->count; i++)
        if (set & KILN_WIDE_BIT(i)) fprintf(out, " %s", names->names[i]);
    fputs(set ? "\n" : " -\n", out);
}

static void describe_strings(FILE *out, const kiln_device *d)
{
    text_line(out, "platform", d->platform);
    text_line(out, "platform version", d->platform_version);
    text_line(out, "vendor", d->vendor);
    text_line(out, "version", d->version);
    text_line(out, "driver", d->driver);
}

static void describe_choices(FILE *out, const kiln_device *d)
{
    text_line(out, "type", names_device_types.names[d->type]);
    line(out, "class", "%s, because %s", names_classes.names[d->device_class], d->class_reason);
    text_line(out, "family", d->family);
    text_line(out, "model", d->model);
    number_line(out, "generation", d->figures[KILN_FIGURE_GENERATION], "");
    line(out, "storage", "%s, because %s", names_storages.names[d->storage], d->storage_reason);
    text_line(out, "precision", names_precisions.names[d->precision]);
    set_line(out, "quirks", d->sets.quirks, &names_quirks);
    set_line(out, "traits", d->traits, &names_traits);
    if (d->backend == KILN_BACKEND_OPENCL) {
        number_line(out, "flush period", d->flush_period, " dispatches");
        version_line(out, "OpenCL", d->opencl_version);
        version_line(out, "OpenCL C", d->opencl_c_version);
    } else {
        version_line(out, d->backend == KILN_BACKEND_GLES ? "OpenGL ES" : "Vulkan", d->api_version);
    }
    const int *release = d->driver_release;
    if (release[0] || release[1])
        line(out, "driver release", "%d.%d.%d", release[0], release[1], release[2]);
}

static void describe_waves(FILE *out, const kiln_device *d)
{
    enum { SAMPLE_REGISTER_BYTES = 128 };
    number_line(out, "compute units", d->figures[KILN_FIGURE_COMPUTE_UNITS], "");
    number_line(out, "wave size", d->figures[KILN_FIGURE_WAVE_SIZE], "");
    if (d->half_wave_size) {
        number_line(out, "half wave size", d->half_wave_size, "");
        number_line(out, "registers", d->register_bytes, " bytes per compute unit");
        number_line(out, "max waves", d->max_waves, "");
        line(out, "waves", "%d full or %d half, at %d bytes of registers per work-item",
             kiln_device_waves(d, SAMPLE_REGISTER_BYTES, false),
             kiln_device_waves(d, SAMPLE_REGISTER_BYTES, true), SAMPLE_REGISTER_BYTES);
    }
    start_line(out, "subgroup sizes");
    for (uint32_t size = 1; size; size <<= 1)
        if (d->subgroup_sizes & size) fprintf(out, " %" PRIu32, size);
    fputs(d->subgroup_sizes ? "\n" : " -\n", out);
}

static void describe_limits(FILE *out, const kiln_device *d)
{
    set_line(out, "features", d->sets.features, &names_features);
    set_line(out, "storages", d->storages, &names_storages);
    line(out, "work-group", "%" PRId64 " items within %zux%zux%zu, %d by default",
         d->figures[KILN_FIGURE_MAX_WORKGROUP], d->max_items[0], d->max_items[1], d->max_items[2],
         d->workgroup_items);
    line(out, "allocation", "%" PRIu64 " bytes", d->max_allocation);
    line(out, "2D image", "%zux%zu", d->max_image2d[0], d->max_image2d[1]);
    line(out, "3D image", "%zux%zux%zu", d->max_image3d[0], d->max_image3d[1], d->max_image3d[2]);
    line(out, "image layers", "%zu", d->max_image_layers);
    line(out, "image buffer", "%zu pixels", d->max_image_buffer);
    number_line(out, "image arguments", d->max_image_args, "");
    if (d->backend == KILN_BACKEND_OPENCL) return;
    number_line(out, "storage buffers", d->max_buffers, "");
    number_line(out, "bound buffer", (int64_t)d->max_bound_size, " bytes");
    line(out, "work-groups", "%" PRIu32 "x%" PRIu32 "x%" PRIu32 " in one dispatch",
         d->max_groups[0], d->max_groups[1], d->max_groups[2]);
}

static void describe_answers(FILE *out, const kiln_device *d)
{
    number_line(out, "global memory", (int64_t)d->global_memory, " bytes");
    number_line(out, "local memory", d->figures[KILN_FIGURE_LOCAL_MEMORY], " bytes");
    if (d->backend == KILN_BACKEND_OPENCL) {
        number_line(out, "constant memory", d->figures[KILN_FIGURE_CONSTANT_MEMORY], " bytes");
        number_line(out, "sub-buffer alignment", (int64_t)d->base_alignment, " bytes");
        number_line(out, "image pitch alignment", (int64_t)d->image_pitch_alignment, " pixels");
        number_line(out, "image base alignment", (int64_t)d->image_base_alignment, " pixels");
    }
    number_line(out, "vector width", d->figures[KILN_FIGURE_VECTOR_WIDTH], " floats");
    start_line(out, "preferred widths");
    for (int type = KILN_F32; type < KILN_TYPE_END; type++)
        fprintf(out, " %s=%d", names_types.names[type], d->vector_widths[type]);
    fputc('\n', out);
    start_line(out, "image channels");
    for (int type = KILN_F32; type < KILN_TYPE_END; type++) {
        fprintf(out, " %s=%s", names_types.names[type], d->image_channels[type] ? "" : "-");
        for (int n = 1, shown = 0; n <= 4; n++)
            if (d->image_channels[type] & KILN_BIT(n)) fprintf(out, "%s%d", shown++ ? "," : "", n);
    }
    fputc('\n', out);
}

void describe_device(FILE *out, const kiln_device *device, const char *extensions)
{
    const bool queried = extensions != NULL;
    text_line(out, "back end", names_backends.names[device->backend]);
    if (queried) describe_strings(out, device);
    describe_choices(out, device);
    describe_waves(out, device);
    if (!queried) fputs("assumed, with no driver to ask:\n", out);
    describe_limits(out, device);
    if (queried) describe_answers(out, device);
    if (queried) text_line(out, "extensions", extensions);
}

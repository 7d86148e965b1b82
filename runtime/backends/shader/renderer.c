/* Describes a device from what GLES or Vulkan calls it. */
#include "device/knowledge.h"

void kiln_renderer_classify(const kiln_renderer *renderer, kiln_device *out, kiln_sets *sets)
{
    const kiln_device_strings strings = {
        .type = renderer->type,
        .platform = renderer->backend == KILN_BACKEND_GLES ? "OpenGL ES" : "Vulkan",
        .name = renderer->name,
        .vendor = renderer->vendor,
        .version = renderer->version,
        .driver = renderer->driver};
    kiln_device_classify(&strings, out);
    out->backend = renderer->backend;
    out->flush_period = 0;
    if (out->device_class == KILN_CLASS_CPU) out->device_class = KILN_CLASS_GENERIC;
    *sets = (kiln_sets){.features = FEATURE(INT64)};
    kiln_settle_policy(out, sets);
}

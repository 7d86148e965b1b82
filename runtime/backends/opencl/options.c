/* What OpenCL's compilers are told, by vendor. */
#include "device/knowledge.h"
#include "entries.h"

#include <stdio.h>

static const char *language_option(const kiln_device *d, uint64_t needs)
{
    const uint64_t newer = FEATURE(SUBGROUPS) | FEATURE(INTEL_SUBGROUPS) | FEATURE(DOT8) |
                           FEATURE(READ_WRITE_IMAGES) | FEATURE(NON_UNIFORM_GROUPS);
    if (needs & newer && d->opencl_c_version >= 200)
        return d->opencl_c_version >= 300 ? "-cl-std=CL3.0 " : "-cl-std=CL2.0 ";
    /* Before 2.0, only Arm's extension gives them. */
    return needs & FEATURE(NON_UNIFORM_GROUPS) ? "-cl-arm-non-uniform-work-group-size " : "";
}

/* Options that leave results as they are. */
static const char *vendor_option(const kiln_device *d, uint64_t needs)
{
    const int64_t generation = d->figures[KILN_FIGURE_GENERATION];
    /* Mesa inlines every call itself, but keeps in memory a struct that clang has inlined. */
    if (d->traits & TRAIT(LAYERED))
        return kiln_device_says(d, "rusticl") ? "-Dalways_inline= " : "";
    if (d->device_class == KILN_CLASS_ADRENO && needs & FEATURE(FP16) && generation >= 3)
        return generation <= 4 ? "-qcom-accelerate-16-bit " : "-qcom-accelerate-16-bit=true ";
    if (d->device_class == KILN_CLASS_POWERVR && d->opencl_c_version >= 200 &&
        !(needs & FEATURE(NON_UNIFORM_GROUPS)))
        return "-cl-uniform-work-group-size ";
    return "";
}

static const char *fast_math_option(const kiln_device *d, uint64_t needs)
{
    if (kiln_device_says(d, "clvk")) return "-cl-native-math ";
    const bool relaxed = d->device_class == KILN_CLASS_MALI ||
                         (d->device_class == KILN_CLASS_POWERVR && needs & FEATURE(FP16));
    return relaxed ? "-cl-fast-relaxed-math " : "-cl-mad-enable ";
}

void kiln_cl_options(const kiln_link *link, uint64_t needs, char out[KILN_OPTIONS_SIZE])
{
    const kiln_device *d = &link->device;
    /* Some drivers print warnings on the program's standard error. */
    (void)snprintf(out, KILN_OPTIONS_SIZE, "%s%s%s-w ", language_option(d, needs),
                   vendor_option(d, needs), link->fast_math ? fast_math_option(d, needs) : "");
}

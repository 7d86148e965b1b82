#include "programs/kiln/classify.h"

#include "programs/common/describe.h"
#include "programs/common/options.h"

#include <stdlib.h>

static const char *or_dash(const char *text)
{
    return *text ? text : "-";
}

/* Accepts NULL, which leaves zero. */
static bool read_id(const char *text, const char *name, uint32_t *out)
{
    if (!text) return true;
    char *end = NULL;
    const unsigned long long id = strtoull(text, &end, 0);
    *out = (uint32_t)id;
    return (end != text && !*end && id <= UINT32_MAX) ||
           REPORT_FAILURE("%s takes a number such as 0x10de, not '%s'", name, text);
}

static void print_class(const kiln_device_strings *s, kiln_renderer renderer, bool verbose)
{
    kiln_device device;
    if (renderer.backend == KILN_BACKEND_OPENCL) {
        kiln_device_classify(s, &device);
    } else {
        renderer.type = s->type;
        renderer.name = s->name;
        renderer.vendor = s->vendor;
        renderer.version = s->version;
        renderer.driver = s->driver;
        kiln_renderer_classify(&renderer, &device, &(kiln_sets){0});
    }
    printf("%s %s %s\n", names_classes.names[device.device_class], or_dash(device.family),
           or_dash(device.model));
    if (verbose) describe_device(stdout, &device, NULL);
}

int classify_main(int argc, char **argv)
{
    kiln_device_strings s = {0};
    int type = KILN_DEVICE_GPU, backend = KILN_BACKEND_OPENCL;
    const char *vendor_id = NULL, *device_id = NULL;
    bool verbose = false;
    const option options[] = {
        {"--backend", "NAME", "The API that gave them; the default is opencl", .choice = &backend,
         .among = &names_backends},
        {"--platform", "TEXT", "The driver's CL_PLATFORM_NAME", .text = &s.platform},
        {"--name", "TEXT", "Its CL_DEVICE_NAME, GL_RENDERER or deviceName", .text = &s.name},
        {"--vendor", "TEXT", "Its CL_DEVICE_VENDOR or GL_VENDOR", .text = &s.vendor},
        {"--version", "TEXT", "Its CL_DEVICE_VERSION or GL_VERSION", .text = &s.version},
        {"--driver", "TEXT", "Its CL_DRIVER_VERSION or driverInfo", .text = &s.driver},
        {"--platform-version", "TEXT", "Its CL_PLATFORM_VERSION", .text = &s.platform_version},
        {"--c-version", "TEXT", "Its CL_DEVICE_OPENCL_C_VERSION", .text = &s.c_version},
        {"--vendor-id", "N", "Vulkan's vendorID", .text = &vendor_id},
        {"--device-id", "N", "Vulkan's deviceID", .text = &device_id},
        {"--type", "TYPE", "The kind of device; the default is gpu", .choice = &type,
         .among = &names_device_types},
        {"--verbose", NULL, "Also print its figures and quirks", .flag = &verbose},
        {0},
    };
    const command classify = {
        .name = "kiln classify",
        .usage = "[OPTION]...",
        .summary = "Prints CLASS FAMILY MODEL for a device with these strings, and - for what "
                   "they\ndo not tell.",
        .options = options,
    };
    const int status = options_parse(&classify, argc, argv);
    options_free(&classify);
    if (status != OPTIONS_PARSED) return status;

    s.type = (kiln_device_type)type;
    kiln_renderer renderer = {.backend = (kiln_backend)backend};
    if (!read_id(vendor_id, "--vendor-id", &renderer.vendor_id) ||
        !read_id(device_id, "--device-id", &renderer.device_id))
        return options_misused(&classify);
    print_class(&s, renderer, verbose);
    return EXIT_SUCCESS;
}

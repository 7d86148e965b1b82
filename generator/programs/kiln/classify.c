#include "programs/kiln/classify.h"

#include "programs/common/describe.h"
#include "programs/common/options.h"

#include <stdlib.h>

static const char *or_dash(const char *text)
{
    return *text ? text : "-";
}

int classify_main(int argc, char **argv)
{
    kiln_device_strings s = {0};
    int type = KILN_DEVICE_GPU;
    bool verbose = false;
    const option options[] = {
        {"--platform", "TEXT", "The driver's CL_PLATFORM_NAME", .text = &s.platform},
        {"--name", "TEXT", "Its CL_DEVICE_NAME", .text = &s.name},
        {"--vendor", "TEXT", "Its CL_DEVICE_VENDOR", .text = &s.vendor},
        {"--version", "TEXT", "Its CL_DEVICE_VERSION", .text = &s.version},
        {"--driver", "TEXT", "Its CL_DRIVER_VERSION", .text = &s.driver},
        {"--platform-version", "TEXT", "Its CL_PLATFORM_VERSION", .text = &s.platform_version},
        {"--c-version", "TEXT", "Its CL_DEVICE_OPENCL_C_VERSION", .text = &s.c_version},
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
    kiln_device device;
    kiln_sets sets;
    kiln_device_classify(&s, &device);
    kiln_device_classify_sets(&s, &sets);
    printf("%s %s %s\n", names_classes.names[device.device_class], or_dash(device.family),
           or_dash(device.model));
    if (verbose) describe_device(stdout, &device, sets, false);
    return EXIT_SUCCESS;
}

#include "programs/kiln-run/devices.h"

#include "programs/common/describe.h"

#include <stdlib.h>
#include <string.h>

#define NAME_OF(constant, name) name,

enum { CHOICE_ANY = KILN_BACKEND_END };

static const char *const choices[] = {KILN_BACKENDS(NAME_OF) "any"};
const name_set backend_choices = {.what = "back end", .names = choices, .count = CHOICE_ANY + 1};

/* `kiln-run devices` numbers a device as in "vulkan 0". */
static bool split_device(job_request *request)
{
    const char *given = request->device;
    for (int backend = 0; given && backend < KILN_BACKEND_END; backend++) {
        const size_t length = strlen(choices[backend]);
        if (strncmp(given, choices[backend], length) != 0 || given[length] != ' ') continue;
        const int asked = request->only.backend;
        if (asked != backend && asked != BACKEND_UNSET && asked != CHOICE_ANY)
            return REPORT_FAILURE("--device '%s' does not go with --backend %s", given,
                                  choices[asked]);
        request->only.backend = backend;
        request->device = given + length + 1;
    }
    return true;
}

bool settle_backend(job_request *request, bool tell)
{
    if (!split_device(request)) return false;
    if (request->only.backend == BACKEND_UNSET) request->only.backend = KILN_BACKEND_OPENCL;
    if (request->only.backend != CHOICE_ANY) return true;
    kiln_context_desc desc = job_context_desc(request);
    desc.backend = KILN_BACKEND_ANY;
    desc.profiling = false;
    kiln_context *context;
    if (!succeeded(kiln_context_create(&desc, &context))) return false;
    const kiln_device *device = kiln_context_get_info(context)->device;
    request->only.backend = (int)device->backend;
    if (tell) report_as("note", "took %s, on %s", choices[device->backend], device->name);
    kiln_context_destroy(context);
    return true;
}

static bool print_device(const kiln_device *device, size_t number)
{
    const size_t size = kiln_device_extensions(device, NULL, 0) + 1;
    char *extensions = malloc(size);
    if (!extensions) return REPORT_FAILURE("out of memory");
    (void)kiln_device_extensions(device, extensions, size);
    if (device->backend != KILN_BACKEND_OPENCL) printf("%s ", choices[device->backend]);
    printf("%zu: %s\n", number, device->name);
    describe_device(stdout, device, extensions);
    free(extensions);
    return true;
}

/* Each back end numbers its own devices. */
static bool list_devices(kiln_backend backend)
{
    size_t capacity = 0, count = 0, numbers[KILN_BACKEND_END] = {0};
    if (!succeeded(kiln_backend_devices(backend, NULL, 0, &capacity))) return false;
    kiln_device *devices = calloc(capacity + 1, sizeof *devices);
    if (!devices) return REPORT_FAILURE("out of memory");
    bool ok = succeeded(kiln_backend_devices(backend, devices, capacity, &count));
    for (size_t i = 0; ok && i < count && i < capacity; i++) {
        if (i) putchar('\n');
        ok = print_device(&devices[i], numbers[devices[i].backend]++);
    }
    free(devices);
    (void)fflush(stdout);
    for (int absent = 0; ok && backend == KILN_BACKEND_ANY && absent < KILN_BACKEND_END; absent++)
        if (!numbers[absent] && kiln_backend_devices((kiln_backend)absent, NULL, 0, &count))
            report_as("note", "%s: %s", choices[absent], kiln_error_message());
    return ok;
}

int devices_main(int argc, char **argv)
{
    int backend = CHOICE_ANY;
    const option options[] = {
        {"--backend", "NAME", "Only the devices of this API", .choice = &backend,
         .among = &backend_choices},
        {0},
    };
    const command devices = {
        "kiln-run devices",
        "[OPTION]...",
        "Describes each device, with the class and storage that Kiln picks for it.",
        .options = options,
    };
    const int status = options_parse(&devices, argc, argv);
    if (status != OPTIONS_PARSED) return status;
    return list_devices(backend == CHOICE_ANY ? KILN_BACKEND_ANY : (kiln_backend)backend)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

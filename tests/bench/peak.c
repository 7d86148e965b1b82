#include "peak.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static bool on_host; /* The device's memory is a part of the process's. */
static double host_start;
static _Atomic int64_t device_now;
static int64_t device_start, device_peak;

static void CL_CALLBACK forget(cl_mem mem, void *size)
{
    (void)mem;
    device_now -= (intptr_t)size;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,performance-no-int-to-ptr): the linker's names. */
cl_mem __real_clCreateBuffer(cl_context, cl_mem_flags, size_t, void *, cl_int *);
cl_mem __wrap_clCreateBuffer(cl_context, cl_mem_flags, size_t, void *, cl_int *);

cl_mem __wrap_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                             cl_int *error)
{
    cl_mem mem = __real_clCreateBuffer(context, flags, size, host, error);
    if (!mem) return NULL;
    const int64_t now = device_now += (int64_t)size;
    if (now > device_peak) device_peak = now;
    (void)clSetMemObjectDestructorCallback(mem, forget, (void *)size);
    return mem;
}
/* NOLINTEND(bugprone-reserved-identifier,performance-no-int-to-ptr) */

static double host_peak(void)
{
    char line[128];
    double kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", 6)) kibibytes = strtod(line + 6, NULL);
    if (status) (void)fclose(status);
    return kibibytes * 1024;
}

bool peak_start(const kiln_device *device)
{
    on_host = device->type == KILN_DEVICE_CPU;
    device_peak = device_start = device_now;
    (void)malloc_trim(0);
    FILE *reset = fopen("/proc/self/clear_refs", "w");
    const bool written = reset && fputs("5", reset) >= 0;
    const bool done = reset && fclose(reset) == 0 && written;
    host_start = host_peak();
    return done && host_start > 0 && (on_host || device->backend == KILN_BACKEND_OPENCL);
}

double peak_bytes(void)
{
    return host_peak() - host_start + (on_host ? 0 : (double)(device_peak - device_start));
}

/* An OpenCL driver for tests. It poses as any device, holds callers to the rules and to that
 * device's limits, records what they do, and fails on request. Memory keeps its contents, but
 * kernels do not run. Every function is safe from several threads. */
#ifndef FAKE_DRIVER_H
#define FAKE_DRIVER_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <stdbool.h>

/* What is left at zero is that of a plain OpenCL 1.2 GPU, as given in brackets. */
typedef struct fake_device {
    const char *platform; /* Devices that name the same one share it. */
    const char *name, *vendor, *version, *driver, *platform_version, *c_version, *extensions;
    cl_device_type type;
    cl_uint compute_units;   /* [4] */
    size_t max_workgroup;    /* [256] */
    size_t max_items[3];     /* [max_workgroup] */
    size_t kernel_workgroup; /* Each kernel's own limit. [max_workgroup] */
    cl_ulong local_memory, constant_memory, max_allocation; /* [32 KiB, 64 KiB, 1 GiB] */
    size_t max_image2d, max_image3d, max_image_layers;      /* [8192, 2048, 2048] */
    size_t max_image_buffer;                                /* [1 << 24] */
    cl_uint image_alignment;                                /* For 2D images over buffers. */
    cl_uint compute_capability;                             /* NVIDIA's, as 10 * major + minor. */
    size_t max_parameter_bytes;                             /* [1024] */
    cl_uint max_constants, max_read_images;                 /* [8, 128] */
    cl_uint max_write_images, max_read_write_images;        /* [8, 64] */
    const char *refuses[2]; /* Its compiler fails on a source with the first, and any second. */
    bool compiles_c3;       /* Whatever `c_version` says. */
    bool subgroups, non_uniform_groups; /* As OpenCL 3.0 reports them. */
    bool discrete, embedded, no_images, only_rgba, no_read_write_formats, rounds_to_zero,
        refuses_half_config;
} fake_device;

/* Real devices' strings, with plausible limits. */
extern const fake_device fake_adreno330, fake_adreno540, fake_adreno630, fake_adreno750,
    fake_mali_t628, fake_mali_g76, fake_mali_g710, fake_powervr_ge8320, fake_powervr_bxe,
    fake_apple_m1, fake_intel_uhd, fake_amd_gfx1100, fake_nvidia_h100, fake_nvidia_on_pocl,
    fake_adreno_on_clvk, fake_pocl_cpu, fake_unknown_gpu;

/* Poses as these devices, and forgets all calls, faults and planned failures. With none, there is
 * no platform either. Until the first call it poses as fake_unknown_gpu. */
#define FAKE_MAX_DEVICES 8
void fake_pose(const fake_device *devices, size_t count);

/* Contexts, queues, memory, programs, kernels and events that are not yet released. */
size_t fake_live_objects(void);
/* The first way in which a caller broke OpenCL's rules, or NULL. */
const char *fake_fault(void);

/* In what follows, `function` is a name such as "clFlush", or NULL for any. */

/* Makes the call of that function that follows the next `skip` fail with `error`, once. Releasing
 * and retaining never fail, and are neither counted nor recorded. */
void fake_fail(const char *function, size_t skip, cl_int error);
/* Whether that call has come. */
bool fake_failed(void);

/* Calls since fake_pose or fake_forget. */
size_t fake_count(const char *function);
void fake_forget(void);

typedef struct fake_memory {
    cl_mem handle; /* Perhaps released by now. */
    cl_mem_object_type type;
    size_t size, width, height, depth; /* `depth` counts layers too. */
    cl_image_format format;
    bool sub_buffer; /* Or an image over one. */
} fake_memory;

typedef struct fake_arg {
    cl_uint index;
    size_t size;
    unsigned char bytes[16];
    fake_memory memory; /* If it is memory. */
} fake_arg;

typedef struct fake_call {
    const char *function;
    const char *source, *options; /* Of the program, for a build or a dispatch. */
    bool from_binary;
    fake_memory memory;   /* That it made. */
    fake_arg arg;         /* That it set. */
    const fake_arg *args; /* Of a dispatch, */
    cl_uint arg_count;
    size_t global[3], local[3]; /* and its range. */
} fake_call;

/* One of those calls, counted from 0, or NULL. Valid until they are forgotten. */
const fake_call *fake_get(const char *function, size_t index);
/* With recording off, calls are only counted, so the driver's memory does not grow. */
void fake_record(bool on);

#endif

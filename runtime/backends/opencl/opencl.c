#include "opencl.h"

#include "entries.h"

const kiln_driver kiln_opencl_driver = {
    .link_size = sizeof(kiln_cl_link),
    .find_devices = kiln_cl_find_devices,
    .open = kiln_cl_open,
    .close = kiln_cl_close,
    .create_memory = kiln_cl_create_memory,
    .check_memory = kiln_cl_check_memory,
    .retain_memory = kiln_cl_retain_memory,
    .release_memory = kiln_cl_release_memory,
    .copy_memory = kiln_cl_copy_memory,
    .transfer = kiln_cl_transfer,
    .options = kiln_cl_options,
    .build_program = kiln_cl_build_program,
    .export_program = kiln_cl_export_program,
    .release_program = kiln_cl_release_program,
    .create_kernel = kiln_cl_create_kernel,
    .release_kernel = kiln_cl_release_kernel,
    .set_parameter = kiln_cl_set_parameter,
    .dispatch = kiln_cl_dispatch,
    .end_run = kiln_cl_order,
    .flush = kiln_cl_flush,
    .mark = kiln_cl_mark,
    .wait = kiln_cl_wait,
    .retain_event = kiln_cl_retain_event,
    .release_event = kiln_cl_release_event,
    .finish = kiln_cl_finish,
};

/* The driver, and the ways to a context of it. */
#include "entries.h"
#include "kiln_gles.h"
#include "shader/device_id.h"

static kiln_status find_devices(kiln_devices *out);

static const kiln_driver driver = {
    .api = KILN_BACKEND_GLES,
    .link_size = sizeof(kiln_link),
    .find_devices = find_devices,
    .list_extensions = kiln_copy_extensions,
    .open = kiln_gl_open,
    .close = kiln_gl_close,
    .create_memory = kiln_gl_create_memory,
    .check_memory = kiln_gl_check_memory,
    .retain_memory = kiln_gl_retain_memory,
    .release_memory = kiln_gl_release_memory,
    .copy_memory = kiln_gl_copy_memory,
    .transfer = kiln_gl_transfer,
    .map = kiln_gl_map,
    .unmap = kiln_gl_unmap,
    .build_program = kiln_gl_build_program,
    .export_program = kiln_gl_export_program,
    .release_program = kiln_gl_release_program,
    .create_kernel = kiln_gl_create_kernel,
    .release_kernel = kiln_gl_release_kernel,
    .set_parameter = kiln_gl_set_parameter,
    .dispatch = kiln_gl_dispatch,
    .end_run = kiln_gl_end_run,
    .mark = kiln_gl_mark,
    .wait = kiln_gl_wait,
    .poll = kiln_gl_poll,
    .event_times = kiln_gl_event_times,
    .retain_event = kiln_gl_retain_event,
    .release_event = kiln_gl_release_event,
    .finish = kiln_gl_finish,
};

static kiln_status find_devices(kiln_devices *out)
{
    return kiln_gl_find_devices(&driver, out);
}

void kiln_gles_register(void)
{
    kiln_add_driver(&driver);
}

kiln_status kiln_gles_adopt(const kiln_context_desc *desc, kiln_context **out)
{
    kiln_gles_register();
    return kiln_context_open(&driver, desc, "the current context", out);
}

/* The functions of the kiln_driver, which backend.h describes. */
#ifndef KILN_GLES_ENTRIES_H
#define KILN_GLES_ENTRIES_H

#include "device/backend.h"

/* open.c. A `native` that is not NULL asks for the thread's current context. */
kiln_status kiln_gl_find_devices(const kiln_driver *driver, kiln_devices *out);
kiln_status kiln_gl_open(kiln_link *link, const kiln_context_desc *desc, const void *native);
void kiln_gl_close(kiln_link *link);

/* memory.c */
kiln_status kiln_gl_create_memory(const kiln_link *link, const kiln_footprint *footprint,
                                  cl_mem like, cl_mem *out);
kiln_status kiln_gl_check_memory(const kiln_link *link, const kiln_footprint *footprint,
                                 bool texture, cl_mem mem, kiln_place *out);
kiln_status kiln_gl_retain_memory(cl_mem mem);
void kiln_gl_release_memory(cl_mem mem);

/* transfer.c */
kiln_status kiln_gl_copy_memory(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                                size_t from_start, cl_mem to, size_t to_start);
kiln_status kiln_gl_transfer(const kiln_move *move);
kiln_status kiln_gl_map(kiln_move *move);
kiln_status kiln_gl_unmap(const kiln_move *move);

/* program.c */
kiln_status kiln_gl_build_program(const kiln_link *link, const kiln_source *source,
                                  const kiln_setting *setting, const char *options,
                                  const kiln_cache_entry *binary, kiln_built *out);
kiln_cache_entry *kiln_gl_export_program(const kiln_built *built);
void kiln_gl_release_program(const kiln_built *built);

/* dispatch.c */
kiln_status kiln_gl_create_kernel(const kiln_built *built, kiln_command *command);
void kiln_gl_release_kernel(kiln_kernel *kernel);
kiln_status kiln_gl_set_parameter(kiln_kernel *kernel, unsigned index, size_t size,
                                  const void *bytes);
kiln_status kiln_gl_dispatch(const kiln_link *link, kiln_command *command, unsigned wait_count,
                             const cl_event *wait_list, cl_event *event);
kiln_status kiln_gl_end_run(const kiln_link *link);
kiln_status kiln_gl_finish(const kiln_link *link);

/* event.c */
kiln_status kiln_gl_mark(const kiln_link *link, unsigned wait_count, const cl_event *wait_list,
                         cl_event *event);
kiln_status kiln_gl_wait(cl_event event);
kiln_status kiln_gl_poll(cl_event event, bool *done);
kiln_status kiln_gl_event_times(cl_event event, uint64_t *start, uint64_t *end);
kiln_status kiln_gl_retain_event(cl_event event);
void kiln_gl_release_event(cl_event event);

#endif

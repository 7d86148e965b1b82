/* The functions of OpenCL's table, which kiln_driver describes, and the state that they share. */
#ifndef KILN_OPENCL_ENTRIES_H
#define KILN_OPENCL_ENTRIES_H

#include "device/backend.h"

/* A buffer that stays mapped. */
typedef struct kiln_cl_pinned {
    cl_mem mem;
    void *host;
} kiln_cl_pinned;

typedef struct kiln_cl_link {
    kiln_link link;
    bool out_of_order;     /* Only the caller's queue can be. */
    kiln_cl_pinned pinned; /* Guarded by the link's lock. */
} kiln_cl_link;

/* Puts the next command after all earlier ones, even on an out-of-order queue. */
kiln_status kiln_cl_order(const kiln_link *link);

kiln_status kiln_cl_find_devices(kiln_devices *out);
char *kiln_cl_list_extensions(cl_device_id id);
kiln_status kiln_cl_open(kiln_link *link, const kiln_context_desc *desc, const void *native);
void kiln_cl_close(kiln_link *link);
kiln_status kiln_cl_create_memory(const kiln_link *link, const kiln_footprint *footprint,
                                  cl_mem like, cl_mem *out);
kiln_status kiln_cl_check_memory(const kiln_link *link, const kiln_footprint *footprint,
                                 bool texture, cl_mem mem, kiln_place *out);
kiln_status kiln_cl_retain_memory(cl_mem mem);
void kiln_cl_release_memory(cl_mem mem);
kiln_status kiln_cl_copy_memory(const kiln_link *link, const kiln_footprint *part, cl_mem from,
                                size_t from_start, cl_mem to, size_t to_start);
kiln_status kiln_cl_transfer(const kiln_move *move);
kiln_status kiln_cl_map(kiln_move *move);
kiln_status kiln_cl_unmap(const kiln_move *move);
void kiln_cl_options(const kiln_link *link, uint64_t needs, char out[KILN_OPTIONS_SIZE]);
kiln_status kiln_cl_build_program(const kiln_link *link, const kiln_source *source,
                                  const kiln_setting *setting, const char *options,
                                  const kiln_cache_entry *binary, kiln_built *out);
kiln_cache_entry *kiln_cl_export_program(const kiln_built *program);
void kiln_cl_release_program(const kiln_built *program);
kiln_status kiln_cl_create_kernel(const kiln_built *program, kiln_command *command);
void kiln_cl_release_kernel(kiln_kernel *kernel);
kiln_status kiln_cl_set_parameter(kiln_kernel *kernel, unsigned index, size_t size,
                                  const void *bytes);
kiln_status kiln_cl_dispatch(const kiln_link *link, kiln_command *command, unsigned wait_count,
                             const cl_event *wait_list, cl_event *event);
kiln_status kiln_cl_flush(const kiln_link *link);
kiln_status kiln_cl_mark(const kiln_link *link, unsigned wait_count, const cl_event *wait_list,
                         cl_event *event);
kiln_status kiln_cl_wait(cl_event event);
kiln_status kiln_cl_poll(cl_event event, bool *done);
kiln_status kiln_cl_event_times(cl_event event, uint64_t *start, uint64_t *end);
kiln_status kiln_cl_retain_event(cl_event event);
void kiln_cl_release_event(cl_event event);
kiln_status kiln_cl_finish(const kiln_link *link);

#endif

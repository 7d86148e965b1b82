/* What a command line says about where specs, templates and tuning come from. */
#ifndef KILN_PROGRAMS_COMMON_SOURCES_H
#define KILN_PROGRAMS_COMMON_SOURCES_H

#include "base/depfile.h"
#include "pipeline/compile.h"
#include "programs/common/options.h"

typedef struct spec_sources {
    text_list specs, includes, tunings;
} spec_sources;

/* One op in one form. */
typedef struct selection {
    const char *op;
    int device_class, precision, storage, backend;
} selection;

/* Rows for a command's options. */
/* clang-format off */
#define SOURCES_OPTIONS(from) \
    {"--include", "DIR", "Look here for templates, headers and Lua modules", .list = &(from).includes}, \
    {"--tuning", "FILE", "Use these measured choices", .list = &(from).tunings}
#define SELECTION_OPTIONS(of, class_help) \
    {"--op", "NAME", "Only the op or pipeline of this name", .text = &(of).op}, \
    {"--class", "CLASS", class_help, .choice = &(of).device_class, .among = &names_classes}, \
    {"--precision", "NAME", "By default f32", .choice = &(of).precision, \
     .among = &names_precisions}, \
    {"--storage", "NAME", "By default dense", .choice = &(of).storage, .among = &names_storages}
#define DEPFILE_OPTIONS(request) \
    {"--depfile", "FILE", "List the files that were read, for a build tool", \
     .text = &(request).path}, \
    {"--depfile-format", "NAME", "Who reads that list; by default make", \
     .choice = &(request).format, .among = &depfile_formats}
/* clang-format on */

/* A request for everything in the sources, or for just `only` if that is not NULL. */
static inline compile_request sources_request(const spec_sources *from, const selection *only)
{
    compile_request request = {
        .specs = from->specs.items,
        .spec_count = from->specs.count,
        .includes = from->includes.items,
        .include_count = from->includes.count,
        .tunings = from->tunings.items,
        .tuning_count = from->tunings.count,
    };
    if (!only) return request;
    request.only = only->op;
    request.backends = KILN_BIT(only->backend);
    request.classes = KILN_BIT(only->device_class);
    request.precisions = KILN_BIT(only->precision);
    request.storages = KILN_BIT(only->storage);
    return request;
}

#endif

/* What a run of the generator is asked for, and what it tells besides tables. */
#ifndef KILN_PASSES_REQUEST_H
#define KILN_PASSES_REQUEST_H

#include "kiln_table.h"

typedef struct compile_request {
    const char *const *specs; /* Paths, or `std/NAME`; `std` alone is every standard op. */
    size_t spec_count;
    const char *const *includes; /* Folders of templates, headers and Lua modules. */
    size_t include_count;
    const char *const *tunings; /* Tuning files. */
    size_t tuning_count;
    uint32_t backends;                      /* A set of KILN_BIT. Zero: OpenCL alone. */
    uint32_t classes, precisions, storages; /* Sets of KILN_BIT. Zero: the defaults. */
    uint32_t types; /* Of an `of` list keep these, or else its first. Bit 0 is FLT. Zero: all. */
    /* Each is OP=A,B: more precisions, storages and types for that op. */
    const char *const *extras;
    size_t extra_count;
    const char *const *omitted; /* Names of ops and pipelines to leave out. */
    size_t omitted_count;
    const char *only;         /* Compile just the op or pipeline of this name, */
    bool only_last;           /* or just the last one. */
    bool keep_unfused;        /* Pipelines keep every step's own kernels beside the fused ones. */
    const char *kept_variant; /* And this variant, whatever it costs. */
    bool may_be_empty; /* An op or a pipeline with no variant for what is asked is no fault. */
    bool tolerant;     /* Nor is a variant whose code is wrong, where the op has others. */
    bool text_only;    /* Vulkan's shaders get no SPIR-V, unless shaders_compile is called. */
    bool unhashed;     /* The tables will not be run, so weights need no checksum. */
    const char *trial; /* A tuning file's text. Its entries become their ops' only variants. */
} compile_request;

/* What one of the values in a pipeline's plan stands for. */
typedef struct value_source {
    int number; /* The same in every plan, for all forms of one value. */
    const char *name;
    const char *step; /* Whose precision decides its type. NULL for an input or an output's copy. */
    uint32_t at;      /* The origin of that step or output. */
} value_source;

#endif

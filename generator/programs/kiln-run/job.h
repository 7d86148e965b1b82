/* One op, compiled in memory, with its arguments on a device.
 *
 * Functions that return false have reported why. */
#ifndef KILN_PROGRAMS_KILN_RUN_JOB_H
#define KILN_PROGRAMS_KILN_RUN_JOB_H

#include "kiln.h"
#include "programs/common/sources.h"
#include "programs/kiln-run/files.h"

/* The words of one run. Each is NAME=TEXT. */
typedef struct job_run {
    text_list inputs, settings, outputs;
    bool reset; /* The state starts anew. */
} job_run;

typedef struct job_request {
    spec_sources from;
    selection only;                      /* With no class, the device's; with no op, the last. */
    text_list inputs, settings, outputs; /* Of the first run. */
    const job_run *later;
    size_t later_count;
    const char *device, *variant, *cache_dir;
    bool unfused, fast_math;
    unsigned compile_threads;
    bool profiling;         /* Dispatches will be timed. */
    cl_command_queue queue; /* If set, used instead of opening `device`. */
} job_request;

/* What the command line and the op make of one argument. */
typedef struct job_value {
    const char *input, *output; /* Paths. */
    array host;                 /* A file's or a setting's elements, and later an output's. */
    array_shape shape;
    bool has_shape;
    kiln_type type;   /* Zero unless a setting names one. */
    kiln_tensor view; /* The memory of an object, of whatever kind. */
    size_t given_in;  /* One more than the number of the run whose words it has. */
} job_value;

typedef struct job {
    const job_request *request;
    kiln_context *context;
    kiln_sets sets; /* Of its device. */
    compile_result compiled;
    const compile_op *op;
    const kiln_op_table *table;
    bool has_fallbacks;
    job_value *values; /* One for each of the table's arguments. */
    size_t value_count;
    void *args; /* The args struct, valid and bound to the values' memory. */
    mapped_file weights;
    size_t run; /* From zero. */
    arena pool;
    LIST(draft) results;
} job;

job_run job_run_of(const job_request *request, size_t number);
/* Whether any run has an output. */
bool job_writes(const job_request *request);

/* Opens the device and compiles the op. Call job_close either way. The request must outlive the
 * job. */
bool job_create(const job_request *request, job *out);
void job_close(job *j);

/* What a request opens its device with. */
kiln_context_desc job_context_desc(const job_request *request);
/* What the job's op was compiled from. */
compile_request job_compile_request(const job *j);
/* Prepares the op as requested, or else as a program with a whole library would get it. That may
 * replace `op` and `table`. */
bool job_start(job *j, kiln_op **out);
/* Prepares it again, on the job's context or one that shares its memory. */
bool job_prepare(const job *j, kiln_context *context, kiln_op **out);
/* Reads an output back into its value's `host`. Halves of a reduced precision become floats. */
bool job_download(job *j, size_t arg);
/* Reads back every output that was asked for, into files that job_commit puts in place. */
bool job_draft(job *j);
bool job_commit(job *j);

/* Reports the runtime's message unless the status is KILN_OK. */
bool succeeded(kiln_status status);

#endif

/* Reads and rewrites the tuner's file. Entries are YAML nodes, laid out as docs/tuning.md says. */
#ifndef KILN_PROGRAMS_KILN_RUN_TUNE_FILE_H
#define KILN_PROGRAMS_KILN_RUN_TUNE_FILE_H

#include "programs/kiln-run/job.h"
#include "spec/spec.h"

/* The op's name as tuning files write it. */
const char *tune_op_name(arena *pool, const spec *op);
/* An entry with no choice yet: the job's op, device, precision, storage and range of shapes. */
const node *tune_scope(arena *pool, const job *j, const spec *op);
/* On one line. NULL is the empty string. */
const char *tune_node_text(arena *pool, const node *in);
/* A whole file that holds these entries. */
const char *tune_file_text(arena *pool, const node *const *entries, size_t count);

/* Sets *out to the file's entry for that scope, or to NULL. A missing file has no entries. */
bool tune_file_get(arena *pool, const char *path, const node *scope, const node **out);
/* Replaces or adds one entry, atomically. The file is read again, so runs may share it. */
bool tune_file_put(const char *path, const node *entry);

#endif

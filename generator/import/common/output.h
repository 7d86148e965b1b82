/* What every import does: it writes its files whole or not at all, and only over its own. */
#ifndef KILN_IMPORT_COMMON_OUTPUT_H
#define KILN_IMPORT_COMMON_OUTPUT_H

#include "base/depfile.h"
#include "base/files.h"

/* How every imported spec starts, in any release. */
#define IMPORT_MARK "# Written by `kiln import`."

typedef struct import_request {
    const char *model, *out;
    const char *name; /* NULL: the model file's. */
    depfile_request depfile;
} import_request;

/* An import in progress. */
typedef struct import_draft {
    arena *pool;
    const char *model, *out, *name;
    const char *spec_path, *weights_path; /* Where to write. */
    string_list inputs;                   /* The files that were read. */
} import_draft;

typedef struct importer {
    /* False if a fault was reported, which may leave the files half written. */
    bool (*convert)(const void *options, import_draft *draft);
    /* Whether an earlier import wrote those weights. NULL if this kind writes none. */
    bool (*wrote_weights)(arena *pool, const char *weights, const char *spec);
} importer;

/* False if a fault was reported. */
bool import_run(const importer *kind, const import_request *request, const void *options);
/* Reports that, with errno's cause, and returns false. */
bool import_cannot_write(const char *path);

#endif

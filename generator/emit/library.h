/* What the emitters of one library share. */
#ifndef KILN_EMIT_LIBRARY_H
#define KILN_EMIT_LIBRARY_H

#include "emit/emit.h"
#include "passes/gen.h"

typedef struct output_file {
    const char *path; /* Within the output folder. */
    text contents;
} output_file;

typedef struct library {
    gen *g;
    arena *pool;
    const compile_result *result;
    const emit_request *request;
    LIST(output_file *) files;
    map source_places; /* From a kiln_source's address to where its text is. */
} library;

/* The first line of every file, by which a later run knows the files that are its own. */
const char *library_mark(const library *lib);
/* A new file that starts with a banner. `from` names its specs; `details` are more lines. */
text *library_add_file(library *lib, const char *path, const char *from, const char *details);
const char *library_spec_labels(const library *lib);
const char *spec_label(const library *lib, const instance *in);

/* The fields of the args struct, made distinct and fit for C. NULL for an owned argument. */
const char **field_names(arena *pool, const kiln_op_table *table);
/* Any text, safe inside a block comment. `indent` starts each line after the first. */
void put_comment_text(text *out, const char *words, const char *indent);
/* The form, with the name for each `@`. */
void put_with_name(text *out, const char *form, const char *name);
/* One element of `type`, as C. Halves are held as floats. */
void put_number(text *out, kiln_type type, const void *data);
/* A scalar's or a list's default, for people and for JSON, which has no infinities. */
void put_default(text *out, const kiln_arg *a, bool json);

/* An argument of the table, or scratch of the variant. */
const kiln_arg *table_value(const kiln_op_table *table, const kiln_variant *variant, size_t value);
/* Bytecode as an expression again. */
const char *code_text(arena *pool, const kiln_op_table *table, const kiln_variant *variant,
                      kiln_code code);
const char *access_name(unsigned flags);
void put_source(text *out, const kiln_source *source);

void emit_header(library *lib);
void emit_tables(library *lib);
void emit_sources(library *lib);
/* After emit_sources. */
void emit_manifest(library *lib);
bool emit_files(library *lib);

#endif

/* Names, numbers and expressions of a table, as text. */
#ifndef KILN_EMIT_SPELLING_H
#define KILN_EMIT_SPELLING_H

#include "base/files.h"
#include "passes/instance.h"

/* The fields of the args struct, made distinct and fit for C. NULL for an owned argument. */
const char **field_names(arena *pool, const instance *in);
/* Any text, safe inside a block comment. `indent` starts each line after the first. */
void put_comment_text(text *out, const char *words, const char *indent);
/* The form, with the name for each `@`. */
void put_with_name(text *out, const char *form, const char *name);
void put_each_name(text *out, const char *form, string_list names);
/* One element of `type`, as C. Halves are held as floats. */
void put_number(text *out, kiln_type type, const void *data);
/* A scalar's or a list's default, for people and for JSON, which has no infinities. */
void put_default(text *out, const kiln_arg *a, bool json);

/* An argument of the table, or scratch of the variant. */
const kiln_arg *table_value(const kiln_op_table *table, const kiln_variant *variant, size_t value);
/* Bytecode as an expression again. */
const char *code_text(arena *pool, const instance *in, const kiln_variant *variant, kiln_code code);
/* The same for its cost, or NULL. */
const char *cost_text(arena *pool, const instance *in, const kiln_variant *variant);
const char *dim_text(arena *pool, const kiln_op_table *table, size_t index);
const char *access_name(unsigned flags);
void put_source(text *out, const kiln_source *source);
/* Of a pipeline's state, which is the same in every plan. */
string_list state_names(arena *pool, const kiln_op_table *table);

#endif

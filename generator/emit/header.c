/* Writes NAME.h: a documented args struct and typed functions for each op. */
#include "emit/parts.h"
#include "passes/host.h"

static void put_field_doc(text *out, const arg *a, const kiln_arg *described, const char *field)
{
    text doc = {.pool = out->pool};
    if (a->doc) put_comment_text(&doc, a->doc, "     * ");
    if (doc.size && doc.bytes[doc.size - 1] != '.') text_put(&doc, ".");
    if (strcmp(field, a->name) != 0) {
        text_join(&doc, " ", "Named \"");
        put_comment_text(&doc, a->name, "     * ");
        text_put(&doc, "\".");
    }
    if (a->object) {
        text_join(&doc, " ",
                  !(a->flags & KILN_ARG_WRITE) ? "Input"
                  : a->flags & KILN_ARG_READ   ? "Input and output"
                                               : "Output");
        for (size_t i = 0; i < a->type_count; i++)
            text_format(&doc, "%s%s", i ? ", " : " of ",
                        a->types[i] == TYPE_FLT ? "float or half" : names_types.names[a->types[i]]);
        text_format(&doc, "%s%s.", a->flags & KILN_ARG_CONST ? "; read only at prepare" : "",
                    a->flags & KILN_ARG_OPTIONAL ? "; optional" : "");
    } else if (a->data) {
        text_join(&doc, " ", "Default: ");
        put_default(&doc, described, false);
        text_put(&doc, ".");
    }
    if (doc.size) text_format(out, "    /* %s */\n", doc.bytes);
}

static void put_state_doc(const kiln_op_table *table, text *out)
{
    const string_list names = state_names(out->pool, table);
    for (size_t i = 0; i < names.count; i++) {
        text_put(out, "\n * State: \"");
        put_comment_text(out, names.items[i], " *   ");
        text_put(out, "\"");
    }
    if (names.count)
        text_put(out,
                 "\n * State lasts from run to run; see kiln_op_reset and kiln_op_get_tensor."
                 "\n * The one-call form keeps it until kiln_context_clear, but threads that call"
                 "\n * at the same time each get their own. Prepare an op where that matters.");
}

static void put_op(const library *lib, const instance *in, text *out)
{
    const kiln_op_table *table = &in->table;
    const char *name = arena_format(lib->pool, "%s_%s", lib->request->name, in->name);
    text_format(out, "\n/* %s", in->name);
    if (in->op->doc) {
        text_put(out, ": ");
        put_comment_text(out, in->op->doc, " * ");
    }
    for (size_t i = 0; i < table->dim_count; i++) {
        text_put(out, "\n * Varies: ");
        put_comment_text(out, dim_text(lib->pool, table, i), " *   ");
    }
    for (size_t i = 0; i < table->requirement_count; i++) {
        text_put(out, "\n * Requires: ");
        put_comment_text(out, table->requirements[i].text, " *   ");
    }
    put_state_doc(table, out);
    text_format(out, " */\ntypedef struct %s_args {\n", name);
    const char **fields = field_names(lib->pool, in);
    bool empty = true;
    for (size_t i = 0; i < table->arg_count; i++) {
        if (!fields[i]) continue;
        put_field_doc(out, &in->args.items[i], &table->args[i], fields[i]);
        text_format(out, "    %s %s", host_field_of(&table->args[i]).type, fields[i]);
        if (kiln_arg_is_vector(&table->args[i])) text_format(out, "[%d]", table->args[i].lanes);
        text_put(out, ";\n");
        empty = false;
    }
    if (empty) text_put(out, "    char unused;\n");
    put_with_name(
        out,
        "} @_args;\n\n"
        "@_args @_defaults(void);\n"
        "kiln_status @(kiln_context *context, const @_args *args);\n"
        "kiln_status @_validate(@_args *args);\n"
        "kiln_status @_prepare(kiln_context *context, const @_args *args, kiln_op **out);\n"
        "kiln_status @_prepare_with(kiln_context *context, const @_args *args,\n"
        "    const kiln_op_desc *desc, kiln_op **out);\n"
        "kiln_status @_update(kiln_op *op, const @_args *args);\n"
        "extern const kiln_op_table @_table;\n",
        name);
}

void emit_header(library *lib)
{
    const char *name = lib->request->name;
    const char *caveat = "";
    for (size_t i = 0; i < lib->result->op_count; i++)
        if (state_names(lib->pool, &lib->result->ops[i].instance->table).count)
            caveat = " *                    Threads do not share state, though: see each op that "
                     "has it.\n";
    const char *summary = arena_format(
        lib->pool,
        "\n *\n * Each op has an args struct, and:\n"
        " *   OP_defaults      gives the struct with the spec's defaults and its inputs' fixed "
        "shapes.\n"
        " *   OP               validates, prepares once and enqueues. Safe from several "
        "threads.\n%s"
        " *                    It reads a const input again only after kiln_context_clear.\n"
        " *   OP_validate      needs no device, and fills in the outputs' unset shapes and types.\n"
        " *   OP_prepare       gives an op for kiln_op_run, to be freed with kiln_op_destroy.\n"
        " *   OP_prepare_with  does the same with another class, precision, storage or variant.\n"
        " *   OP_update        rebinds what changed. New shapes choose the variant again.\n"
        " * After a failure, kiln_error_message() says why.",
        caveat);
    text *out = library_add_file(lib, arena_format(lib->pool, "%s.h", name),
                                 library_spec_labels(lib), summary);
    text_format(out,
                "#ifndef KILN_LIBRARY_%s_H\n#define KILN_LIBRARY_%s_H\n\n#include \"kiln.h\"\n\n",
                name, name);
    text_format(out,
                "#if KILN_TABLE_VERSION < %d\n#error \"These tables need a newer Kiln "
                "runtime\"\n#endif\n\n",
                KILN_TABLE_VERSION);
    const string_list exposed = exposed_names(lib, NULL);
    text_put(out, "/* Any macro with one of the names below is set aside until the end. */\n");
    put_each_name(out, "#pragma push_macro(\"@\")\n#undef @\n", exposed);
    text_put(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    for (size_t i = 0; i < lib->result->op_count; i++)
        put_op(lib, lib->result->ops[i].instance, out);
    text_format(
        out,
        "\n/* Every op above, for kiln_library_find. */\nextern const kiln_library %s_library;\n",
        name);
    text_put(out, "\n#ifdef __cplusplus\n}\n#endif\n\n");
    put_each_name(out, "#pragma pop_macro(\"@\")\n", exposed);
    text_put(out, "\n#endif\n");
}

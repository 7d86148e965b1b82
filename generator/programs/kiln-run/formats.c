#include "programs/kiln-run/formats.h"

#include "base/names.h"
#include "programs/kiln-run/assign.h"

#include <limits.h>

/* Each cost outweighs any likely sum of those above it. */
enum {
    OTHER_STORAGE = 1,
    OTHER_FLOAT = 1 << 4,
    WIDER_INTEGER = 1 << 8, /* For each byte of it. */
    NARROWER_INTEGER = 1 << 12,
    INTEGER_AS_FLOAT = 1 << 16,
    RARELY_FITS = 1 << 20
};

static int conversion_cost(int from, int to)
{
    const element_type a = element_types[from], b = element_types[to];
    if (from == to) return 0;
    if (b.kind == 'f') return a.kind == 'f' ? OTHER_FLOAT : INTEGER_AS_FLOAT;
    if (a.kind == 'f' || b.kind == 'b') return RARELY_FITS;
    const bool wider = a.kind == 'b' || (b.size > a.size && (a.kind == 'u' || b.kind == 'i'));
    return wider ? WIDER_INTEGER * (int)b.size
                 : NARROWER_INTEGER + WIDER_INTEGER * (8 - (int)b.size);
}

static int value_cost(const job *j, const job_value *value, kiln_format format)
{
    const selection *only = &j->request->only;
    const int storage = format.storage == only->storage ? 0 : OTHER_STORAGE;
    if (value->type || !format.type) return storage;

    /* Floats, pictures and what has no file would all like the float type of the precision. */
    const int usual = only->precision == KILN_PRECISION_F32 ? KILN_F32 : KILN_F16;
    const int other_float = format.type == usual ? 0 : OTHER_FLOAT;
    if (!value->host.data) return storage + other_float;
    const int from = value->host.type;
    if (value->host.normalized || from == KILN_F32 || from == ARRAY_F64)
        return storage + conversion_cost(usual, format.type);
    const bool to_float = format.type != from && element_types[format.type].kind == 'f';
    return storage + conversion_cost(from, format.type) + (to_float ? other_float : 0);
}

/* LONG_MAX if the variant lacks a type that a setting names. */
static long variant_cost(const job *j, const kiln_variant *variant, bool inputs)
{
    long cost = 0;
    for (size_t i = 0; i < j->table->arg_count; i++) {
        const job_value *value = &j->values[i];
        const kiln_format format = variant->formats[i];
        if (!arg_is_object(&j->table->args[i])) continue;
        if (value->type && format.type && value->type != format.type) return LONG_MAX;
        /* A pipeline's first plan gives each output in the type that its step has. */
        if (variant->node_count && !(j->table->args[i].flags & KILN_ARG_READ)) continue;
        if (inputs == (value->host.data != NULL)) cost += value_cost(j, value, format);
    }
    return cost;
}

static bool refuse_types(const job *j)
{
    for (size_t i = 0; i < j->table->arg_count; i++) {
        const job_value *value = &j->values[i];
        bool offered =
            !arg_is_object(&j->table->args[i]) || !value->type || !j->table->variant_count;
        for (size_t v = 0; !offered && v < j->table->variant_count; v++) {
            const kiln_format format = j->table->variants[v].formats[i];
            offered = !format.type || format.type == value->type;
        }
        if (!offered)
            return REPORT_FAILURE("%s has no variant for these types: its %s is never %s",
                                  j->table->name, j->table->args[i].name,
                                  names_types.names[value->type]);
    }
    return REPORT_FAILURE("%s has no variant for these types, class, precision and storage",
                          j->table->name);
}

bool choose_formats(job *j)
{
    const kiln_variant *best = NULL;
    long best_files = LONG_MAX, best_rest = 0;
    for (size_t i = 0; i < j->table->variant_count; i++) {
        const kiln_variant *variant = &j->table->variants[i];
        const long files = variant_cost(j, variant, true), rest = variant_cost(j, variant, false);
        if (files > best_files || (files == best_files && rest >= best_rest)) continue;
        best = variant;
        best_files = files;
        best_rest = rest;
    }
    if (!best) return refuse_types(j);

    for (size_t i = 0; i < j->table->arg_count; i++) {
        job_value *value = &j->values[i];
        /* Custom memory has no format: it holds what it is given. */
        const int given = value->type ? (int)value->type : value->host.type;
        const int fallback = given && given != ARRAY_F64 ? given : KILN_F32;
        value->view.type = (kiln_type)(best->formats[i].type ? best->formats[i].type : fallback);
        value->view.storage = (kiln_storage)best->formats[i].storage;
    }
    return true;
}

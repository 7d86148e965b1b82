#include "programs/kiln-run/tune_file.h"

#include "base/files.h"
#include "passes/tuning.h"
#include "programs/kiln-run/assign.h"

#include <inttypes.h>

const char *tune_op_name(arena *pool, const spec *op)
{
    return arena_format(pool, "%s%s", op->standard ? "std/" : "", op->name);
}

/* Ranges are centred on the powers of two and do not overlap, so no entry shadows another. */
static void add_range(text *terms, const char *subject, int64_t size)
{
    int64_t low = 3;
    while (low <= size / 2) low *= 2;
    text_join(terms, " && ", subject);
    if (size < low)
        text_format(terms, " == %" PRId64, size);
    else
        text_format(terms, " >= %" PRId64 " && %s < %" PRId64, low, subject, 2 * low);
}

static void add_object_terms(text *terms, const kiln_arg *arg, const job_value *value)
{
    arena *pool = terms->pool;
    const char *name = arg->name;
    if (arg->flags & KILN_ARG_OPTIONAL)
        text_format(terms, "%s%s.present", value->has_shape ? "" : "!", name);
    if (!value->has_shape) return;
    if (!arg->type)
        text_join(
            terms, " && ",
            arena_format(pool, "%s.element_size == %d", name, names_type_size(value->view.type)));
    if (arg->kind == KILN_KIND_TENSOR) {
        text_join(terms, " && ", arena_format(pool, "%s.rank == %d", name, value->shape.rank));
        for (int i = 0; i < value->shape.rank; i++)
            add_range(terms, arena_format(pool, "%s.shape[%d]", name, i), value->shape.sizes[i]);
    } else {
        add_range(terms, arena_format(pool, "%s.count", name),
                  (int64_t)(array_size(KILN_U8, &value->shape) / arg->lanes));
    }
}

/* Reals are left out: they seldom decide which kernel is fastest. */
static void add_number_terms(text *terms, const kiln_arg *arg, void *field)
{
    if (arg->kind == KILN_KIND_INTS) {
        const kiln_ints *list = field;
        text_format(terms, "%s.length == %d", arg->name, list->count);
        for (int i = 0; i < list->count; i++)
            add_range(terms, arena_format(terms->pool, "%s[%d]", arg->name, i), list->items[i]);
    } else if (element_types[arg->type].kind != 'f') {
        const double value = array_get(&(array){.type = arg->type, .count = 1, .data = field}, 0);
        if (value >= INT32_MIN && value <= INT32_MAX) add_range(terms, arg->name, (int64_t)value);
    }
}

/* One condition for each argument that the caller decides. */
static const node *shape_range(arena *pool, const job *j)
{
    node *list = NEW(pool, node, 1);
    *list = (node){.kind = NODE_LIST, .items = NEW(pool, const node *, j->table->arg_count + 1U)};
    for (size_t i = 0; i < j->table->arg_count; i++) {
        const kiln_arg *arg = &j->table->args[i];
        text terms = {.pool = pool};
        if (arg->kind == KILN_KIND_SCALAR || arg->kind == KILN_KIND_INTS)
            add_number_terms(&terms, arg, (char *)j->args + arg->offset);
        else if (arg_is_object(arg) && arg->kind != KILN_KIND_CUSTOM && !arg->rank)
            add_object_terms(&terms, arg, &j->values[i]);
        if (terms.size) list->items[list->count++] = node_scalar(pool, text_string(&terms), 0);
    }
    /* Figures stand in for a model that has no name, as a CPU's has none. */
    const kiln_device *device = kiln_context_get_info(j->context)->device;
    if (!*device->model) {
        text terms = {.pool = pool};
        text_format(&terms, "device.vector_width == %" PRId64,
                    device->figures[KILN_FIGURE_VECTOR_WIDTH]);
        add_range(&terms, "device.compute_units", device->figures[KILN_FIGURE_COMPUTE_UNITS]);
        list->items[list->count++] = node_scalar(pool, text_string(&terms), 0);
    }
    return list;
}

const node *tune_scope(arena *pool, const job *j, const spec *op)
{
    const kiln_context_info *info = kiln_context_get_info(j->context);
    const kiln_backend backend = info->device->backend;
    const char *const pairs[][2] = {
        {"op", tune_op_name(pool, op)},
        {"backend", backend == KILN_BACKEND_OPENCL ? "" : names_backends.names[backend]},
        {"class", names_classes.names[info->device_class]},
        {"family", info->device->family},
        {"model", info->device->model},
        {"precision", names_precisions.names[j->request->only.precision]},
        {"storage", names_storages.names[j->request->only.storage]},
    };
    const node *scope = NULL;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (*pairs[i][1])
            scope = node_with(pool, scope, pairs[i][0],
                              node_scalar(pool, arena_format(pool, "%s", pairs[i][1]), 0));
    return node_with(pool, scope, "when", shape_range(pool, j));
}

static void put_node(text *out, const node *in)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-";
    if (in->kind == NODE_SCALAR) {
        if (in->plain && !in->value.text[strspn(in->value.text, plain)])
            text_put(out, in->value.size ? in->value.text : "null");
        else
            text_quote_json(out, in->value.text);
        return;
    }
    text_put(out, in->kind == NODE_MAP ? "{" : "[");
    for (size_t i = 0; i < in->count; i++) {
        if (i) text_put(out, ", ");
        if (in->kind == NODE_MAP) {
            put_node(out, in->keys[i]);
            text_put(out, ": ");
        }
        put_node(out, in->items[i]);
    }
    text_put(out, in->kind == NODE_MAP ? "}" : "]");
}

const char *tune_node_text(arena *pool, const node *in)
{
    text out = {.pool = pool};
    if (in) put_node(&out, in);
    return text_string(&out);
}

const char *tune_file_text(arena *pool, const node *const *entries, size_t count)
{
    text out = {.pool = pool};
    text_format(&out, "kiln: %d\ntuning:%s\n", SPEC_VERSION, count ? "" : " []");
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < entries[i]->count; k++) {
            const char *key = entries[i]->keys[k]->value.text;
            const node *value = entries[i]->items[k];
            const bool by_line = strcmp(key, "when") == 0 && node_count(value) > 1;
            text_format(&out, "  %c %s:", k ? ' ' : '-', key);
            for (size_t term = 0; by_line && term < value->count; term++)
                text_format(&out, "\n      - %s", tune_node_text(pool, value->items[term]));
            text_format(&out, "%s%s\n", by_line ? "" : " ",
                        by_line ? "" : tune_node_text(pool, value));
        }
    }
    return text_string(&out);
}

/* `heading` receives the comment lines at the top of the file. */
static bool read_entries(arena *pool, const char *path, node_list *out, text *heading)
{
    if (!file_exists(path)) return true;
    sources all = {.pool = pool};
    tuning known = {.all = &all};
    const source *file = source_read(&all, path, path, 0);
    if (!tuning_read(&known, file)) return false;
    for (size_t i = 0; i < known.entries.count; i++) PUSH(pool, *out, known.entries.items[i].keys);
    for (const char *line = file->text; *line == '#' && strchr(line, '\n');
         line = strchr(line, '\n') + 1)
        text_add(heading, line, strcspn(line, "\n") + 1);
    return true;
}

static size_t find_entry(const node_list *entries, const node *scope)
{
    size_t i = 0;
    while (i < entries->count && !tuning_same_scope(entries->items[i], scope)) i++;
    return i;
}

bool tune_file_get(arena *pool, const char *path, const node *scope, const node **out)
{
    node_list entries = {0};
    if (!read_entries(pool, path, &entries, &(text){.pool = pool})) return false;
    const size_t place = find_entry(&entries, scope);
    *out = place < entries.count ? entries.items[place] : NULL;
    return true;
}

bool tune_file_put(const char *path, const node *entry)
{
    arena pool = {0};
    node_list entries = {0};
    text content = {.pool = &pool};
    draft file = {0};
    bool ok = read_entries(&pool, path, &entries, &content) && draft_open(path, &file);
    if (ok) {
        const size_t place = find_entry(&entries, entry);
        if (place == entries.count) PUSH(&pool, entries, entry);
        entries.items[place] = entry;
        text_put(&content, tune_file_text(&pool, entries.items, entries.count));
        fputs(text_string(&content), file.stream);
        ok = draft_close(&file) && draft_commit(&file);
    }
    draft_free(&file);
    arena_free(&pool);
    return ok;
}

/* Writes each distinct kernel under its back end's folder: in its class's, or in common/ if several
 * share it. */
#include "emit/parts.h"
#include "emit/settings.h"

typedef struct kernel_use {
    const kiln_source *source;
    const instance *owner; /* The op or pipeline that has it first. */
    const char *name;
    uint32_t classes;
    uint64_t needs;
    const char *settings; /* Of a GLES shader. */
} kernel_use;

typedef struct gatherer {
    library *lib;
    LIST(kernel_use *) uses;
    map by_source, names, sampled;
} gatherer;

/* Such as "matmul.tiled.pack.f32.dense". A number tells apart what that leaves equal. */
static const char *kernel_name(gatherer *all, const instance *owner, const kiln_op_table *table,
                               const kiln_variant *v, const kiln_dispatch *d)
{
    arena *pool = all->lib->pool;
    text name = {.pool = pool};
    text_put(&name, owner->name);
    if (table != &owner->table) text_format(&name, ".%s", table->name);
    if (text_is_identifier(v->name) && strcmp(v->name, "default") != 0)
        text_format(&name, ".%s", v->name);
    if (*d->name) text_format(&name, ".%s", d->name);
    text_format(&name, ".%s.%s",
                names_join(pool, &names_precisions, v->precisions & (0 - v->precisions), ""),
                names_storages.names[v->storage]);
    const arg_list *args = &instance_find(all->lib->g, table)->args;
    for (size_t i = 0; i < args->count; i++)
        if (args->items[i].type_count > 1 && args->items[i].same_type_as < 0)
            text_format(&name, ".%s", names_types.names[v->formats[i].type]);
    const uint64_t quirks = kiln_variant_sets(table, v).quirks;
    if (quirks) text_format(&name, ".%s", names_join(pool, &names_quirks, quirks, "."));
    return name.bytes;
}

static kernel_use *add_use(gatherer *all, const instance *owner, const kiln_op_table *table,
                           const kiln_variant *v, const kiln_dispatch *d)
{
    library *lib = all->lib;
    text settings = {.pool = lib->pool};
    if (table->backend == KILN_BACKEND_GLES && d->source->shader)
        put_settings(&settings, instance_find(lib->g, table), v, d);
    kernel_use *use = NEW(lib->pool, kernel_use, 1);
    *use = (kernel_use){d->source,
                        owner,
                        kernel_name(all, owner, table, v, d),
                        0,
                        kiln_variant_sets(table, v).features,
                        text_string(&settings)};
    const void *source = d->source;
    map_put(&all->by_source, &source, sizeof source, use);
    PUSH(lib->pool, all->uses, use);
    return use;
}

static void gather(gatherer *all, const instance *owner, const kiln_op_table *table,
                   uint32_t classes)
{
    for (size_t i = 0; i < table->variant_count; i++) {
        const kiln_variant *v = &table->variants[i];
        for (size_t j = 0; j < v->node_count; j++)
            gather(all, owner, v->nodes[j].table, v->classes);
        for (size_t j = 0; j < v->dispatch_count; j++) {
            const void *source = v->dispatches[j].source;
            kernel_use *use = map_get(&all->by_source, &source, sizeof source);
            if (!use) use = add_use(all, owner, table, v, &v->dispatches[j]);
            use->classes |= v->classes & classes;
        }
    }
}

static const char *describe(const library *lib, const kernel_use *use)
{
    text lines = {.pool = lib->pool};
    text_format(&lines, "\n * Classes: %s",
                names_join(lib->pool, &names_classes, use->classes, " "));
    if (use->needs)
        text_format(&lines, "\n * Needs: %s",
                    names_join(lib->pool, &names_features, use->needs, " "));
    if (*use->source->options) {
        text_put(&lines, "\n * Options: ");
        put_comment_text(&lines, use->source->options, " * ");
    }
    return lines.bytes;
}

/* A shader's first piece is its #version line, which even the banner must follow. */
static text *open_file(library *lib, const char *path, const kernel_use *use, const char *details)
{
    text *out = library_add_file(lib, path, NULL, NULL);
    if (use->source->shader) text_put(out, use->source->pieces[0]);
    library_put_banner(lib, out, spec_label(lib, use->owner), details);
    return out;
}

static void put_kernel(text *out, const kernel_use *use)
{
    text_put(out, use->settings);
    for (size_t i = use->source->shader != NULL; i < use->source->piece_count; i++)
        text_put(out, use->source->pieces[i]);
}

/* A bundle holds an op's kernels one after another, each under its own number. It is for reading,
 * so it leaves out the #line directives. */
typedef struct bundle {
    text *contents;
    size_t count;
} bundle;

static const char *add_to_bundle(gatherer *all, const kernel_use *use, const char *folder,
                                 const char *suffix)
{
    library *lib = all->lib;
    const char *path = arena_format(lib->pool, "%s/%s%s", folder, use->owner->name, suffix);
    bundle *file = map_get_name(&all->names, path);
    if (!file) {
        file = NEW(lib->pool, bundle, 1);
        file->contents = open_file(
            lib, path, use, "\n * Define KILN_KERNEL as a kernel's number to compile that one.");
        text_put(file->contents, "#ifndef KILN_KERNEL\n#define KILN_KERNEL 1\n#endif\n");
        map_put_name(&all->names, path, file);
    }
    text whole = {.pool = lib->pool};
    put_kernel(&whole, use);
    text_format(file->contents, "\n#if KILN_KERNEL == %zu /* %s%s */\n", ++file->count, use->name,
                describe(lib, use));
    for (const char *line = whole.bytes, *end; (end = strchr(line, '\n')); line = end + 1)
        if (strncmp(line, "#line ", 6) != 0)
            text_add(file->contents, line, (size_t)(end + 1 - line));
    text_put(file->contents, "#endif\n");
    return arena_format(lib->pool, "%s#%zu", path, file->count);
}

static const char *add_alone(gatherer *all, const kernel_use *use, const char *folder,
                             const char *suffix)
{
    library *lib = all->lib;
    const char *stem = arena_format(lib->pool, "%s/%s", folder, use->name);
    size_t *count = map_get_name(&all->names, stem);
    if (!count) map_put_name(&all->names, stem, count = NEW(lib->pool, size_t, 1));
    const char *path = ++*count > 1 ? arena_format(lib->pool, "%s.%zu%s", stem, *count, suffix)
                                    : arena_format(lib->pool, "%s%s", stem, suffix);
    put_kernel(open_file(lib, path, use, describe(lib, use)), use);
    return path;
}

static bool has_sample(gatherer *all, const kernel_use *use, const char *folder)
{
    const char *key =
        arena_format(all->lib->pool, "%s %s %s", folder, use->owner->name, use->source->kernel);
    const bool found = map_get_name(&all->sampled, key) != NULL;
    map_put_name(&all->sampled, key, all);
    return found;
}

void emit_sources(library *lib)
{
    const map empty = {.pool = lib->pool};
    gatherer all = {lib, .by_source = empty, .names = empty, .sampled = empty};
    for (size_t i = 0; i < lib->result->op_count; i++)
        for (const compile_op *op = &lib->result->ops[i]; op; op = op->next)
            gather(&all, op->instance, op->table, UINT32_MAX);
    lib->kernel_count = all.uses.count;
    for (size_t i = 0; i < all.uses.count; i++) {
        const kernel_use *use = all.uses.items[i];
        const source_form *form = &source_forms[use->owner->table.backend];
        const bool shared = !use->classes || use->classes & (use->classes - 1);
        const char *folder =
            path_join(lib->pool, form->folder,
                      shared ? "common" : names_join(lib->pool, &names_classes, use->classes, ""));
        if (lib->request->samples && has_sample(&all, use, folder)) continue;
        const char *place =
            (lib->request->bundle ? add_to_bundle : add_alone)(&all, use, folder, form->suffix);
        const void *source = use->source;
        map_put(&lib->source_places, &source, sizeof source, (void *)place);
    }
}

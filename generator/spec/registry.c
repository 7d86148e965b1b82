/* Finds specs by name, among the given files and the standard library, and applies `extends`. */
#include "base/bounds.h"
#include "base/builtin.h"
#include "base/files.h"
#include "base/gguf.h"
#include "spec/spec.h"

#include <strings.h>

bool spec_check_version(sources *all, const node *document)
{
    const node *version = node_get(document, "kiln");
    int64_t number = 0;
    if (!version)
        return fault(all, document->at, "missing 'kiln: %d', the format version", SPEC_VERSION);
    if (!node_as_integer(version, &number) || number < 1)
        return fault(all, version->at,
                     "the format version must be a whole number with no quotes, such as %d",
                     SPEC_VERSION);
    if (number > SPEC_VERSION)
        return fault(all, version->at,
                     "format version %s is newer than this Kiln, which reads version %d",
                     version->value.text, SPEC_VERSION);
    return true;
}

static const char *full_name(arena *pool, const char *name, bool standard)
{
    return standard ? arena_format(pool, "std/%s", name) : name;
}

static void add_document(registry *specs, const node *document, bool standard)
{
    sources *all = specs->all;
    if (!node_expect(all, document, NODE_MAP, "a spec") || !spec_check_version(all, document))
        return;
    const node *op = node_get(document, "op"), *pipeline = node_get(document, "pipeline");
    if (!op == !pipeline) {
        fault(all, document->at, "a spec needs exactly one of 'op: NAME' and 'pipeline: NAME'");
        return;
    }
    const node *name = op ? op : pipeline;
    if (!node_expect(all, name, NODE_SCALAR, "the name")) return;
    if (!text_is_identifier(name->value.text)) {
        spec_check_name(all, name, op ? "op" : "pipeline");
        return;
    }
    const char *key = full_name(all->pool, name->value.text, standard);
    const registry_entry *first = map_get_name(&specs->by_name, key);
    if (first) {
        const source *file = source_at(all, first->name->at);
        fault(all, name->at, "'%s' is already defined at %s:%zu", name->value.text, file->path,
              source_line(file, first->name->at));
        return;
    }
    registry_entry *entry = NEW(all->pool, registry_entry, 1);
    *entry = (registry_entry){.name = name, .written = document, .standard = standard};
    specs->by_name.pool = all->pool;
    map_put_name(&specs->by_name, key, entry);
    if (standard)
        PUSH(all->pool, specs->standard, entry);
    else
        PUSH(all->pool, specs->given, entry);
}

static void add_source(registry *specs, const source *file)
{
    node_list documents = {0};
    if (node_parse(specs->all, file, &documents) && !documents.count)
        fault(specs->all, file->base, "the file holds no spec");
    for (size_t i = 0; i < documents.count; i++)
        add_document(specs, documents.items[i], file->builtin);
}

bool registry_add_file(registry *specs, const char *path)
{
    const int faults = specs->all->fault_count;
    const char *suffix = strrchr(path_name(path), '.');
    if (gguf_matches(path) || (suffix && !strcasecmp(suffix, ".onnx")))
        return fault(specs->all, 0,
                     "'%s' is a model, not a spec; `kiln import MODEL --out DIR` writes its spec, "
                     "DIR/model.yaml",
                     path);
    const source *file = source_read(specs->all, path, path_name(path), 0);
    if (file) add_source(specs, file);
    return specs->all->fault_count == faults;
}

static void add_standard(registry *specs)
{
    if (specs->standard.count) return;
    for (size_t i = 0; i < builtin_file_count; i++) {
        const char *path = builtin_files[i].path;
        if (path_name(path) == path + strlen("specs/") && !strncmp(path, "specs/", 6) &&
            path_ends_with(path, ".yaml"))
            add_source(specs, source_builtin(specs->all, path));
    }
}

node_list registry_names(registry *specs, bool standard, size_t first)
{
    if (standard) add_standard(specs);
    arena *pool = specs->all->pool;
    node_list names = {0};
    for (size_t i = first; i < (standard ? specs->standard.count : specs->given.count); i++) {
        const registry_entry *entry = standard ? specs->standard.items[i] : specs->given.items[i];
        if (node_flag(specs->all, entry->written, "abstract", false)) continue;
        PUSH(
            pool, names,
            node_scalar(pool, full_name(pool, entry->name->value.text, standard), entry->name->at));
    }
    return names;
}

registry_entry *registry_find(registry *specs, const node *name)
{
    sources *all = specs->all;
    if (!node_expect(all, name, NODE_SCALAR, "an op's name")) return NULL;
    const char *key = name->value.text;
    if (name->at && source_at(all, name->at)->builtin && !strchr(key, '/'))
        key = full_name(all->pool, key, true);
    if (!strncmp(key, "std/", 4)) add_standard(specs);
    registry_entry *entry = map_get_name(&specs->by_name, key);
    if (entry) return entry;

    hint meant = {.pool = all->pool, .wrong = key};
    for (int standard = 0; standard <= 1; standard++) {
        const node_list names = registry_names(specs, standard, 0);
        for (size_t i = 0; i < names.count; i++) hint_offer(&meant, names.items[i]->value.text);
    }
    const char *standard = full_name(all->pool, key, true);
    fault(all, name->at, "unknown op '%s'%s", key,
          map_get_name(&specs->by_name, standard)
              ? arena_format(all->pool, "; did you mean '%s'?", standard)
              : hint_text(&meant));
    return NULL;
}

static const node *joined(arena *pool, const node *first, const node *second)
{
    node *out = NEW(pool, node, 1);
    *out = (node){.kind = NODE_LIST, .at = second->at};
    out->items = NEW(pool, const node *, node_count(first) + node_count(second));
    for (size_t i = 0; i < node_count(first); i++) out->items[out->count++] = node_item(first, i);
    for (size_t i = 0; i < node_count(second); i++) out->items[out->count++] = node_item(second, i);
    return out;
}

static const node *extend(arena *pool, const node *base, const node *own)
{
    static const char *const merged[] = {"args", "let", "params"};
    const node *none = node_scalar(pool, "", own->at);
    const node *out = node_with(pool, base, "abstract", none);
    /* An op that is made from a move may well do more than move. */
    if (node_get(base, "views")) out = node_with(pool, out, "views", none);
    if (node_get(own, "body") || node_get(own, "template") || node_get(own, "steps")) {
        static const char *const code[] = {"body", "template", "steps"};
        for (size_t i = 0; i < COUNT_OF(code); i++)
            if (node_get(out, code[i])) out = node_with(pool, out, code[i], none);
    }
    out = node_merge(pool, out, own);
    for (size_t i = 0; i < COUNT_OF(merged); i++) {
        const node *both = node_merge(pool, node_get(base, merged[i]), node_get(own, merged[i]));
        if (both) out = node_with(pool, out, merged[i], both);
    }
    const node *require = node_get(own, "require");
    if (!require) return out;
    return node_with(pool, out, "require", joined(pool, node_get(base, "require"), require));
}

static const node *entry_keys(registry *specs, registry_entry *entry)
{
    const node *parent = node_get(entry->written, "extends");
    if (!parent) return entry->written;
    if (entry->keys) return entry->keys;
    if (entry->extending || specs->depth >= LIMIT_NESTING) {
        fault(specs->all, parent->at, "'extends' goes in a circle, or more than %d deep",
              LIMIT_NESTING);
        return NULL;
    }
    entry->extending = true;
    specs->depth++;
    const node *base = registry_keys(specs, parent);
    specs->depth--;
    entry->extending = false;
    if (base) entry->keys = extend(specs->all->pool, base, entry->written);
    return entry->keys;
}

const node *registry_keys(registry *specs, const node *name)
{
    registry_entry *entry = registry_find(specs, name);
    return entry ? entry_keys(specs, entry) : NULL;
}

#include "passes/tuning.h"

#include "base/builtin.h"
#include "base/files.h"

#define BUILTIN_FOLDER "specs/tuning/"

typedef enum reach { REACH_MODEL, REACH_FAMILY, REACH_CLASS, REACH_ALL, REACH_END } reach;

static void read_entry(tuning *out, const node *keys)
{
    sources *all = out->all;
    if (!node_expect(all, keys, NODE_MAP, "a tuning entry")) return;
    node_check_keys(all, keys,
                    "op backend class family model precision storage when variant params "
                    "workgroup doc measured");
    const tuning_entry entry = {
        .keys = keys,
        .op = node_text(all, keys, "op"),
        .family = node_text(all, keys, "family"),
        .model = node_text(all, keys, "model"),
        .backends = node_members(all, node_get(keys, "backend"), &names_backends),
        .classes = node_members(all, node_get(keys, "class"), &names_classes),
        .precisions = node_members(all, node_get(keys, "precision"), &names_precisions),
        .storages = node_members(all, node_get(keys, "storage"), &names_storages),
    };
    if (entry.family) spec_check_family(all, node_get(keys, "family"), entry.classes);
    if (entry.model) spec_check_model(all, node_get(keys, "model"));
    const node *params = node_get(keys, "params"), *workgroup = node_get(keys, "workgroup");
    node_expect(all, params, NODE_MAP, "'params'");
    node_expect(all, node_get(keys, "measured"), NODE_MAP, "'measured'");
    if (workgroup && (node_count(workgroup) < 1 || node_count(workgroup) > 3))
        fault(all, workgroup->at, "'workgroup' has one to three sizes");
    /* With only `measured`, it records that nothing beat the usual choice. */
    if (!node_text(all, keys, "variant") && (params || workgroup || !node_get(keys, "measured")))
        fault(all, keys->at, "a tuning entry needs a 'variant'; the op's own body is 'default'");
    if (entry.op)
        PUSH(all->pool, out->entries, entry);
    else
        fault(all, keys->at, "a tuning entry needs an 'op', such as std/matmul");
}

bool tuning_read(tuning *out, const source *file)
{
    sources *all = out->all;
    const int faults = all->fault_count;
    node_list documents = {0};
    if (!file || !node_parse(all, file, &documents)) return false;
    for (size_t i = 0; i < documents.count; i++) {
        const node *document = documents.items[i], *list = node_get(document, "tuning");
        if (!node_expect(all, document, NODE_MAP, "a tuning file") ||
            !spec_check_version(all, document))
            continue;
        if (!list) {
            fault(all, document->at, "a tuning file needs a list under 'tuning'");
        } else if (node_check_keys(all, document, "kiln tuning") &&
                   node_expect(all, list, NODE_LIST, "'tuning'")) {
            for (size_t j = 0; j < list->count; j++) read_entry(out, list->items[j]);
        }
    }
    return all->fault_count == faults;
}

bool tuning_load(tuning *out, const compile_request *request)
{
    sources *all = out->all;
    out->trial = request->trial != NULL;
    if (out->trial) return tuning_read(out, source_text(all, "<candidate>", request->trial));

    bool ok = true;
    for (size_t i = 0; i < request->tuning_count; i++) {
        const char *path = request->tunings[i];
        ok &= tuning_read(out, source_read(all, path, path_name(path), 0));
    }
    for (size_t i = 0; i < builtin_file_count; i++)
        if (strncmp(builtin_files[i].path, BUILTIN_FOLDER, strlen(BUILTIN_FOLDER)) == 0)
            ok &= tuning_read(out, source_builtin(all, builtin_files[i].path));
    return ok;
}

void tuning_check_ops(const tuning *measured, registry *specs)
{
    for (size_t i = 0; i < measured->entries.count; i++) {
        const node *name = node_get(measured->entries.items[i].keys, "op");
        if (!source_at(measured->all, name->at)->builtin && !strncmp(name->value.text, "std/", 4))
            registry_keys(specs, name);
    }
}

static reach reach_of(const tuning_entry *entry)
{
    if (entry->model) return REACH_MODEL;
    if (entry->family) return REACH_FAMILY;
    return entry->classes ? REACH_CLASS : REACH_ALL;
}

static bool is_for(const tuning_entry *entry, const spec *op)
{
    const size_t prefix = strncmp(entry->op, "std/", 4) == 0 ? 4 : 0;
    return op->standard == (prefix != 0) && strcmp(entry->op + prefix, op->name) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the parser allows. */
static bool same_words(const node *a, const node *b)
{
    if (!a || !b || a->kind != b->kind) return a == b;
    if (a->kind == NODE_SCALAR) return strcmp(a->value.text, b->value.text) == 0;
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) same = same_words(a->items[i], b->items[i]);
    return same;
}

static bool same_case(const node *a, const node *b)
{
    static const char *const keys[] = {"op",        "class",   "family", "model",
                                       "precision", "storage", "when"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!same_words(node_get(a, keys[i]), node_get(b, keys[i]))) return false;
    return true;
}

bool tuning_same_scope(const node *a, const node *b)
{
    return same_case(a, b) && same_words(node_get(a, "backend"), node_get(b, "backend"));
}

/* An entry with no back end keeps off those where the same case was measured, even if nothing won
 * there. Kiln's own entries stay, since the tuner measures against them. */
static uint32_t other_backends(const tuning *measured, const tuning_entry *entry)
{
    if (entry->backends) return ~entry->backends;
    if (source_at(measured->all, entry->keys->at)->builtin) return 0;
    uint32_t others = 0;
    for (size_t i = 0; i < measured->entries.count; i++) {
        const tuning_entry *rival = &measured->entries.items[i];
        if (rival->backends && same_case(rival->keys, entry->keys)) others |= rival->backends;
    }
    return others;
}

/* Whether `owner` has the name that `meant` looks for. Offers it the others. */
static bool declares(const node *owner, hint *meant)
{
    for (size_t i = 0; owner && owner->kind == NODE_MAP && i < owner->count; i++) {
        if (strcmp(owner->keys[i]->value.text, meant->wrong) == 0) return true;
        hint_offer(meant, owner->keys[i]->value.text);
    }
    return false;
}

static void check_params(sources *all, const node *params, const spec *op, const variant_spec *of)
{
    for (size_t i = 0; params && i < params->count; i++) {
        hint meant = {.pool = all->pool, .wrong = params->keys[i]->value.text};
        bool found = declares(op->params, &meant) || declares(of->params, &meant);
        for (size_t j = 0; j < of->steps.count; j++)
            found = found || declares(of->steps.items[j].params, &meant);
        for (size_t j = 0; j < node_count(of->tune); j++)
            found = found || declares(node_item(of->tune, j), &meant);
        if (!found)
            fault(all, params->keys[i]->at, "the variant '%s' has no param '%s'%s", of->name,
                  meant.wrong, hint_text(&meant));
    }
}

/* Narrows a set of the variant's to the entry's. */
static bool narrow(sources *all, const tuning_entry *entry, const char *key, uint32_t wanted,
                   uint32_t *members)
{
    if (!wanted) return true;
    *members = *members ? *members & wanted : wanted;
    return *members ||
           fault(all, node_get(entry->keys, key)->at, "the variant '%s' is not for this %s",
                 node_text(all, entry->keys, "variant"), key);
}

static void add_copy(sources *all, const tuning_entry *entry, const variant_spec *original,
                     variant_list *out)
{
    variant_spec copy = *original;
    if (!narrow(all, entry, "class", entry->classes, &copy.classes) ||
        !narrow(all, entry, "precision", entry->precisions, &copy.precisions) ||
        !narrow(all, entry, "storage", entry->storages, &copy.storages))
        return;
    if (entry->family) copy.family = entry->family;
    copy.model = entry->model;
    copy.tuned = true;
    copy.cost = NULL; /* A measurement goes before any estimate. */
    copy.tuned_params = node_get(entry->keys, "params");
    copy.params = node_merge(all->pool, copy.params, copy.tuned_params);

    /* A list with no room to spare is copied when it grows, so the original keeps its own. */
    copy.when.capacity = copy.when.count;
    const node *when = node_get(entry->keys, "when");
    for (size_t i = 0; i < node_count(when); i++) PUSH(all->pool, copy.when, node_item(when, i));

    const node *workgroup = node_get(entry->keys, "workgroup");
    if (workgroup && copy.steps.count) {
        copy.steps.items =
            arena_copy(all->pool, copy.steps.items, copy.steps.count * sizeof(step_spec));
        copy.steps.items[copy.steps.count - 1].workgroup = workgroup;
    }
    PUSH(all->pool, *out, copy);
}

const node *tuning_retired_name(const spec *op, const node *entry)
{
    const node *name = node_get(entry, "variant"), *params = node_get(entry, "params");
    bool exists = false, replaced = false;
    for (size_t i = 0; name && i < op->variants.count; i++) {
        const variant_spec *variant = &op->variants.items[i];
        replaced |= spec_names_hold(variant->replaces, name->value.text);
        if (strcmp(variant->name, name->value.text) != 0) continue;
        exists = true;
        for (size_t j = 0; params && j < params->count; j++)
            if (spec_names_hold(variant->retired_params, params->keys[j]->value.text))
                return params->keys[j];
    }
    return replaced && !exists ? name : NULL;
}

/* A variant that lists several families is in the op once for each. */
static void add_copies(sources *all, const tuning_entry *entry, const spec *op, variant_list *out)
{
    const node *name = node_get(entry->keys, "variant");
    if (!name) return;
    const node *retired = tuning_retired_name(op, entry->keys);
    if (retired) {
        warning(all, retired->at, "the %s '%s' is retired, so this entry is skipped; tune %s again",
                retired == name ? "variant" : "param", retired->value.text, entry->op);
        return;
    }
    hint meant = {.pool = all->pool, .wrong = name->value.text};
    bool named = false, found = false;
    for (size_t i = 0; i < op->variants.count; i++) {
        const variant_spec *variant = &op->variants.items[i];
        if (strcmp(variant->name, meant.wrong) != 0) {
            hint_offer(&meant, variant->name);
            continue;
        }
        named = true;
        if (entry->family && variant->family && strcmp(entry->family, variant->family) != 0)
            continue;
        found = true;
        check_params(all, node_get(entry->keys, "params"), op, variant);
        add_copy(all, entry, variant, out);
    }
    if (!named)
        fault(all, name->at, "%s has no variant '%s'%s", entry->op, meant.wrong, hint_text(&meant));
    else if (!found)
        fault(all, node_get(entry->keys, "family")->at, "the variant '%s' is not for this family",
              meant.wrong);
}

void tuning_apply(const tuning *measured, spec *op)
{
    sources *all = measured->all;
    variant_list out = {0};
    for (int level = 0; level < 2 * REACH_END; level++) {
        for (size_t i = 0; i < measured->entries.count; i++) {
            const tuning_entry *entry = &measured->entries.items[i];
            const int own_level = (int)reach_of(entry) + (entry->backends ? 0 : REACH_END);
            if (own_level != level || !is_for(entry, op)) continue;
            size_t copy = out.count;
            add_copies(all, entry, op, &out);
            while (copy < out.count) out.items[copy++].not_on = other_backends(measured, entry);
        }
    }
    if (!out.count) return;
    for (size_t i = 0; !measured->trial && i < op->variants.count; i++)
        PUSH(all->pool, out, op->variants.items[i]);
    op->variants = out;
}

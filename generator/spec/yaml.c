/* Builds nodes from libyaml's events. */
#include "base/bounds.h"
#include "spec/node.h"

#include <yaml.h>

typedef struct reader {
    sources *all;
    const source *file;
    yaml_parser_t parser;
    yaml_event_t event;
    map anchors;
    size_t characters, bytes; /* The same place, since libyaml counts characters. */
} reader;

static origin mark_origin(reader *r, yaml_mark_t mark)
{
    const char *bytes = r->file->text;
    for (; r->characters > mark.index; r->characters--)
        while (--r->bytes && ((unsigned char)bytes[r->bytes] & 0xc0) == 0x80) continue;
    for (; r->characters < mark.index && r->bytes < r->file->size; r->characters++)
        while (((unsigned char)bytes[++r->bytes] & 0xc0) == 0x80) continue;
    return r->file->base + (origin)r->bytes;
}

/* What editors and web pages put in, which libyaml's own message does not name. */
static const char *likely_cause(const reader *r, origin at)
{
    const source *file = r->file;
    const char *here = file->text + (at - file->base), *unbroken = strstr(file->text, "\xc2\xa0");
    if (*here == '\t') return "; YAML is indented with spaces, not tabs";
    if (!strncmp(here, "```", 3)) return "; remove the Markdown fence";
    if (!unbroken || unbroken > here) return "";
    return arena_format(r->all->pool, "; line %zu has a no-break space, which YAML reads as text",
                        source_line(file, file->base + (origin)(unbroken - file->text)));
}

static bool advance(reader *r)
{
    yaml_event_delete(&r->event);
    if (yaml_parser_parse(&r->parser, &r->event)) return true;
    const yaml_parser_t *p = &r->parser;
    if (p->error == YAML_READER_ERROR)
        return fault(r->all, 0, "%s:%zu: %s; save the file as UTF-8 text", r->file->path,
                     source_line(r->file, r->file->base + (origin)p->problem_offset), p->problem);
    const origin at = mark_origin(r, p->problem_mark);
    return fault(r->all, at, "%s%s%s%s", p->problem ? p->problem : "cannot read YAML",
                 p->context ? " " : "", p->context ? p->context : "", likely_cause(r, at));
}

/* Finds each byte of a scalar in the file, past quotes, indentation and folded line ends. */
static const origin *trace(reader *r, const snippet *value, origin end)
{
    const char *bytes = r->file->text - r->file->base;
    origin *origins = NEW(r->all->pool, origin, value->size + 1);
    const yaml_scalar_style_t style = r->event.data.scalar.style;
    origin at = value->at;
    while (at < end && (bytes[at] == '&' || bytes[at] == '!')) {
        at += (origin)strcspn(bytes + at, " \n");
        at += (origin)strspn(bytes + at, " \n");
    }
    if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE)
        at += (origin)strcspn(bytes + at, "\n") + 1;
    else if (style != YAML_PLAIN_SCALAR_STYLE)
        at++;
    for (size_t i = 0; i <= value->size; i++) {
        const char c = value->text[i];
        origin found = at;
        while (found < end && bytes[found] != c && strchr(" \t\n\\'", bytes[found])) found++;
        const bool match = found < end && bytes[found] == c;
        origins[i] = match ? found : at < end ? at : end;
        const bool escaped = found > at && bytes[found - 1] == '\\';
        if (match || escaped) at = found + 1;
    }
    return origins;
}

static const node *read_node(reader *r, size_t depth);

static bool read_scalar(reader *r, node *out)
{
    const size_t size = r->event.data.scalar.length;
    out->value =
        (snippet){arena_copy(r->all->pool, r->event.data.scalar.value, size), size, NULL, out->at};
    if (strlen(out->value.text) != size) return fault(r->all, out->at, "text holds a zero byte");
    out->plain = r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    out->value.origins = trace(r, &out->value, mark_origin(r, r->event.end_mark));
    return true;
}

/* Applies YAML's merge key, and refuses other keys that come twice. */
static bool settle_keys(reader *r, node *out)
{
    arena pool = {0};
    map seen = {.pool = &pool};
    const node *merged = NULL;
    const int faults = r->all->fault_count;
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        const node *key = out->keys[i], *first = NULL;
        if (!node_expect(r->all, key, NODE_SCALAR, "a key")) continue;
        if ((first = map_get_name(&seen, key->value.text)))
            fault(r->all, key->at, "duplicate key '%s'; the first is on line %zu", key->value.text,
                  source_line(r->file, first->at));
        map_put_name(&seen, key->value.text, (void *)key);
        if (key->plain && !strcmp(key->value.text, "<<")) {
            if (node_expect(r->all, out->items[i], NODE_MAP, "'<<'")) merged = out->items[i];
            continue;
        }
        out->keys[kept] = key;
        out->items[kept++] = out->items[i];
    }
    arena_free(&pool);
    out->count = kept;
    if (merged && merged->count + kept > LIMIT_NAMES)
        return fault(r->all, out->at, "a merge passes the limit of %d keys", LIMIT_NAMES);
    if (merged) *out = *node_merge(r->all->pool, merged, out);
    return r->all->fault_count == faults;
}

static bool read_collection(reader *r, node *out, size_t depth)
{
    node_list keys = {0}, items = {0};
    for (bool is_key = out->kind == NODE_MAP;; is_key = out->kind == NODE_MAP && !is_key) {
        if (!advance(r)) return false;
        if (r->event.type == YAML_SEQUENCE_END_EVENT || r->event.type == YAML_MAPPING_END_EVENT)
            break;
        const node *item = read_node(r, depth + 1);
        if (!item) return false;
        PUSH(r->all->pool, *(is_key ? &keys : &items), item);
        if (item->depth >= out->depth) out->depth = item->depth + 1;
        if ((out->weight += item->weight) > LIMIT_YAML_NODES)
            return fault(r->all, out->at,
                         "with aliases expanded, this passes the limit of %d nodes",
                         LIMIT_YAML_NODES);
    }
    out->count = items.count;
    out->keys = keys.items;
    out->items = items.items;
    return out->kind == NODE_LIST || settle_keys(r, out);
}

static const node *read_node(reader *r, size_t depth)
{
    const yaml_event_t *event = &r->event;
    const origin at = mark_origin(r, event->start_mark);
    const char *alias = event->type == YAML_ALIAS_EVENT ? (char *)event->data.alias.anchor : NULL;
    const node *known = alias ? map_get_name(&r->anchors, alias) : NULL;
    if (depth + (known ? known->depth : 0) > LIMIT_NESTING) {
        fault(r->all, at, "nested deeper than the limit of %d", LIMIT_NESTING);
        return NULL;
    }
    if (alias && !known) fault(r->all, at, "no anchor '&%s' is complete before this alias", alias);
    if (alias) return known;

    node *out = NEW(r->all->pool, node, 1);
    *out = (node){.at = at, .weight = 1};
    const yaml_char_t *anchor = event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        out->kind = NODE_LIST;
        anchor = event->data.sequence_start.anchor;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        out->kind = NODE_MAP;
        anchor = event->data.mapping_start.anchor;
    }
    const char *name = anchor ? arena_format(r->all->pool, "%s", (const char *)anchor) : NULL;
    if (!(out->kind == NODE_SCALAR ? read_scalar(r, out) : read_collection(r, out, depth)))
        return NULL;
    if (name) map_put_name(&r->anchors, name, out);
    return out;
}

bool node_parse(sources *all, const source *file, node_list *documents)
{
    reader r = {.all = all, .file = file, .anchors = {.pool = all->pool}};
    if (!yaml_parser_initialize(&r.parser)) return fault(all, 0, "out of memory");
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)file->text, file->size);
    bool ok = true;
    size_t weight = 0;
    while (ok && (ok = advance(&r)) && r.event.type != YAML_STREAM_END_EVENT) {
        if (r.event.type != YAML_DOCUMENT_START_EVENT) continue;
        const node *document = advance(&r) ? read_node(&r, 0) : NULL;
        ok = document != NULL;
        if (ok && (weight += document->weight) > LIMIT_YAML_NODES)
            ok =
                fault(all, document->at, "the file passes the limit of %d nodes", LIMIT_YAML_NODES);
        if (ok && !node_is_null(document)) PUSH(all->pool, *documents, document);
    }
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return ok;
}

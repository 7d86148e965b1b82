/* YAML documents as trees whose nodes know their place in the file. */
#ifndef KILN_SPEC_NODE_H
#define KILN_SPEC_NODE_H

#include "base/names.h"
#include "base/source.h"

typedef enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAP } node_kind;

typedef struct node {
    node_kind kind;
    origin at;
    snippet value; /* Of a scalar. */
    bool plain;    /* Not quoted, so it may be a number, a boolean or null. */
    size_t count;
    const struct node **keys, **items; /* A map has both. */
    size_t weight, depth;              /* With aliases expanded. */
} node;

typedef LIST(const node *) node_list;

/* Appends the file's documents, but not empty ones. False after a fault. */
bool node_parse(sources *all, const source *file, node_list *documents);

/* NULL if `owner` is NULL or not a map, or if the key is missing or null. */
const node *node_get(const node *owner, const char *key);
/* Where the key itself is, or else the map. */
origin node_key_at(const node *owner, const char *key);
/* `base` with the entries of `over` put in or on top. Either may be NULL. */
const node *node_merge(arena *pool, const node *base, const node *over);
const node *node_with(arena *pool, const node *base, const char *key, const node *value);
const node *node_scalar(arena *pool, const char *value, origin at);

/* A list's items; a lone value counts as a list of one, and NULL as an empty one. */
size_t node_count(const node *list);
const node *node_item(const node *list, size_t index);

bool node_is_null(const node *in);
bool node_as_integer(const node *in, int64_t *out);
bool node_as_real(const node *in, double *out);
bool node_as_boolean(const node *in, bool *out);

/* These report a fault if the node is not what is asked for. A NULL node is no fault. */
bool node_expect(sources *all, const node *in, node_kind kind, const char *what);
/* `keys` are parted by spaces. */
bool node_check_keys(sources *all, const node *owner, const char *keys);
/* NULL if it is missing. */
const char *node_text(sources *all, const node *owner, const char *key);
bool node_flag(sources *all, const node *owner, const char *key, bool missing);
/* The member that it names, or -1. */
int node_member(sources *all, const node *name, const name_set *set);
/* The set of KILN_BIT that one name, or a list of them, stands for. */
uint32_t node_members(sources *all, const node *names, const name_set *set);
/* The same for features and quirks, which may be more than 32. */
uint64_t node_wide_members(sources *all, const node *names, const name_set *set);

#endif

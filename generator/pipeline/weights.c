/* Reads where each tensor lies in a safetensors file: an 8-byte size, a JSON header, then data. */
#include "base/bounds.h"
#include "base/files.h"
#include "pipeline/graph.h"

#include <errno.h>
#include <stdio.h>

static bool read_file(gen *g, FILE *file, origin at, weights_file *out)
{
    enum { BLOCK = 1 << 20 };
    uint8_t start[8] = {0};
    uint64_t header_size = 0;
    const bool has_size = fread(start, 1, sizeof start, file) == sizeof start;
    for (int i = 0; i < 8; i++) header_size |= (uint64_t)start[i] << 8 * i;
    char *header = has_size && header_size <= LIMIT_FILE_BYTES
                       ? arena_alloc(&g->pool, (size_t)header_size + 1)
                       : NULL;
    if (!header || fread(header, 1, (size_t)header_size, file) != header_size || *header != '{')
        return fault(&g->all, at, "'%s' is not a whole safetensors file", out->path);
    out->data_start = sizeof start + header_size;

    /* JSON is YAML. */
    node_list documents = {0};
    if (!node_parse(&g->all, source_text(&g->all, out->path, header), &documents)) return false;
    out->header = documents.items[0];
    out->tensors.pool = &g->pool;
    for (size_t i = 0; i < out->header->count; i++)
        if (strcmp(out->header->keys[i]->value.text, "__metadata__") != 0)
            map_put_name(&out->tensors, out->header->keys[i]->value.text,
                         (void *)out->header->items[i]);

    arena pool = {0};
    void *block = arena_alloc(&pool, BLOCK);
    bool ok = fseek(file, 0, SEEK_SET) == 0;
    for (size_t size; ok && (size = fread(block, 1, BLOCK, file)); out->size += size)
        out->hash = kiln_hash(out->hash, block, size);
    arena_free(&pool);
    return (ok && !ferror(file)) ||
           fault(&g->all, at, "cannot read '%s': %s", out->path, strerror(errno));
}

bool weights_open(gen *g, const node *name, weights_file *out)
{
    out->path = path_join(&g->pool, path_folder(&g->pool, source_at(&g->all, name->at)->path),
                          name->value.text);
    FILE *file = fopen(out->path, "rb");
    if (!file) return fault(&g->all, name->at, "cannot read '%s': %s", out->path, strerror(errno));
    source_depend(&g->all, out->path);
    const bool ok = read_file(g, file, name->at, out);
    fclose(file);
    return ok;
}

static bool natural_item(const node *list, size_t index, int64_t *out)
{
    return index < node_count(list) && node_as_integer(node_item(list, index), out) && *out >= 0;
}

bool weights_tensor(gen *g, const weights_file *file, const char *name, origin at, arg *out)
{
    static const char *const spelt[KILN_TYPE_END] = {
        [KILN_F32] = "F32", [KILN_F16] = "F16", [KILN_I8] = "I8",    [KILN_U8] = "U8",
        [KILN_I16] = "I16", [KILN_U16] = "U16", [KILN_I32] = "I32",  [KILN_U32] = "U32",
        [KILN_I64] = "I64", [KILN_U64] = "U64", [KILN_BOOL] = "BOOL"};
    const node *entry = map_get_name(&file->tensors, name);
    const node *shape = node_get(entry, "shape"), *range = node_get(entry, "data_offsets");
    const char *dtype = node_text(&g->all, entry, "dtype");
    const int type =
        dtype ? names_find(&(name_set){.names = spelt, .count = KILN_TYPE_END}, dtype) : -1;
    if (type < 0)
        return fault(&g->all, at, "the weight '%s' has the type %s, which Kiln lacks", name,
                     dtype ? dtype : "(none)");
    if (node_count(shape) > KILN_MAX_RANK)
        return fault(&g->all, at, "the weight '%s' has more than %d axes", name, KILN_MAX_RANK);

    *out = (arg){.name = name,
                 .at = at,
                 .object = "tensor",
                 .kind = KILN_KIND_TENSOR,
                 .flags = KILN_ARG_READ | KILN_ARG_CONST | KILN_ARG_OWNED | KILN_ARG_WEIGHT,
                 .types = {(uint8_t)type},
                 .type_count = 1,
                 .same_type_as = -1,
                 .lanes = 1,
                 .max_rank = KILN_MAX_RANK,
                 .data_type = (kiln_type)type,
                 .data_rank = (int)node_count(shape)};
    int64_t bytes = names_type_size((kiln_type)type), begin = 0, end = 0;
    bool ok = shape && natural_item(range, 0, &begin) && natural_item(range, 1, &end);
    for (int i = 0; ok && i < out->data_rank; i++)
        ok = natural_item(shape, (size_t)i, &out->data_shape[i]) &&
             kiln_code_multiply(bytes, out->data_shape[i], &bytes);
    out->weight_offset = file->data_start + (uint64_t)begin;
    if (ok && end - begin == bytes && file->data_start + (uint64_t)end <= file->size) return true;
    return fault(&g->all, at,
                 "'%s' is damaged or cut short: the weight '%s' does not fit its place", file->path,
                 name);
}

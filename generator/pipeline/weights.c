#include "pipeline/weights.h"

#include "base/files.h"
#include "base/gguf.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

/* A vector of floats or halves is numbers. Any other tensor is rows of bytes. */
static safetensors_entry entry_of(const gguf_tensor *tensor)
{
    const char *format = tensor->format.name;
    safetensors_entry entry = {.name = tensor->name,
                               .dtype = tensor->format.bytes ? "U8" : format,
                               .encoding = format,
                               .rank = 2,
                               .shape = {tensor->rows, tensor->row_bytes},
                               .begin = (int64_t)tensor->offset,
                               .end = (int64_t)tensor->offset + tensor->rows * tensor->row_bytes};
    if (tensor->rank == 1 && (!strcmp(format, "f32") || !strcmp(format, "f16"))) {
        entry.dtype = strcmp(format, "f32") ? "F16" : "F32";
        entry.rank = 1;
        entry.shape[0] = tensor->shape[0];
    }
    return entry;
}

static bool read_header(gen *g, FILE *file, origin at, weights_file *out)
{
    const char *wrong = NULL;
    if (gguf_matches(out->path)) {
        gguf_formats formats = {0};
        gguf_header header = {0};
        if (!gguf_load_formats(&g->box, at, &formats)) return false;
        wrong = gguf_read(&g->pool, file, &formats, &header);
        out->header.data_start = header.data_start;
        for (size_t i = 0; !wrong && i < header.tensors.count; i++)
            PUSH(&g->pool, out->header.entries, entry_of(&header.tensors.items[i]));
    } else {
        wrong = safetensors_read(&g->pool, file, &out->header);
    }
    return !wrong || fault(&g->all, at, "'%s' %s", out->path, wrong);
}

static bool hash_file(FILE *file, uint64_t *hash)
{
    arena pool = {0};
    void *piece = arena_raw(&pool, KILN_PIECE_BYTES);
    const bool ok = fseek(file, 0, SEEK_SET) == 0;
    for (size_t size, number = 0; ok && (size = fread(piece, 1, KILN_PIECE_BYTES, file));)
        *hash += kiln_hash_piece(number++, piece, size);
    arena_free(&pool);
    return ok && !ferror(file);
}

static bool read_file(gen *g, FILE *file, origin at, weights_file *out)
{
    if (!read_header(g, file, at, out)) return false;
    out->tensors.pool = &g->pool;
    for (size_t i = 0; i < out->header.entries.count; i++) {
        safetensors_entry *entry = &out->header.entries.items[i];
        map_put_name(&out->tensors, entry->name, entry);
    }
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !(g->request->unhashed || hash_file(file, &out->hash)))
        return fault(&g->all, at, "cannot read '%s': %s", out->path, strerror(errno));
    out->size = (uint64_t)status.st_size;
    return true;
}

/* Build tools drop `..` and the name before it, which goes astray where that is a link. */
static const char *dependency_of(arena *pool, const char *path)
{
    return strstr(path, "/../") ? path_resolve_folder(pool, path) : path;
}

bool weights_open(gen *g, const spec *pipeline, weights_file *out)
{
    const node *name = pipeline->weights;
    out->path = spec_weights_path(&g->all, pipeline);
    const weights_file *known = map_get_name(&g->weights, out->path);
    if (known) {
        *out = *known;
        return true;
    }
    FILE *file = fopen(out->path, "rb");
    if (!file) return fault(&g->all, name->at, "cannot read '%s': %s", out->path, strerror(errno));
    source_depend(&g->all, dependency_of(&g->pool, out->path));
    const bool ok = read_file(g, file, name->at, out);
    fclose(file);
    if (ok) map_put_name(&g->weights, out->path, arena_copy(&g->pool, out, sizeof *out));
    return ok;
}

bool weights_tensor(gen *g, const weights_file *file, const char *name, origin at, arg *out)
{
    static const char *const spelt[KILN_TYPE_END] = {
        [KILN_F32] = "F32", [KILN_F16] = "F16", [KILN_I8] = "I8",    [KILN_U8] = "U8",
        [KILN_I16] = "I16", [KILN_U16] = "U16", [KILN_I32] = "I32",  [KILN_U32] = "U32",
        [KILN_I64] = "I64", [KILN_U64] = "U64", [KILN_BOOL] = "BOOL"};
    const safetensors_entry *entry = map_get_name(&file->tensors, name);
    const int type = names_find(&(name_set){.names = spelt, .count = KILN_TYPE_END}, entry->dtype);
    if (type < 0)
        return fault(&g->all, at,
                     "the weight '%s' has the type %s, which Kiln lacks; save it as F32 or F16",
                     name, *entry->dtype ? entry->dtype : "(none)");
    if (entry->rank > KILN_MAX_RANK)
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
                 .data_rank = (int)entry->rank,
                 .holds = {name, entry->encoding}};
    int64_t bytes = names_type_size((kiln_type)type);
    bool ok = entry->begin >= 0 && entry->end >= entry->begin;
    for (int i = 0; ok && i < out->data_rank; i++) {
        out->data_shape[i] = entry->shape[i];
        ok = entry->shape[i] >= 0 && kiln_code_multiply(bytes, entry->shape[i], &bytes);
    }
    const uint64_t start = file->header.data_start;
    out->weight_offset = start + (uint64_t)entry->begin;
    if (ok && entry->end - entry->begin == bytes && start + (uint64_t)entry->end <= file->size)
        return true;
    return fault(&g->all, at,
                 "'%s' is damaged or cut short: the weight '%s' does not fit its place", file->path,
                 name);
}

static float first_beyond_halves(FILE *file, int64_t count)
{
    float block[4096];
    for (size_t got; count > 0 && (got = fread(block, sizeof *block, COUNT_OF(block), file));)
        for (size_t i = 0; i < got && count-- > 0; i++)
            if (fabsf(block[i]) >= BEYOND_HALVES && isfinite(block[i])) return block[i];
    return 0;
}

bool weights_check_halves(gen *g, const weights_file *weights, const arg *a, origin at)
{
    if (!(a->flags & KILN_ARG_WEIGHT) || a->data_type != KILN_F32) return true;
    int64_t count = 1;
    for (int i = 0; i < a->data_rank; i++) count *= a->data_shape[i];
    FILE *file = fopen(weights->path, "rb");
    if (!file) return true;
    const float found =
        fseeko(file, (off_t)a->weight_offset, SEEK_SET) ? 0 : first_beyond_halves(file, count);
    fclose(file);
    if (found != 0)
        warning(&g->all, at,
                "the weight '%s' holds %g, which is infinite in mixed and f16; give this step "
                "'precision: f32'",
                a->name, (double)found);
    return found == 0;
}

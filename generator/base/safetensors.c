#include "base/safetensors.h"

#include "base/bounds.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

static const char *text_of(arena *pool, const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return arena_format(pool, "%s", value ? value : "");
}

static int64_t item_of(const json_t *list, size_t index)
{
    const json_t *item = json_array_get(list, index);
    return json_is_integer(item) ? json_integer_value(item) : -1;
}

static safetensors_entry read_entry(arena *pool, const char *name, const json_t *keys)
{
    const json_t *shape = json_object_get(keys, "shape");
    const json_t *range = json_object_get(keys, "data_offsets");
    const bool whole = json_is_array(shape) && json_array_size(range) == 2;
    safetensors_entry entry = {.name = arena_format(pool, "%s", name),
                               .dtype = text_of(pool, keys, "dtype"),
                               .rank = json_array_size(shape),
                               .begin = whole ? item_of(range, 0) : -1,
                               .end = item_of(range, 1)};
    for (size_t i = 0; i < entry.rank && i < KILN_MAX_RANK; i++) entry.shape[i] = item_of(shape, i);
    return entry;
}

const char *safetensors_read(arena *pool, FILE *file, safetensors_header *out)
{
    static const char not_whole[] = "is not a whole safetensors file";
    uint8_t start[8];
    struct stat status;
    if (fread(start, 1, sizeof start, file) != sizeof start || fstat(fileno(file), &status) != 0)
        return not_whole;
    uint64_t size = 0;
    for (int i = 0; i < 8; i++) size |= (uint64_t)start[i] << 8 * i;
    if (size > (uint64_t)status.st_size) return not_whole;
    if (size > LIMIT_FILE_BYTES)
        return arena_format(pool, "has a header larger than the limit of %d MiB",
                            LIMIT_FILE_BYTES >> 20);
    char *json = arena_alloc(pool, (size_t)size + 1);
    if (fread(json, 1, (size_t)size, file) != size) return not_whole;

    json_error_t error;
    json_t *root = json_loads(json, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (!root)
        return arena_format(pool, "has a bad header at byte %d: %s", error.position + 8,
                            error.text);
    *out = (safetensors_header){.data_start = sizeof start + size};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(root, name, value)
    {
        if (strcmp(name, "__metadata__") == 0)
            out->writer = text_of(pool, value, "generator");
        else
            PUSH(pool, out->entries, read_entry(pool, name, value));
    }
    const bool is_object = json_is_object(root);
    json_decref(root);
    return is_object ? NULL : "has a header that is not a JSON object";
}

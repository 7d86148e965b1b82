#include "base/gguf.h"

#include "base/bounds.h"
#include "base/files.h"
#include "kiln_table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { TYPE_F32 = 6, TYPE_BOOL, TYPE_STRING, TYPE_ARRAY, TYPE_F64 = 12, TYPE_END };
enum { DEFAULT_ALIGNMENT = 32, LONGEST_NAME = 255 };

static const char magic[] = "GGUF";
static const uint8_t type_sizes[TYPE_END] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
static const bool type_is_signed[TYPE_END] = {[1] = true, [3] = true, [5] = true, [11] = true};

/* After the first mistake, everything reads as zero. */
typedef struct reader {
    arena *pool;
    FILE *file;
    uint64_t at, size;
    const char *part; /* What is being read, for messages. */
    const char *wrong;
} reader;

PRINTF_LIKE(2, 3) static void refuse(reader *in, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!in->wrong) in->wrong = arena_vformat(in->pool, format, values);
    va_end(values);
}

static bool has_room(reader *in, uint64_t count, uint64_t item_size)
{
    if (count > (in->size - in->at) / item_size)
        refuse(in, "is damaged or cut short: it ends within %s", in->part);
    else if (count > (LIMIT_GGUF_HEADER_BYTES - in->at) / item_size)
        refuse(in, "has a header larger than the limit of %d MiB", LIMIT_GGUF_HEADER_BYTES >> 20);
    return !in->wrong;
}

static void take(reader *in, void *bytes, size_t size)
{
    if (!has_room(in, size, 1)) return;
    if (fread(bytes, 1, size, in->file) != size) refuse(in, "cannot be read, in %s", in->part);
    in->at += size;
}

/* Most are a vocabulary's short words, for which a seek would cost more. */
static void skip(reader *in, uint64_t count, uint64_t item_size)
{
    char unused[4096];
    for (uint64_t left = has_room(in, count, item_size) ? count * item_size : 0; left;) {
        const size_t size = left < sizeof unused ? (size_t)left : sizeof unused;
        take(in, unused, size);
        left -= size;
    }
}

static uint64_t take_number(reader *in, size_t size)
{
    uint8_t bytes[8] = {0};
    take(in, bytes, size);
    return kiln_word_at(bytes);
}

/* Keeps the start of a string, with `?` for each byte that would control a terminal. */
static const char *take_text(reader *in, uint64_t size)
{
    char start[LONGEST_NAME] = "";
    const size_t kept = size < sizeof start ? (size_t)size : sizeof start;
    take(in, start, kept);
    skip(in, size - kept, 1);
    for (size_t i = 0; i < kept; i++)
        if ((unsigned char)start[i] < ' ' || start[i] == 0x7f) start[i] = '?';
    return arena_copy(in->pool, start, kept);
}

static const char *take_name(reader *in, const char *kind, map *seen)
{
    in->part = arena_format(in->pool, "the name of %s %zu", kind, seen->count + 1);
    const uint64_t size = take_number(in, 8);
    if (has_room(in, size, 1) && size > LONGEST_NAME)
        refuse(in, "is damaged: %s has over %d bytes", in->part, LONGEST_NAME);
    const char *name = take_text(in, size);
    in->part = arena_format(in->pool, "the %s '%s'", kind, name);
    if (map_get_name(seen, name)) refuse(in, "has %s twice", in->part);
    map_put_name(seen, name, seen);
    return name;
}

static unsigned take_type(reader *in)
{
    const unsigned type = (unsigned)take_number(in, 4);
    if (type >= TYPE_END) refuse(in, "is damaged: %s has the unknown type %u", in->part, type);
    return in->wrong ? 0 : type;
}

static int64_t skip_list(reader *in)
{
    const unsigned type = take_type(in);
    const uint64_t count = take_number(in, 8);
    if (type == TYPE_ARRAY)
        refuse(in, "has lists within a list, in %s", in->part);
    else if (type != TYPE_STRING)
        skip(in, count, type_sizes[type]);
    else if (has_room(in, count, 8))
        for (uint64_t i = 0; i < count && !in->wrong; i++) skip(in, take_number(in, 8), 1);
    return (int64_t)count;
}

static gguf_setting take_setting(reader *in, map *seen)
{
    const char *key = take_name(in, "key", seen);
    const unsigned type = take_type(in);
    if (type == TYPE_ARRAY) return (gguf_setting){key, GGUF_LIST, .integer = skip_list(in)};
    if (type == TYPE_STRING)
        return (gguf_setting){key, GGUF_TEXT, .text = take_text(in, take_number(in, 8))};

    const uint64_t bits = take_number(in, type_sizes[type]);
    const union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    if (type == TYPE_F32) return (gguf_setting){key, GGUF_REAL, .real = narrow.real};
    if (type == TYPE_F64)
        return (gguf_setting){key, GGUF_REAL, .real = kiln_code_real((int64_t)bits)};
    const uint64_t sign = type_is_signed[type] ? UINT64_C(1) << (8 * type_sizes[type] - 1) : 0;
    return (gguf_setting){key, type == TYPE_BOOL ? GGUF_BOOLEAN : GGUF_INTEGER,
                          .integer = (int64_t)((bits ^ sign) - sign)};
}

static gguf_format find_format(arena *pool, const gguf_formats *formats, uint32_t id)
{
    /* Only so that a refusal can name them. */
    static const char *const others[] = {
        [9] = "q8_1",    [10] = "q2_k",    [11] = "q3_k",  [15] = "q8_k",   [16] = "iq2_xxs",
        [17] = "iq2_xs", [18] = "iq3_xxs", [19] = "iq1_s", [20] = "iq4_nl", [21] = "iq3_s",
        [22] = "iq2_s",  [23] = "iq4_xs",  [24] = "i8",    [25] = "i16",    [26] = "i32",
        [27] = "i64",    [28] = "f64",     [29] = "iq1_m", [34] = "tq1_0",  [35] = "tq2_0",
        [39] = "mxfp4",  [40] = "nvfp4",   [41] = "q1_0"};
    for (size_t i = 0; i < formats->count; i++)
        if (formats->items[i].id == id) return formats->items[i];
    const char *name = id < COUNT_OF(others) ? others[id] : NULL;
    return (gguf_format){name ? name : arena_format(pool, "number %u", (unsigned)id), .id = id};
}

static gguf_tensor take_tensor(reader *in, const gguf_formats *formats, map *seen)
{
    gguf_tensor made = {.name = take_name(in, "tensor", seen), .rows = 1};
    const uint64_t rank = take_number(in, 4);
    if (rank > GGUF_MAX_RANK)
        refuse(in, "is damaged: %s has more than %d axes", in->part, GGUF_MAX_RANK);
    made.rank = in->wrong ? 0 : (int)rank;
    for (int i = made.rank; i--;) made.shape[i] = (int64_t)take_number(in, 8);
    made.format = find_format(in->pool, formats, (uint32_t)take_number(in, 4));
    made.offset = take_number(in, 8);

    const int64_t length = made.rank ? made.shape[made.rank - 1] : 1;
    const int64_t block = made.format.elements ? made.format.elements : 1;
    bool fits =
        length >= 0 && kiln_code_multiply(length / block, made.format.bytes, &made.row_bytes);
    for (int i = 0; fits && i < made.rank - 1; i++)
        fits = made.shape[i] >= 0 && kiln_code_multiply(made.rows, made.shape[i], &made.rows);
    if (!fits || !kiln_code_multiply(made.rows, made.row_bytes, &(int64_t){0}))
        refuse(in, "is damaged: %s has an impossible shape", in->part);
    if (length % block)
        refuse(in, "is damaged: %s has rows of %lld numbers, but a block of %s holds %lld",
               in->part, (long long)length, made.format.name, (long long)block);
    return made;
}

static int by_place(const void *a, const void *b)
{
    const gguf_tensor *left = a, *right = b;
    if (left->offset != right->offset) return left->offset < right->offset ? -1 : 1;
    return strcmp(left->name, right->name);
}

static void check_places(reader *in, gguf_header *header, uint64_t alignment)
{
    gguf_tensor *tensors = header->tensors.items;
    if (tensors) qsort(tensors, header->tensors.count, sizeof *tensors, by_place);
    const uint64_t room = in->size > header->data_start ? in->size - header->data_start : 0;
    uint64_t end = 0;
    for (size_t i = 0; i < header->tensors.count && !in->wrong; i++) {
        const gguf_tensor *each = &tensors[i];
        const uint64_t bytes = (uint64_t)(each->rows * each->row_bytes);
        if (each->offset > room || bytes > room - each->offset)
            refuse(in, "is damaged or cut short: it ends before the tensor '%s' does", each->name);
        if (each->offset % alignment)
            refuse(in, "is damaged: the tensor '%s' is not aligned to %llu bytes", each->name,
                   (unsigned long long)alignment);
        if (bytes && each->offset < end)
            refuse(in, "is damaged: the tensor '%s' overlaps another", each->name);
        if (bytes) end = each->offset + bytes;
    }
}

/* `otherwise` if there is no such key, and -1 if it holds no whole number. */
static int64_t integer_of(const gguf_header *header, const char *key, int64_t otherwise)
{
    for (size_t i = 0; i < header->settings.count; i++) {
        const gguf_setting *each = &header->settings.items[i];
        if (!strcmp(each->key, key)) return each->kind == GGUF_INTEGER ? each->integer : -1;
    }
    return otherwise;
}

static void check_version(reader *in)
{
    char start[sizeof magic] = "";
    if (in->size >= strlen(magic)) take(in, start, strlen(magic));
    if (strcmp(start, magic) != 0)
        refuse(in, "is no GGUF file: it does not start with '%s'", magic);
    const unsigned version = (unsigned)take_number(in, 4);
    if (version && !(version & 0xffff))
        refuse(in, "is big-endian; Kiln reads little-endian GGUF files");
    if (version != 2 && version != 3)
        refuse(in, "has GGUF version %u; Kiln reads versions 2 and 3", version);
}

const char *gguf_read(arena *pool, FILE *file, const gguf_formats *formats, gguf_header *out)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        return "is not a regular file";
    reader in = {pool, file, .size = (uint64_t)status.st_size, .part = "its first bytes"};
    *out = (gguf_header){0};
    check_version(&in);
    const uint64_t tensor_count = take_number(&in, 8), key_count = take_number(&in, 8);
    if (tensor_count > LIMIT_GGUF_ENTRIES || key_count > LIMIT_GGUF_ENTRIES)
        refuse(&in, "claims %llu tensors and %llu keys; the limit is %d of each",
               (unsigned long long)tensor_count, (unsigned long long)key_count, LIMIT_GGUF_ENTRIES);

    map keys = {.pool = pool}, names = {.pool = pool};
    while (!in.wrong && out->settings.count < key_count)
        PUSH(pool, out->settings, take_setting(&in, &keys));
    const int64_t parts = integer_of(out, "split.count", 1);
    const int64_t alignment = integer_of(out, "general.alignment", DEFAULT_ALIGNMENT);
    if (parts > 1)
        refuse(&in,
               "is one of %lld files of a split model; join them with `llama-gguf-split --merge`",
               (long long)parts);
    if (alignment < 1 || alignment > UINT32_MAX || alignment & (alignment - 1))
        refuse(&in, "is damaged: 'general.alignment' is not a power of two");
    while (!in.wrong && out->tensors.count < tensor_count)
        PUSH(pool, out->tensors, take_tensor(&in, formats, &names));
    if (in.wrong) return in.wrong;

    out->data_start = (in.at + (uint64_t)alignment - 1) & -(uint64_t)alignment;
    check_places(&in, out, (uint64_t)alignment);
    return in.wrong;
}

bool gguf_matches(const char *path)
{
    const char *suffix = strrchr(path_name(path), '.');
    if (suffix && !strcasecmp(suffix, ".gguf")) return true;
    arena pool = {0};
    const bool starts = file_starts_with(path_resolve(&pool, path), magic);
    arena_free(&pool);
    return starts;
}

/* Called with the module and the list to fill. */
static int list_formats(lua_State *lua)
{
    arena *pool = sandbox_of(lua)->all->pool;
    gguf_formats *out = lua_touserdata(lua, 2);
    luaL_checktype(lua, 1, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING || !lua_istable(lua, -1)) continue;
        const gguf_format made = {
            arena_format(pool, "%s", lua_tostring(lua, -2)), sandbox_get_integer(lua, "id"),
            sandbox_get_integer(lua, "elements"), sandbox_get_integer(lua, "bytes")};
        if (made.elements < 1 || made.bytes < 1)
            return luaL_error(lua, "the format '%s' needs its elements and bytes", made.name);
        PUSH(pool, *out, made);
    }
    return 0;
}

bool gguf_load_formats(sandbox *box, origin at, gguf_formats *out)
{
    if (!sandbox_require(box, "formats", at)) return false;
    lua_pushcfunction(box->lua, list_formats);
    lua_insert(box->lua, -2);
    lua_pushlightuserdata(box->lua, out);
    return sandbox_call(box, 2, 0, at);
}

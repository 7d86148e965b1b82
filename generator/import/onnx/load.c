/* The files that an import reads: the model, its external weights, and constants. */
#include "arrays/npy.h"
#include "import/onnx/decode.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_MESSAGE_BYTES = INT32_MAX,
    /* Folding copies weights, and may widen them. */
    ARRAY_BYTES_PER_BYTE = 16,
    /* Room for a copy of the file, and for integers that are wider than their varints. */
    DECODED_BYTES_PER_BYTE = 2
};
#define MAX_EXTERNAL_BYTES ((uint64_t)8 << 30)

/* Pushes a buffer of the file's bytes. The memory is Lua's, so an error cannot leak it. */
static buffer *push_file(lua_State *lua, const char *path, uint64_t limit)
{
    struct stat status;
    if (stat(path, &status)) session_refuse(lua, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode)) session_refuse(lua, "%s is not a regular file", path);
    const uint64_t size = (uint64_t)status.st_size;
    if (size > limit || size > SIZE_MAX / 2)
        session_refuse(lua, "%s is too large: the limit is %d GiB", path, (int)((limit + 1) >> 30));
    session_of(lua)->allowance += (ARRAY_BYTES_PER_BYTE + 1) * size;
    buffer *bytes = buffer_push_new(lua, KILN_U8, (size_t)size);

    FILE *file = fopen(path, "rb");
    if (!file) session_refuse(lua, "cannot read %s: %s", path, strerror(errno));
    const bool whole = fread(bytes->bytes, 1, bytes->count, file) == bytes->count;
    fclose(file);
    if (!whole) session_refuse(lua, "cannot read all of %s", path);
    PUSH(session_of(lua)->pool, session_of(lua)->dependencies,
         arena_format(session_of(lua)->pool, "%s", path));
    return bytes;
}

/* load_message(kind, path) */
static int load_message(lua_State *lua)
{
    const char *kind = luaL_checkstring(lua, 1), *path = luaL_checkstring(lua, 2);
    const buffer *file = push_file(lua, path, MAX_MESSAGE_BYTES);
    session_of(lua)->decode_allowance += (uint64_t)DECODED_BYTES_PER_BYTE * file->count;
    decode_push(lua, kind, file->bytes, file->count);
    if (lua_isnil(lua, -1))
        session_refuse(lua, "%s is truncated or damaged, has too many parts, or is no ONNX file",
                       path);
    lua_remove(lua, -2);
    lua_gc(lua, LUA_GCCOLLECT); /* The weights are in memory twice until the file is freed. */
    return 1;
}

static const char *real_path(arena *pool, const char *path)
{
    char *found = realpath(*path ? path : ".", NULL);
    const char *copy = found ? arena_format(pool, "%s", found) : NULL;
    free(found);
    return copy;
}

static bool is_inside(const char *path, const char *folder)
{
    const size_t size = strcmp(folder, "/") ? strlen(folder) : 0;
    return !strncmp(path, folder, size) && path[size] == '/';
}

/* load_external(location) gives the whole file, which is read only once. */
static int load_external(lua_State *lua)
{
    session *state = session_of(lua);
    const char *location = luaL_checkstring(lua, 1);
    static const char outside[] = "the file '%s' is outside the model's folder";
    /* Checked by its text first, so that the message cannot tell what exists elsewhere. */
    if (*location == '/' || strstr(lua_pushfstring(lua, "/%s/", location), "/../"))
        return session_refuse(lua, outside, location);
    const char *folder = real_path(state->pool, state->folder);
    const char *path = real_path(state->pool, path_join(state->pool, state->folder, location));
    if (!path || !folder)
        return session_refuse(lua, "cannot read '%s': %s", location, strerror(errno));
    if (!is_inside(path, folder)) return session_refuse(lua, outside, location);

    luaL_getsubtable(lua, LUA_REGISTRYINDEX, "onnx.external");
    if (lua_getfield(lua, -1, path) != LUA_TNIL) return 1;
    push_file(lua, path, MAX_EXTERNAL_BYTES);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -4, path);
    return 1;
}

/* load_npy(path) gives a buffer and a shape. */
static int load_npy(lua_State *lua)
{
    const char *path = luaL_checkstring(lua, 1);
    const buffer *file = push_file(lua, path, MAX_MESSAGE_BYTES);
    array in = {0};
    const bool read = npy_read(file->bytes, file->count, path, &in);
    const array_shape shape = in.shape;
    buffer copy = {in.type, in.count, NULL};
    if (read) copy.bytes = arena_copy(session_of(lua)->pool, in.data, array_size(in.type, &shape));
    array_free(&in);
    if (!read) return session_refuse(lua, "cannot read %s as a .npy file", path);

    buffer_push_borrowed(lua, copy.type, copy.count, copy.bytes);
    lua_newtable(lua);
    for (int axis = 0; axis < shape.rank; axis++) {
        lua_pushinteger(lua, shape.sizes[axis]);
        lua_rawseti(lua, -2, axis + 1);
    }
    return 2;
}

const luaL_Reg load_functions[] = {{"load_message", load_message},
                                   {"load_external", load_external},
                                   {"load_npy", load_npy},
                                   {NULL, NULL}};

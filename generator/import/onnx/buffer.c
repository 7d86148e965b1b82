#include "import/onnx/buffer.h"

#include "base/names.h"
#include "kiln.h"

#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The importer needs a little-endian host; configure with -DKILN_BUILD_ONNX=OFF"
#endif

static const char metatable[] = "onnx.buffer";

size_t buffer_element_size(int type)
{
    return element_types[type].size;
}

static buffer *push(lua_State *lua, buffer value, size_t extra)
{
    buffer *result = lua_newuserdatauv(lua, sizeof *result + extra, 1);
    *result = value;
    luaL_newmetatable(lua, metatable);
    lua_setmetatable(lua, -2);
    return result;
}

buffer *buffer_push_borrowed(lua_State *lua, int type, size_t count, void *bytes)
{
    return push(lua, (buffer){type, count, bytes}, 0);
}

void buffer_charge(lua_State *lua, uint64_t bytes)
{
    session *state = session_of(lua);
    if (bytes > state->allowance)
        session_refuse(lua, "the constants are too large for a model of this size");
    state->allowance -= bytes;
}

buffer *buffer_push_new(lua_State *lua, int type, size_t count)
{
    buffer_charge(lua, (uint64_t)count * buffer_element_size(type));
    const size_t size = count * buffer_element_size(type);
    sandbox_of(lua)->byte_limit += size;
    buffer *result = push(lua, (buffer){type, count, NULL}, size);
    result->bytes = memset(result + 1, 0, size);
    return result;
}

buffer *buffer_check(lua_State *lua, int index)
{
    return luaL_checkudata(lua, index, metatable);
}

typedef union element {
    float f32;
    double f64;
    uint16_t f16;
    int64_t bits;
} element;

number buffer_get(const buffer *from, size_t index)
{
    const size_t size = buffer_element_size(from->type);
    element in = {.bits = 0};
    memcpy(&in, from->bytes + index * size, size);
    switch (from->type) {
    case KILN_F32: return (number){.is_real = true, .real = in.f32};
    case KILN_F16: return (number){.is_real = true, .real = kiln_half_to_float(in.f16)};
    case ARRAY_F64: return (number){.is_real = true, .real = in.f64};
    case KILN_I8: return (number){.integer = (int8_t)in.bits};
    case KILN_I16: return (number){.integer = (int16_t)in.bits};
    case KILN_I32: return (number){.integer = (int32_t)in.bits};
    default: return (number){.is_unsigned = from->type == KILN_U64, .integer = in.bits};
    }
}

double number_real(number value)
{
    if (value.is_real) return value.real;
    return value.is_unsigned ? (double)(uint64_t)value.integer : (double)value.integer;
}

/* By way of a double, a long would be rounded twice. */
static float number_float(number value)
{
    if (value.is_real) return (float)value.real;
    return value.is_unsigned ? (float)(uint64_t)value.integer : (float)value.integer;
}

/* ONNX leaves a real outside the integers undefined. C does too, so it must not reach a cast. */
static int64_t truncated(double real, int type)
{
    if (type == KILN_U64 && real >= 0x1p63 && real < 0x1p64) return (int64_t)(uint64_t)real;
    if (real >= 0x1p63) return INT64_MAX;
    return real >= -0x1p63 ? (int64_t)real : INT64_MIN;
}

void buffer_set(const buffer *to, size_t index, number value)
{
    const size_t size = buffer_element_size(to->type);
    const double real = number_real(value);
    element out;
    switch (to->type) {
    case KILN_F32: out.f32 = number_float(value); break;
    case KILN_F16: out.f16 = kiln_half_from_float((float)real); break;
    case ARRAY_F64: out.f64 = real; break;
    case KILN_BOOL: out.bits = real != 0; break;
    default: out.bits = value.is_real ? truncated(real, to->type) : value.integer;
    }
    memcpy(to->bytes + index * size, &out, size);
}

static int check_type(lua_State *lua, int index)
{
    const char *name = luaL_checkstring(lua, index);
    const int type = strcmp(name, "double") ? names_find(&names_types, name) : ARRAY_F64;
    luaL_argcheck(lua, type > 0, index, "unknown type");
    return type;
}

static size_t check_count(lua_State *lua, int index)
{
    const lua_Integer count = luaL_checkinteger(lua, index);
    luaL_argcheck(lua, count >= 0 && count <= INT32_MAX, index, "out of range");
    return (size_t)count;
}

/* allocate(type, count) */
static int allocate(lua_State *lua)
{
    buffer_push_new(lua, check_type(lua, 1), check_count(lua, 2));
    return 1;
}

/* describe(buffer) gives its type and its count. */
static int describe(lua_State *lua)
{
    const buffer *in = buffer_check(lua, 1);
    lua_pushstring(lua, in->type == ARRAY_F64 ? "double" : names_types.names[in->type]);
    lua_pushinteger(lua, (lua_Integer)in->count);
    return 2;
}

/* element_size(type) */
static int element_size(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)buffer_element_size(check_type(lua, 1)));
    return 1;
}

/* reinterpret(buffer, type, count, byte_offset) shares the memory. Nil if that is too short. */
static int reinterpret(lua_State *lua)
{
    const buffer *whole = buffer_check(lua, 1);
    const int type = check_type(lua, 2);
    const size_t count = check_count(lua, 3);
    const uint64_t offset = (uint64_t)luaL_checkinteger(lua, 4);
    const size_t size = whole->count * buffer_element_size(whole->type);
    if (offset > size || count > (size - offset) / buffer_element_size(type)) return 0;
    buffer_push_borrowed(lua, type, count, count ? whole->bytes + offset : NULL);
    lua_pushvalue(lua, 1);
    lua_setiuservalue(lua, -2, 1);
    return 1;
}

/* fill(buffer, function) sets each element to the function of its index. */
static int fill(lua_State *lua)
{
    const buffer *to = buffer_check(lua, 1);
    for (size_t i = 0; i < to->count; i++) {
        lua_pushvalue(lua, 2);
        lua_pushinteger(lua, (lua_Integer)i);
        lua_call(lua, 1, 1);
        if (lua_isinteger(lua, -1))
            buffer_set(to, i, (number){.integer = lua_tointeger(lua, -1)});
        else
            buffer_set(to, i, (number){.is_real = true, .real = luaL_checknumber(lua, -1)});
        lua_pop(lua, 1);
    }
    return 0;
}

const luaL_Reg buffer_functions[] = {
    {"allocate", allocate},       {"describe", describe}, {"element_size", element_size},
    {"reinterpret", reinterpret}, {"fill", fill},         {NULL, NULL}};

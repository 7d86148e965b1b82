#include "import/onnx/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANK = 24 };

/* Has at least one axis. */
typedef struct view {
    buffer data;
    int rank;
    int64_t count, offset, shape[MAX_RANK], strides[MAX_RANK];
} view;

static int64_t pop_index(lua_State *lua)
{
    const lua_Integer value = luaL_checkinteger(lua, -1);
    if (value < -INT32_MAX || value > INT32_MAX) luaL_error(lua, "an array is too large");
    lua_pop(lua, 1);
    return value;
}

/* Raises an error unless every element lies inside the buffer. */
static view check_view(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    lua_getfield(lua, index, "data");
    view out = {.data = *buffer_check(lua, -1), .rank = 1, .count = 1, .shape = {1}};
    lua_getfield(lua, index, "offset");
    const int64_t offset = luaL_checkinteger(lua, -1);
    lua_getfield(lua, index, "shape");
    lua_getfield(lua, index, "strides");
    const lua_Integer rank = luaL_len(lua, -2);
    if (rank >= MAX_RANK) luaL_error(lua, "an array has too many axes");
    int64_t below = 0, above = 0;
    for (int axis = 1; axis <= rank && out.count; axis++) {
        lua_geti(lua, -2, axis);
        const int64_t size = pop_index(lua);
        if (size == 1) continue;
        lua_geti(lua, -1, axis);
        const int64_t stride = pop_index(lua);
        out.count *= size;
        if (size < 0 || out.count > INT32_MAX) luaL_error(lua, "an array is too large");
        *(stride < 0 ? &below : &above) += (size - 1) * stride;
        out.shape[out.rank] = size;
        out.strides[out.rank++] = stride;
    }
    if (out.count && (offset < -below || offset >= (int64_t)out.data.count - above))
        luaL_error(lua, "an array reaches outside its memory");
    out.offset = offset;
    lua_pop(lua, 4);
    return out;
}

/* Where the element with a row-major index lies. */
static int64_t locate(const view *in, int64_t index)
{
    int64_t at = in->offset;
    for (int axis = in->rank - 1; axis > 0; axis--) {
        at += index % in->shape[axis] * in->strides[axis];
        index /= in->shape[axis];
    }
    return at;
}

/* Runs over `count` elements of each side, from `at` in steps of `step`. */
typedef struct row {
    const buffer *data;
    int64_t at, step;
} row;
typedef void row_function(row to, row from, int64_t count);

static void assign_row(row to, row from, int64_t count)
{
    const bool floats = to.data->type == KILN_F32 && from.data->type == KILN_F32;
    for (; count--; to.at += to.step, from.at += from.step) {
        if (floats) { /* Nearly all of a model's bytes come this way. */
            memcpy(to.data->bytes + to.at * 4, from.data->bytes + from.at * 4, 4);
            continue;
        }
        buffer_set(to.data, (size_t)to.at, buffer_get(from.data, (size_t)from.at));
    }
}

static void multiply_row(row to, row from, int64_t count)
{
    for (; count--; to.at += to.step, from.at += from.step) {
        float value = 0, factor = 0;
        memcpy(&value, to.data->bytes + to.at * 4, 4);
        memcpy(&factor, from.data->bytes + from.at * 4, 4);
        value *= factor;
        memcpy(to.data->bytes + to.at * 4, &value, 4);
    }
}

/* The views have the same shape. */
static void each_row(const view *to, const view *from, row_function *function)
{
    const int last = to->rank - 1;
    for (int64_t i = 0; i < to->count; i += to->shape[last])
        function((row){&to->data, locate(to, i), to->strides[last]},
                 (row){&from->data, locate(from, i), from->strides[last]}, to->shape[last]);
}

static int combine(lua_State *lua, row_function *function, bool floats_only)
{
    const view to = check_view(lua, 1), from = check_view(lua, 2);
    luaL_argcheck(lua, !memcmp(to.shape, from.shape, sizeof to.shape), 2, "another shape");
    luaL_argcheck(lua, !floats_only || (to.data.type == KILN_F32 && from.data.type == KILN_F32), 1,
                  "not floats");
    each_row(&to, &from, function);
    return 0;
}

/* assign(to, from) converts the type if need be. */
static int assign(lua_State *lua)
{
    return combine(lua, assign_row, false);
}

/* multiply(to, factors), in place. */
static int multiply(lua_State *lua)
{
    return combine(lua, multiply_row, true);
}

/* equal(a, b) compares the bits of each element, in row-major order. */
static int equal(lua_State *lua)
{
    const view a = check_view(lua, 1), b = check_view(lua, 2);
    luaL_argcheck(lua, a.data.type == b.data.type && a.count == b.count, 2, "another type or size");
    const size_t size = buffer_element_size(a.data.type);
    const bool one_view = a.data.bytes == b.data.bytes && a.offset == b.offset &&
                          !memcmp(a.shape, b.shape, sizeof a.shape) &&
                          !memcmp(a.strides, b.strides, sizeof a.strides);
    bool same = true;
    for (int64_t i = 0; !one_view && same && i < a.count; i++)
        same = !memcmp(a.data.bytes + (size_t)locate(&a, i) * size,
                       b.data.bytes + (size_t)locate(&b, i) * size, size);
    lua_pushboolean(lua, same);
    return 1;
}

/* Of the magnitudes that are finite and not zero. */
typedef struct ends {
    double largest, least;
} ends;

static void widen(ends *found, double value)
{
    const double size = fabs(value);
    if (size > found->largest && size < INFINITY) found->largest = size;
    if (size < found->least && size > 0) found->least = size;
}

/* extent(array) gives the largest and the least magnitude that is finite and not zero. */
static int extent(lua_State *lua)
{
    const view in = check_view(lua, 1);
    const int last = in.rank - 1;
    ends found = {0, INFINITY};
    for (int64_t i = 0; i < in.count; i += in.shape[last]) {
        const int64_t start = locate(&in, i);
        for (int64_t j = 0; j < in.shape[last]; j++) {
            const size_t at = (size_t)(start + j * in.strides[last]);
            float weight; /* Every weight passes through here, so floats take the short way. */
            if (in.data.type == KILN_F32)
                memcpy(&weight, in.data.bytes + at * sizeof weight, sizeof weight);
            widen(&found,
                  in.data.type == KILN_F32 ? weight : number_real(buffer_get(&in.data, at)));
        }
    }
    lua_pushnumber(lua, found.largest);
    lua_pushnumber(lua, found.largest > 0 ? found.least : 0);
    return 2;
}

static int read_element(lua_State *lua)
{
    const view *in = lua_touserdata(lua, lua_upvalueindex(1));
    const lua_Integer index = luaL_checkinteger(lua, 1);
    luaL_argcheck(lua, index >= 0 && index < in->count, 1, "out of range");
    const number value = buffer_get(&in->data, (size_t)locate(in, index));
    if (value.is_real)
        lua_pushnumber(lua, value.real);
    else
        lua_pushinteger(lua, value.integer);
    return 1;
}

/* reader(array) gives a function from a row-major index to the element. */
static int reader(lua_State *lua)
{
    const view in = check_view(lua, 1);
    *(view *)lua_newuserdatauv(lua, sizeof in, 0) = in;
    lua_pushvalue(lua, 1); /* Keeps the memory alive. */
    lua_pushcclosure(lua, read_element, 2);
    return 1;
}

bool view_write(lua_State *lua, FILE *file)
{
    const view from = check_view(lua, -1);
    if (!from.count) return true;
    const size_t count = (size_t)from.count, size = buffer_element_size(from.data.type);
    buffer_charge(lua, (uint64_t)count * size);
    /* Not Lua's memory, which would stay until the next collection. */
    view packed = from;
    packed.data.bytes = malloc(count * size);
    if (!packed.data.bytes) return false;
    packed.offset = 0;
    int64_t stride = 1;
    for (int axis = from.rank - 1; axis >= 0; axis--) {
        packed.strides[axis] = stride;
        stride *= from.shape[axis];
    }
    each_row(&packed, &from, assign_row);
    const bool written = fwrite(packed.data.bytes, size, count, file) == count;
    free(packed.data.bytes);
    return written;
}

const luaL_Reg view_functions[] = {{"assign", assign}, {"multiply", multiply}, {"equal", equal},
                                   {"extent", extent}, {"reader", reader},     {NULL, NULL}};

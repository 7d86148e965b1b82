#include "import/onnx/decode.h"

#include "kiln.h"
#include "onnx.pb-c.h"

#include <string.h>

/* Nothing is given back, so the allowance bounds the decoder's time as well as its memory. */
static void *allocate(void *user, size_t size)
{
    session *state = user;
    if (size > state->decode_allowance) return NULL;
    state->decode_allowance -= size;
    return arena_alloc(state->pool, size);
}

static void keep(void *user, void *block)
{
    (void)user;
    (void)block;
}

static int number_type(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_FLOAT: return KILN_F32;
    case PROTOBUF_C_TYPE_DOUBLE: return ARRAY_F64;
    case PROTOBUF_C_TYPE_INT32: return KILN_I32;
    case PROTOBUF_C_TYPE_INT64: return KILN_I64;
    case PROTOBUF_C_TYPE_UINT64: return KILN_U64;
    default: return 0;
    }
}

static void push_message(lua_State *lua, const ProtobufCMessage *message);

/* NOLINTBEGIN(misc-no-recursion): as deep as the schema, which has no cycle */
static void push_item(lua_State *lua, ProtobufCType type, const void *items, size_t index)
{
    if (type == PROTOBUF_C_TYPE_MESSAGE) {
        push_message(lua, ((const ProtobufCMessage *const *)items)[index]);
    } else if (type == PROTOBUF_C_TYPE_STRING) {
        lua_pushstring(lua, ((const char *const *)items)[index]);
    } else if (type == PROTOBUF_C_TYPE_BYTES) {
        const ProtobufCBinaryData *bytes = (const ProtobufCBinaryData *)items + index;
        buffer_push_borrowed(lua, KILN_U8, bytes->len, bytes->data);
    } else if (type == PROTOBUF_C_TYPE_FLOAT) {
        lua_pushnumber(lua, *(const float *)items);
    } else {
        lua_pushinteger(lua, type == PROTOBUF_C_TYPE_INT32 ? *(const int32_t *)items
                                                           : *(const int64_t *)items);
    }
}

static void push_field(lua_State *lua, const char *message, const ProtobufCFieldDescriptor *field)
{
    const void *member = message + field->offset;
    const void *quantifier = message + field->quantifier_offset;
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        if (field->quantifier_offset && !*(const protobuf_c_boolean *)quantifier)
            lua_pushnil(lua);
        else
            push_item(lua, field->type, member, 0);
        return;
    }
    const size_t count = *(const size_t *)quantifier;
    void *items = *(void *const *)member;
    if (number_type(field->type)) {
        buffer_push_borrowed(lua, number_type(field->type), count, items);
        return;
    }
    lua_newtable(lua);
    for (size_t i = 0; i < count; i++) {
        push_item(lua, field->type, items, i);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static void push_message(lua_State *lua, const ProtobufCMessage *message)
{
    luaL_checkstack(lua, 5, NULL);
    if (!message) {
        lua_pushnil(lua);
        return;
    }
    lua_newtable(lua);
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        push_field(lua, (const char *)message, field);
        lua_setfield(lua, -2, field->name);
    }
}
/* NOLINTEND(misc-no-recursion) */

void decode_push(lua_State *lua, const char *kind, const void *bytes, size_t size)
{
    const ProtobufCMessageDescriptor *descriptor = &onnx__model__descriptor;
    if (!strcmp(kind, "Graph")) descriptor = &onnx__graph__descriptor;
    if (!strcmp(kind, "Tensor")) descriptor = &onnx__tensor__descriptor;
    ProtobufCAllocator allocator = {allocate, keep, session_of(lua)};
    push_message(lua, protobuf_c_message_unpack(descriptor, &allocator, size, bytes));
}

/* decode_graph(buffer) */
static int decode_graph(lua_State *lua)
{
    const buffer *in = buffer_check(lua, 1);
    decode_push(lua, "Graph", in->bytes, in->count);
    return 1;
}

/* unpack_nibbles(to, from) gives each half of a byte, the low one first, a char or a uchar. */
static int unpack_nibbles(lua_State *lua)
{
    const buffer *to = buffer_check(lua, 1), *from = buffer_check(lua, 2);
    luaL_argcheck(lua, from->count == (to->count + 1) / 2, 2, "another length");
    const unsigned sign = to->type == KILN_I8 ? 8 : 0;
    for (size_t i = 0; i < to->count; i++) {
        const unsigned nibble = (unsigned)from->bytes[i / 2] >> (i % 2 * 4) & 15;
        to->bytes[i] = (unsigned char)((nibble ^ sign) - sign);
    }
    return 0;
}

/* pack_bits(to, from, bits) keeps that many bits of each byte, the first lowest. Chars are raised
 * by half their range. */
static int pack_bits(lua_State *lua)
{
    const buffer *to = buffer_check(lua, 1), *from = buffer_check(lua, 2);
    const lua_Integer bits = luaL_checkinteger(lua, 3);
    luaL_argcheck(lua, bits == 4 || bits == 8, 3, "neither 4 nor 8");
    const size_t each = 8 / (size_t)bits;
    luaL_argcheck(lua, from->count == to->count * each, 2, "another length");
    const unsigned sign = from->type == KILN_I8 ? 1U << (bits - 1) : 0, mask = (1U << bits) - 1;
    for (size_t i = 0; i < from->count; i++)
        to->bytes[i / each] |= (unsigned char)(((from->bytes[i] ^ sign) & mask) << (i % each * 4));
    return 0;
}

const luaL_Reg decode_functions[] = {{"pack_bits", pack_bits},
                                     {"decode_graph", decode_graph},
                                     {"unpack_nibbles", unpack_nibbles},
                                     {NULL, NULL}};

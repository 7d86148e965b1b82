/* Typed memory as a Lua value. Elements are little-endian, and need not be aligned. */
#ifndef KILN_IMPORT_ONNX_BUFFER_H
#define KILN_IMPORT_ONNX_BUFFER_H

#include "arrays/array.h"
#include "import/onnx/session.h"

typedef struct buffer {
    int type; /* As an array's: constants may be double, though no pipeline's tensor can. */
    size_t count;
    unsigned char *bytes;
} buffer;

/* An element in flight. Integers keep all 64 bits. */
typedef struct number {
    bool is_real, is_unsigned;
    double real;
    int64_t integer;
} number;

size_t buffer_element_size(int type);
/* Pushes a buffer over memory that outlives the Lua state. */
buffer *buffer_push_borrowed(lua_State *lua, int type, size_t count, void *bytes);
/* Pushes a zeroed buffer, within the session's allowance. */
buffer *buffer_push_new(lua_State *lua, int type, size_t count);
/* Raises an error unless the allowance covers these bytes. */
void buffer_charge(lua_State *lua, uint64_t bytes);
buffer *buffer_check(lua_State *lua, int index);

number buffer_get(const buffer *from, size_t index);
double number_real(number value);
/* Converts as ONNX's Cast does. */
void buffer_set(const buffer *to, size_t index, number value);

#endif

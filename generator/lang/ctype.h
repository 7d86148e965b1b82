/* The types of OpenCL C. They are small, and passed by value. */
#ifndef KILN_LANG_CTYPE_H
#define KILN_LANG_CTYPE_H

#include "lang/word.h"

/* Numbers are in the order of their rank. */
typedef enum ctype_kind {
    C_UNKNOWN, /* Of a driver's name, or of a mistake that is reported. It suits every use. */
    C_VOID,
    C_BOOL,
    C_CHAR,
    C_UCHAR,
    C_SHORT,
    C_USHORT,
    C_INT,
    C_UINT,
    C_LONG,
    C_ULONG,
    C_HALF,
    C_FLOAT,
    C_DOUBLE,
    C_POINTER,
    C_ARRAY,
    C_RECORD,
    C_FUNCTION,
    C_IMAGE,
    C_SAMPLER,
    C_EVENT
} ctype_kind;

/* In the order of their keywords. */
enum { SPACE_NONE, SPACE_PRIVATE, SPACE_GLOBAL, SPACE_LOCAL, SPACE_CONSTANT, SPACE_GENERIC };

enum {
    C_CONST = 1 << 0,
    C_VOLATILE = 1 << 1,
    C_READS = 1 << 2, /* Of an image. */
    C_WRITES = 1 << 3,
    C_ADDRESS_SIZED = 1 << 4, /* Such as size_t: a long, or an int on some devices. */
    C_ENUM = 1 << 5           /* An int or a uint, as the compiler likes. */
};

enum { LENGTH_NONE = -1, LENGTH_UNKNOWN = -2 };

typedef struct ctype {
    uint8_t kind;
    uint8_t lanes; /* Of a vector; else 0. */
    uint8_t space, flags;
    int32_t length; /* Of an array. */
    union {
        const struct ctype *of; /* Of a pointer or an array. */
        struct record *record;
        const struct signature *signature;
        const word *image;
    };
} ctype;

/* A member or a parameter. */
typedef struct field {
    const lexeme *name; /* May be NULL. */
    ctype type;
    int64_t offset; /* Of a member, in bytes. */
} field;
typedef LIST(field) field_list;

/* In bytes, on a device with 32-bit addresses. */
typedef struct layout {
    int64_t size, alignment;
} layout;

typedef struct record {
    const char *name;
    bool is_union, complete;
    int depth; /* Of the arrays and records within. */
    field_list members;
    layout layout;
} record;

typedef struct signature {
    ctype result;
    field_list parameters;
    bool variadic;
} signature;

static inline ctype ctype_of(int kind, int lanes)
{
    return (ctype){.kind = (uint8_t)kind, .lanes = (uint8_t)(lanes > 1 ? lanes : 0)};
}

/* These three hold for vectors too. */
static inline bool ctype_is_number(ctype t)
{
    return t.kind >= C_BOOL && t.kind <= C_DOUBLE;
}

static inline bool ctype_is_integer(ctype t)
{
    return t.kind >= C_BOOL && t.kind <= C_ULONG;
}

static inline bool ctype_is_real(ctype t)
{
    return t.kind >= C_HALF && t.kind <= C_DOUBLE;
}

/* What `if` can test. */
static inline bool ctype_is_scalar(ctype t)
{
    return (ctype_is_number(t) && !t.lanes) || t.kind == C_POINTER;
}

static inline bool ctype_is_unsigned(ctype t)
{
    return ctype_is_integer(t) && (t.kind - C_BOOL) % 2 == 0;
}

/* The bytes of one lane of a number. */
int ctype_lane_size(ctype t);
/* The signed integers of the same size, as a comparison of vectors gives. */
ctype ctype_mask(ctype t);
ctype ctype_pointer(arena *pool, ctype to);
ctype ctype_array(arena *pool, ctype of, int32_t length);
/* An element or a member has the qualifiers of the whole. */
ctype ctype_within(ctype whole, ctype part);
/* What an object gives when it is read: no qualifiers, and a pointer for an array. */
ctype ctype_value(arena *pool, ctype t);
/* But for their own qualifiers. An unknown type is the same as any. */
bool ctype_same(ctype a, ctype b);
bool ctype_is_complete(ctype t);
layout ctype_layout(ctype t);
/* Once it has all its members. */
void ctype_complete_record(record *of);
/* Of the pointers, arrays, records and functions within. */
int ctype_depth(ctype t);
const char *ctype_name(arena *pool, ctype t);
/* Of a number, with no width. */
const char *ctype_kind_name(int kind);

#endif

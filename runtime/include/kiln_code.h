/* The bytecode of shape, `require`, `when` and grid expressions.
 *
 * An expression is a tree written in prefix order: an opcode, its immediate bytes, then its
 * operands. Every value is 64 bits; a real is the bit pattern of a double. Arithmetic is checked,
 * and is defined here so that the generator folds constants exactly as the runtime computes. */
#ifndef KILN_CODE_H
#define KILN_CODE_H

#include "kiln_types.h"

#include <string.h>

/* Where an expression starts in its table's `code`. Zero means that there is none. */
typedef uint32_t kiln_code;

#define KILN_MAX_INDICES                                                                           \
    4 /* Loop indices in scope at once. Index 0 is the axis of a shape rule.                       \
       */

/* X(opcode, immediate bytes, operands). `v` is one immediate byte: the number of a value, which
 * counts a table's arguments and then its variant's scratch. A negative axis counts from the last.
 * An axis before the first has size 1, stride 0 and no margin; one past the last is an error. */
#define KILN_OPCODES(X)                                                                            \
    X(KILN_OP_BYTE, 1, 0)           /* A signed constant. */                                       \
    X(KILN_OP_WORD, 4, 0)           /* The same, little-endian. */                                 \
    X(KILN_OP_LONG, 8, 0)           /* The same, or a real. */                                     \
    X(KILN_OP_AGAIN, 4, 0)          /* The value of the earlier expression at that kiln_code. */   \
    X(KILN_OP_INDEX, 1, 0)          /* The loop index of that depth. */                            \
    X(KILN_OP_DEVICE, 1, 0)         /* A kiln_figure. */                                           \
    X(KILN_OP_WINDOW_START, 1, 0)   /* Of that grid axis: the first position to run, */            \
    X(KILN_OP_WINDOW_COUNT, 1, 0)   /* the number of work-items, */                                \
    X(KILN_OP_WINDOW_STEP, 1, 0)    /* and the distance between them. */                           \
    X(KILN_OP_SCALAR, 1, 0)         /* v: a real if its type is float or half. */                  \
    X(KILN_OP_PRESENT, 1, 0)        /* v: 0 for an optional object that is left out. */            \
    X(KILN_OP_RANK, 1, 0)           /* v */                                                        \
    X(KILN_OP_COUNT, 1, 0)          /* v: the product of its shape, or a list's length. */         \
    X(KILN_OP_OFFSET, 1, 0)         /* v: as in its view. */                                       \
    X(KILN_OP_CONTIGUOUS, 1, 0)     /* v: dense and row-major, leaving out axes of size 1. */      \
    X(KILN_OP_ALIGNMENT, 1, 0)      /* v: largest power of two, to 64, in its byte offset. */      \
    X(KILN_OP_ROW_ALIGNMENT, 1, 0)  /* v: the same for the start of every run of channels. */      \
    X(KILN_OP_ALIGNED, 1, 0)        /* v: dense; channels adjacent, 4n of them, rows at 4n. */     \
    X(KILN_OP_ITEM, 1, 1)           /* v, i: of a list. Negative counts from the end. */           \
    X(KILN_OP_SIZE, 1, 1)           /* v, axis */                                                  \
    X(KILN_OP_STRIDE, 1, 1)         /* v, axis: in elements. Row-major for an axis of size 1. */   \
    X(KILN_OP_INVALID_BEFORE, 1, 1) /* v, axis */                                                  \
    X(KILN_OP_INVALID_AFTER, 1, 1)  /* v, axis */                                                  \
    X(KILN_OP_SUM, 1, 2)            /* depth, n, term: over index 0 .. n - 1; n <= 64. */          \
    X(KILN_OP_PRODUCT, 1, 2)        /* The same. Stops at a term that is zero. */                  \
    X(KILN_OP_SELECT, 0, 3)         /* Evaluates only the side that it takes. */                   \
    X(KILN_OP_TO_REAL, 0, 1)        /* From here on, kiln_code_apply computes the result. */       \
    X(KILN_OP_FLOOR, 0, 1)                                                                         \
    X(KILN_OP_ADD, 0, 2)                                                                           \
    X(KILN_OP_SUBTRACT, 0, 2)                                                                      \
    X(KILN_OP_MULTIPLY, 0, 2)                                                                      \
    X(KILN_OP_DIVIDE, 0, 2) /* Rounds toward zero, as in C. */                                     \
    X(KILN_OP_REMAINDER, 0, 2)                                                                     \
    X(KILN_OP_CEIL_DIVIDE, 0, 2)                                                                   \
    X(KILN_OP_MIN, 0, 2)                                                                           \
    X(KILN_OP_MAX, 0, 2)                                                                           \
    X(KILN_OP_SHIFT_LEFT, 0, 2)                                                                    \
    X(KILN_OP_EQUAL, 0, 2)                                                                         \
    X(KILN_OP_LESS, 0, 2)                                                                          \
    X(KILN_OP_LESS_EQUAL, 0, 2)                                                                    \
    X(KILN_OP_REAL_ADD, 0, 2)                                                                      \
    X(KILN_OP_REAL_SUBTRACT, 0, 2)                                                                 \
    X(KILN_OP_REAL_MULTIPLY, 0, 2)                                                                 \
    X(KILN_OP_REAL_DIVIDE, 0, 2)                                                                   \
    X(KILN_OP_REAL_EQUAL, 0, 2)                                                                    \
    X(KILN_OP_REAL_LESS, 0, 2)                                                                     \
    X(KILN_OP_REAL_LESS_EQUAL, 0, 2)
typedef enum kiln_opcode { KILN_OPCODES(KILN_ENUMERATOR) KILN_OP_END } kiln_opcode;

#define KILN_MAX_LOOP 64      /* Terms of a sum or a product. */
#define KILN_MAX_ALIGNMENT 64 /* Bytes. Memory that the runtime makes is aligned this far. */

/* What `device.NAME` reads. Sizes are in bytes, and the vector width is in floats. */
#define KILN_FIGURES(X)                                                                            \
    X(KILN_FIGURE_COMPUTE_UNITS, "compute_units")                                                  \
    X(KILN_FIGURE_VECTOR_WIDTH, "vector_width")                                                    \
    X(KILN_FIGURE_MAX_WORKGROUP, "max_workgroup")                                                  \
    X(KILN_FIGURE_LOCAL_MEMORY, "local_memory")                                                    \
    X(KILN_FIGURE_CONSTANT_MEMORY, "constant_memory")                                              \
    X(KILN_FIGURE_WAVE_SIZE, "wave_size")                                                          \
    X(KILN_FIGURE_GENERATION, "generation")                                                        \
    X(KILN_FIGURE_MAX_IMAGE_WIDTH, "max_image_width")                                              \
    X(KILN_FIGURE_MAX_IMAGE_HEIGHT, "max_image_height")
typedef enum kiln_figure { KILN_FIGURES(KILN_ENUMERATOR) KILN_FIGURE_END } kiln_figure;

static inline double kiln_code_real(int64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static inline int64_t kiln_code_bits(double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline bool kiln_code_multiply(int64_t a, int64_t b, int64_t *out)
{
    const uint64_t x = a < 0 ? 0 - (uint64_t)a : (uint64_t)a;
    const uint64_t y = b < 0 ? 0 - (uint64_t)b : (uint64_t)b;
    if ((x | y) >> 31 && y && x > (uint64_t)INT64_MAX / y) return false;
    *out = a * b;
    return true;
}

/* Computes an opcode from KILN_OP_TO_REAL on. False on overflow or a division by zero. */
static inline bool kiln_code_apply(kiln_opcode op, int64_t a, int64_t b, int64_t *out)
{
    const double x = kiln_code_real(a), y = kiln_code_real(b);
    const bool divisible = b != 0 && (b != -1 || a != INT64_MIN);
    switch (op) {
    case KILN_OP_TO_REAL: *out = kiln_code_bits((double)a); return true;
    case KILN_OP_FLOOR:
        if (!(x > -9e18 && x < 9e18)) return false;
        *out = (int64_t)x - ((double)(int64_t)x > x);
        return true;
    case KILN_OP_ADD:
        if (b < 0 ? a < INT64_MIN - b : a > INT64_MAX - b) return false;
        *out = a + b;
        return true;
    case KILN_OP_SUBTRACT:
        if (b < 0 ? a > INT64_MAX + b : a < INT64_MIN + b) return false;
        *out = a - b;
        return true;
    case KILN_OP_MULTIPLY: return kiln_code_multiply(a, b, out);
    case KILN_OP_DIVIDE: *out = divisible ? a / b : 0; return divisible;
    case KILN_OP_REMAINDER: *out = divisible ? a % b : 0; return divisible;
    case KILN_OP_CEIL_DIVIDE:
        *out = divisible ? a / b + (a % b != 0 && (a < 0) == (b < 0)) : 0;
        return divisible;
    case KILN_OP_MIN: *out = a < b ? a : b; return true;
    case KILN_OP_MAX: *out = a > b ? a : b; return true;
    case KILN_OP_SHIFT_LEFT: return b >= 0 && b < 63 && kiln_code_multiply(a, (int64_t)1 << b, out);
    case KILN_OP_EQUAL: *out = a == b; return true;
    case KILN_OP_LESS: *out = a < b; return true;
    case KILN_OP_LESS_EQUAL: *out = a <= b; return true;
    case KILN_OP_REAL_ADD: *out = kiln_code_bits(x + y); return true;
    case KILN_OP_REAL_SUBTRACT: *out = kiln_code_bits(x - y); return true;
    case KILN_OP_REAL_MULTIPLY: *out = kiln_code_bits(x * y); return true;
    case KILN_OP_REAL_DIVIDE: *out = kiln_code_bits(x / y); return true;
    case KILN_OP_REAL_EQUAL: *out = x == y; return true;
    case KILN_OP_REAL_LESS: *out = x < y; return true;
    case KILN_OP_REAL_LESS_EQUAL: *out = x <= y; return true;
    default: return false;
    }
}

#endif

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
 * An axis before the first has size 1, stride 0 and no margin; one past the last is an error.
 * Stored tables hold the numbers, so the list grows only at its end. */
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
    X(KILN_OP_ITEM, 1, 1)           /* v, i: of a list or vector. Negative: from the end. */       \
    X(KILN_OP_SIZE, 1, 1)           /* v, axis */                                                  \
    X(KILN_OP_STRIDE, 1, 1)         /* v, axis: in elements. Row-major for an axis of size 1. */   \
    X(KILN_OP_INVALID_BEFORE, 1, 1) /* v, axis */                                                  \
    X(KILN_OP_INVALID_AFTER, 1, 1)  /* v, axis */                                                  \
    X(KILN_OP_SUM, 1, 2)            /* depth, n, term: over index 0 .. n - 1; n <= 64. */          \
    X(KILN_OP_PRODUCT, 1, 2)        /* The same. Stops at a term that is zero. */                  \
    X(KILN_OP_SELECT, 0, 3)         /* Evaluates only the side that it takes. */                   \
    X(KILN_OP_TO_REAL, 0, 1)        /* From here on, but for a dim, kiln_code_apply computes. */   \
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
    X(KILN_OP_REAL_LESS_EQUAL, 0, 2)                                                               \
    X(KILN_OP_BIT_AND, 0, 2) /* From here on, since version 2. */                                  \
    X(KILN_OP_BIT_OR, 0, 2)                                                                        \
    X(KILN_OP_BIT_XOR, 0, 2)                                                                       \
    X(KILN_OP_SHIFT_RIGHT, 0, 2) /* Keeps the sign. */                                             \
    X(KILN_OP_LOG2, 0, 1)        /* Rounds down. */                                                \
    X(KILN_OP_POW, 0, 2)                                                                           \
    X(KILN_OP_REAL_LOG2, 0, 1)                                                                     \
    X(KILN_OP_REAL_POW, 0, 2)                                                                      \
    X(KILN_OP_DIM, 1, 0) /* Since version 5: the pipeline's dim of that number. */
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

static inline bool kiln_code_pow(int64_t base, int64_t exponent, int64_t *out)
{
    /* Only 0, 1 and -1 get past 64 factors, and their powers repeat. */
    if (exponent > 64) exponent = 64 + (exponent & 1);
    for (*out = 1; exponent > 0 && kiln_code_multiply(*out, base, out);) exponent--;
    return exponent == 0;
}

/* The next three stand in for libm, whose last bits differ between machines. None adds to a product
 * that was rounded, so a compiler that fuses the two operations gets the same bits. */
/* NOLINTBEGIN(cert-flp30-c): no loop counts on a rounded value to end. */

/* Newton's steps fall toward the root from any start above it. */
static inline double kiln_code_real_sqrt(double x)
{
    double root = x + 1;
    for (double next; (next = (root + x / root) / 2) < root;) root = next;
    return root;
}

/* With x brought into [1, 2), each squaring shows one more bit of the logarithm. */
static inline bool kiln_code_real_log2(double x, int64_t *out)
{
    const int64_t one = (int64_t)1 << 52; /* The sum is in fixed point. */
    int64_t sum = 0;
    if (!(x > x / 2)) return false; /* Holds for just what is positive and finite. */
    for (; x < 1; x *= 2) sum -= one;
    for (int64_t bit = one; bit; bit >>= 1, x *= x)
        for (; x >= 2; x /= 2) sum += bit;
    *out = kiln_code_bits((double)sum / (double)one);
    return true;
}

/* A factor for each bit of y: a square of x for those before the point, and a root for those after.
 * So pow(10, 2) and pow(9, 0.5) are exact. */
static inline bool kiln_code_real_pow(double x, int64_t y, int64_t *out)
{
    double rest = kiln_code_real(y & INT64_MAX), square = x, result = 1;
    if (!(rest < 9e18)) return false;
    int64_t whole = (int64_t)rest;
    for (rest -= (double)whole; whole; whole >>= 1, square *= square)
        if (whole & 1) result *= square;
    while (rest > 0) {
        if (x < 0) return false;
        if (x > 0) x = kiln_code_real_sqrt(x);
        rest *= 2;
        if (rest < 1) continue;
        rest -= 1;
        result *= x;
    }
    if (y < 0) result = 1 / result;
    *out = kiln_code_bits(result);
    return result * 0 == 0; /* Finite. */
}
/* NOLINTEND(cert-flp30-c) */

/* Computes an opcode of arithmetic. If that fails, kiln_code_fault says why. */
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
    case KILN_OP_BIT_AND: *out = a & b; return true;
    case KILN_OP_BIT_OR: *out = a | b; return true;
    case KILN_OP_BIT_XOR: *out = a ^ b; return true;
    case KILN_OP_SHIFT_RIGHT:
        if (b < 0 || b > 63) return false;
        *out = a >> b;
        return true;
    case KILN_OP_LOG2:
        for (*out = 0; a > 1; a >>= 1) ++*out;
        return a == 1;
    case KILN_OP_POW: return kiln_code_pow(a, b, out);
    case KILN_OP_REAL_LOG2: return kiln_code_real_log2(x, out);
    case KILN_OP_REAL_POW: return kiln_code_real_pow(x, b, out);
    default: return false;
    }
}

static inline const char *kiln_code_fault(kiln_opcode op, int64_t b)
{
    if (op >= KILN_OP_DIVIDE && op <= KILN_OP_CEIL_DIVIDE && !b) return "a division by zero";
    if (op == KILN_OP_SHIFT_RIGHT) return "a bit outside 0..63";
    if (op == KILN_OP_POW && b < 0) return "a negative power";
    if (op == KILN_OP_LOG2) return "log2 of 0 or less";
    return op >= KILN_OP_REAL_LOG2 ? "no finite result" : "an overflow";
}

#endif

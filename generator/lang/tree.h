/* The typed tree of a kernel. Implicit conversions have no node. */
#ifndef KILN_LANG_TREE_H
#define KILN_LANG_TREE_H

#include "lang/ctype.h"

/* After each kind, its children. */
typedef enum tree_kind {
    T_LITERAL,
    T_NAME,
    T_CALL,        /* The name, then the arguments. */
    T_INDEX,       /* What is indexed, and the index. */
    T_MEMBER,      /* The record, or a pointer to it where `op` is S_ARROW. */
    T_SWIZZLE,     /* The same for a vector. */
    T_UNARY,       /* The operand. */
    T_POSTFIX,     /* The same. */
    T_BINARY,      /* Both operands. */
    T_ASSIGN,      /* The same. `op` is '=', or the operator of an update. */
    T_CONDITIONAL, /* All three. */
    T_CAST,        /* The operand. */
    T_VECTOR,      /* The parts of a vector literal. */
    T_LIST,        /* The items of an initializer in braces. */
    T_DESIGNATED,  /* The value, then a T_MEMBER or a T_INDEX for each step to its place. */
    T_SIZE,        /* None: sizeof and vec_step do not evaluate their operand. */
    T_OPAQUE,      /* Assembly, or a block as an expression: the code within. */

    T_EMPTY,
    T_BLOCK,   /* The statements. */
    T_DECLARE, /* The initializer, if there is one. */
    T_IF,      /* A condition and a statement, again for each `else if`, and perhaps the `else`. */
    T_WHILE,   /* The condition and the body. */
    T_DO,      /* The body and the condition. */
    T_FOR,     /* Three clauses and the body. */
    T_SWITCH,  /* The value and the body. */
    T_LABEL,   /* For a `case`, its value. It marks the next statement of its block. */
    T_JUMP     /* For a `return`, its value. */
} tree_kind;

typedef enum constancy {
    VARIES,
    CONSTANT, /* Or it may be, for all that the front end can tell. */
    KNOWN     /* An integer, which is in `value`. */
} constancy;

typedef struct tree {
    uint8_t kind, op, constancy;
    bool is_object; /* It can be assigned to, unless its type is constant. */
    int height;
    const lexeme *at;    /* The operator, the keyword or the name. */
    const lexeme *start; /* Of an expression. */
    ctype type;
    int64_t value;
    struct binding *binding; /* Of a name, a declaration, or a call to the kernel's own function. */
    const signature *form;   /* Of a call: the overload that was chosen. */
    struct tree *first, *next;
} tree;

typedef enum binding_kind { B_VARIABLE, B_CONSTANT, B_FUNCTION, B_TYPE, B_TAG } binding_kind;

/* What a declaration makes of a name. */
typedef struct binding {
    binding_kind kind;
    const lexeme *name; /* NULL for one that the language has. */
    ctype type;
    int depth; /* Of its scope. 0 is the file's. */
    bool is_parameter, is_kernel, overloadable;
    bool tentative;              /* It may be declared again. */
    const tree *defined;         /* An initializer, a constant's value, or a function's body. */
    bool reached;                /* By the kernel. */
    uint64_t proofs;             /* A bit for each part whose proof of lanes has been through it. */
    struct binding **parameters; /* Of a function with a body. NULL for one with no name. */
    struct binding *outer;
} binding;

#endif

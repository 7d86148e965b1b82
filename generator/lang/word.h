/* Spellings, each kept once with what it means, and the lexemes that the preprocessor and the
 * parser work on. */
#ifndef KILN_LANG_WORD_H
#define KILN_LANG_WORD_H

#include "lang/token.h"

/* X(code, spellings). A symbol of one character has that character as its code. */
#define LANG_SYMBOLS(X)                                                                            \
    X(S_ARROW, "->")                                                                               \
    X(S_INCREMENT, "++")                                                                           \
    X(S_DECREMENT, "--")                                                                           \
    X(S_LEFT, "<<")                                                                                \
    X(S_RIGHT, ">>")                                                                               \
    X(S_AT_MOST, "<=")                                                                             \
    X(S_AT_LEAST, ">=")                                                                            \
    X(S_EQUAL, "==")                                                                               \
    X(S_UNEQUAL, "!=")                                                                             \
    X(S_AND, "&&")                                                                                 \
    X(S_OR, "||")                                                                                  \
    X(S_UPDATE, "+= -= *= /= %= &= |= ^= <<= >>=")                                                 \
    X(S_ELLIPSIS, "...")                                                                           \
    X(S_PASTE, "##")

/* Those from K_VOID on can start a declaration. */
#define LANG_KEYWORDS(X)                                                                           \
    X(K_IF, "if")                                                                                  \
    X(K_ELSE, "else")                                                                              \
    X(K_FOR, "for")                                                                                \
    X(K_WHILE, "while")                                                                            \
    X(K_DO, "do")                                                                                  \
    X(K_SWITCH, "switch")                                                                          \
    X(K_CASE, "case")                                                                              \
    X(K_DEFAULT, "default")                                                                        \
    X(K_BREAK, "break")                                                                            \
    X(K_CONTINUE, "continue")                                                                      \
    X(K_GOTO, "goto")                                                                              \
    X(K_RETURN, "return")                                                                          \
    X(K_SIZEOF, "sizeof")                                                                          \
    X(K_VEC_STEP, "vec_step")                                                                      \
    X(K_TRUE, "true")                                                                              \
    X(K_FALSE, "false")                                                                            \
    X(K_VOID, "void")                                                                              \
    X(K_BOOL, "bool _Bool")                                                                        \
    X(K_CHAR, "char")                                                                              \
    X(K_INT, "int")                                                                                \
    X(K_HALF, "half")                                                                              \
    X(K_FLOAT, "float")                                                                            \
    X(K_DOUBLE, "double")                                                                          \
    X(K_SHORT, "short")                                                                            \
    X(K_LONG, "long")                                                                              \
    X(K_SIGNED, "signed")                                                                          \
    X(K_UNSIGNED, "unsigned")                                                                      \
    X(K_STRUCT, "struct")                                                                          \
    X(K_UNION, "union")                                                                            \
    X(K_ENUM, "enum")                                                                              \
    X(K_TYPEOF, "__typeof__ __typeof")                                                             \
    X(K_TYPEDEF, "typedef")                                                                        \
    X(K_STATIC, "static")                                                                          \
    X(K_EXTERN, "extern")                                                                          \
    X(K_REGISTER, "register auto")                                                                 \
    X(K_INLINE, "inline __inline __inline__")                                                      \
    X(K_KERNEL, "__kernel kernel")                                                                 \
    X(K_READ_ONLY, "__read_only read_only")                                                        \
    X(K_WRITE_ONLY, "__write_only write_only")                                                     \
    X(K_READ_WRITE, "__read_write read_write")                                                     \
    X(K_ATTRIBUTE, "__attribute__ __attribute")                                                    \
    X(K_CONST, "const __const __const__")                                                          \
    X(K_VOLATILE, "volatile __volatile __volatile__")                                              \
    X(K_RESTRICT, "restrict __restrict __restrict__")                                              \
    X(K_PRIVATE, "__private private")                                                              \
    X(K_GLOBAL, "__global global")                                                                 \
    X(K_LOCAL, "__local local")                                                                    \
    X(K_CONSTANT, "__constant constant")                                                           \
    X(K_GENERIC, "__generic")

#define LANG_CODE(code, spellings) code,
enum word_code {
    W_END,
    W_NUMBER = 128,
    W_CHARACTER,
    W_STRING,
    LANG_SYMBOLS(LANG_CODE) W_NAME, /* From here on, a macro can have the spelling. */
    LANG_KEYWORDS(LANG_CODE)
};

typedef struct word {
    const char *text;
    int code;
    struct macro *macro;
    struct binding *binding, *tag; /* The innermost. */
    struct builtin *builtin;
} word;

/* A token that is not blank. */
typedef struct lexeme {
    word *is;
    origin at;
    uint8_t part;
    bool plain : 1, spaced : 1, starts_line : 1;
    bool painted : 1;  /* It was met inside the macro of its name, and is never expanded. */
    bool unrolled : 1; /* It follows `#pragma unroll`. */
} lexeme;
typedef LIST(lexeme) lexeme_list;

/* Start from {.pool = ...}, then call words_open. */
typedef struct words {
    arena *pool;
    map by_text;
    word *single[128];
    LIST(word *) names;
} words;

void words_open(words *all);
/* The text must be one token. */
word *word_of(words *all, const char *bytes, size_t size);
/* Appends the tokens that are not blank. */
void words_read(words *all, arena *pool, const token_list *tokens, lexeme_list *out);

static inline word *word_named(words *all, const char *name)
{
    return word_of(all, name, strlen(name));
}

static inline bool lexeme_is(const lexeme *l, const char *spelling)
{
    return *l->is->text == *spelling && !strcmp(l->is->text, spelling);
}

#endif

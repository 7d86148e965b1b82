/* Which names a spec may give to things that generated C and C++ must spell. */
#include "spec/spec.h"

static bool is_among(const char *words, const char *name)
{
    for (const char *at = words; *name && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[strlen(name)] == ' ') return true;
    return false;
}

bool spec_name_is_macro(const char *name)
{
    return is_among(" EOF errno linux unix i386 stdin stdout stderr complex imaginary ", name);
}

bool spec_name_is_reserved(const char *name)
{
    /* Keywords of C and C++, and names that generated code needs. */
    static const char words[] =
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
        "char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
        "consteval constexpr constinit continue decltype default delete do double dynamic_cast "
        "else enum explicit export extern false float for friend goto if inline int long mutable "
        "namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
        "register reinterpret_cast requires restrict return short signed sizeof static "
        "static_assert static_cast struct switch template this thread_local throw true try "
        "typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while "
        "xor xor_eq NULL NAN INFINITY size_t cl_mem "
        "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t ";
    if (!strncmp(name, "kiln_", 5) || !strncmp(name, "KILN_", 5) || !strncmp(name, "CL_", 3))
        return true;
    if (name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'))) return true;
    /* <stdint.h>, <limits.h> and <float.h> have many, such as SIZE_MAX. */
    if (!strpbrk(name, "abcdefghijklmnopqrstuvwxyz") &&
        (strstr(name, "_MAX") || strstr(name, "_MIN")))
        return true;
    return is_among(words, name);
}

bool spec_check_name(sources *all, const node *name, const char *what)
{
    if (!node_expect(all, name, NODE_SCALAR, "a name")) return false;
    const char *word = name->value.text;
    if (!text_is_identifier(word))
        return fault(all, name->at,
                     "the %s name '%s' is not an identifier; use ASCII letters, digits and '_', "
                     "and no digit first%s",
                     what, word,
                     strchr(word, ')') ? ". Quote an expression that has a comma in it" : "");
    if (spec_name_is_reserved(word))
        return fault(all, name->at, "the %s name '%s' is reserved in C, C++ or Kiln", what, word);
    return true;
}

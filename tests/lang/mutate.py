"""Seeded slips of the kinds that people make in OpenCL C."""

import re

TOKEN = re.compile(
    r'"(?:[^"\\\n]|\\.)*"|//.*|/\*[\s\S]*?\*/|\.?\d(?:[eEpP][-+]|[\w.])*|\w+'
    r"|<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\||##|[-+*/%&|^<>=!]=|\S"
)
SCALARS = "char uchar short ushort int uint long ulong float"
TYPES = [f"{name}{n}" for name in SCALARS.split() for n in ("", "", 2, 3, 4, 4, 8, 16)]
OTHERS = [
    "+ - * / % & | ^ << >> && || < > <= >= == != = += -= *= %= |= >>= , ? : . -> ! ~ ++ --",
    "( ) [ ] { } ; ,",
    "const volatile static __global __local __constant __private inline __kernel restrict",
    "if else for while do switch case default break continue return goto sizeof struct",
    "x y z w xy xyz xx wzyx s0 s3 s4 s7 sf s01 s0123 lo hi even odd",
    (
        "min max clamp select dot fabs abs exp fma mad isnan any length sqrt vload4 vstore4 as_int"
        " as_float4 convert_int convert_float4 get_local_id barrier atomic_add read_imagef"
    ),
    '0 1 -1 4 7u 3L 0.5f 2.0 1e3f 0x10 true "a"',
]
FAMILIES = [[*TYPES, "bool", "void", "size_t", "image2d_t", "sampler_t"], *map(str.split, OTHERS)]


def misspell(word, rng):
    at = rng.randrange(len(word))
    swapped = word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]
    return rng.choice([word[:at] + word[at + 1 :], swapped, word + rng.choice("sx24")])


def relative(word, rng):
    """Another of the token's family."""
    own = [family for family in FAMILIES if word in family]
    return rng.choice(rng.choice(own or [FAMILIES[-1] if word[0].isdigit() else FAMILIES[6]]))


def mutate(text, rng):
    """The text with one slip, and the line that has it."""
    tokens = [found for found in TOKEN.finditer(text) if found[0][:2] not in ("//", "/*")]
    i = rng.randrange(len(tokens) - 1)
    start, end = tokens[i].span()
    word, nearby = tokens[i][0], [t[0] for t in tokens[max(0, i - 60) : i + 60]]
    names = [name for name in nearby if name.isidentifier()]
    kind = rng.choice(
        ["drop", "double", "swap", "insert", "nearby", "name", "relative", "relative"]
    )
    if kind == "swap" and "\n" not in text[end : tokens[i + 1].start()]:
        new, end = f"{tokens[i + 1][0]} {word}", tokens[i + 1].end()
    elif kind == "name" and word.isidentifier():
        new = rng.choice([misspell(word, rng), rng.choice(names)])
    else:
        new = {
            "drop": "",
            "double": f"{word} {word}",
            "insert": f"{rng.choice(rng.choice(FAMILIES))} {word}",
            "nearby": rng.choice(nearby),
        }.get(kind, relative(word, rng))
    changed = f"{text[:start]} {new} {text[end:]}"
    return changed, changed.split("\n")[text.count("\n", 0, start)].strip()

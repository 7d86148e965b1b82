"""Random expressions of OpenCL C, whose values every conformant device agrees on.

Signed arithmetic never overflows, and no divisor is 0 or -1. Floats are `tame`: multiples of 1/4 of
at most 256, so that a sum or a product of two is exact. The sign of a zero never shows.
"""

import contextlib
from typing import NamedTuple, Optional

from evaluate import INTEGERS, WIDTHS
from shapes import FLOAT, INT, UINT, Array, Number, Shape, common, leaves

MODES = ["", "_rte", "_rtz", "_rtp", "_rtn"]
RELATIONS = ["<", "<=", ">", ">=", "==", "!="]


class Variable(NamedTuple):
    code: str
    shape: Shape
    writable: bool = True
    space: str = "__private"


class Function(NamedTuple):
    name: str
    result: Shape
    values: list  # The shapes of its parameters.
    target: Optional[Variable]  # What a last parameter points to.


def tame(code):
    return f"(trunc(clamp({code}, -256.0f, 256.0f) * 4) * 0.25f)"


class Expressions:
    def __init__(self, random):
        self.random = random
        self.variables = []
        self.functions = []
        # Variables that the expression at hand may change, once each. Nothing else in it sees them.
        self.victims = []

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def integer(self, width=1):
        return Number(self.pick(*INTEGERS, "int", "uint"), width)

    def width(self):
        return self.random.choices(WIDTHS, [10, 3, 3, 4, 1, 0.5])[0]

    def number(self, width=None):
        width = width or self.width()
        return Number("float", width) if self.chance(0.2) else self.integer(width)

    @contextlib.contextmanager
    def effects(self, besides=None):
        """Around one full expression, which may then have side effects."""
        seen = self.variables
        own = [v for v in seen if v.writable and v.space == "__private" and v != besides]
        self.victims = self.random.sample(own, min(self.pick(0, 0, 1, 2), len(own) // 2))
        self.variables = [v for v in seen if v not in self.victims]
        yield
        self.variables, self.victims = seen, []

    def literal(self, t):
        if t.width > 1:
            count = self.pick(1, t.width, t.width)
            return f"({t})({', '.join(self.literal(t.lane) for _ in range(count))})"
        if t.real:
            value = self.random.randint(-40, 40) / 4
            return f"({self.pick(value, value.hex(), f'{value:e}')}f)"
        value = self.random.getrandbits(self.pick(2, 4, 7, t.bits - 1, t.bits))
        text = self.pick(f"{value}u", hex(value), f"0{value:o}", f"{value >> 1}", f"-{value >> 1}")
        return f"(({t}){self.pick(text, text, text + 'L', repr('k'))})"

    def index(self, length, depth):
        if depth <= 0 or self.chance(0.4):
            return str(self.random.randrange(length))
        t = self.integer().unsigned
        return f"({self.value(t, depth - 1)} % {length})"

    def swizzle(self, width, count, distinct):
        """Names `count` lanes of a vector."""
        if width != 3 and width == 2 * count and self.chance(0.5):
            return self.pick("lo", "hi", "even", "odd")
        draw = self.random.sample if distinct else self.random.choices
        lanes = draw(range(width), k=count)
        if width <= 4 and count <= 4 and self.chance(0.7):
            return "".join("xyzw"[lane] for lane in lanes)
        return self.pick("s", "S") + "".join(f"{lane:x}" for lane in lanes)

    def place(self, variable, depth, swizzled=True):
        """Some number within a variable: its type, and code that can be assigned to."""
        shape, code = variable.shape, variable.code
        while not isinstance(shape, Number):
            if isinstance(shape, Array):
                i = self.index(shape.length, depth)
                code = self.pick(f"{code}[{i}]", f"{code}[{i}]", f"(*({code} + {i}))")
                shape = shape.item
            else:
                name, shape = self.pick(*shape.members)
                code = self.pick(f"{code}.{name}", f"{code}.{name}", f"(&{code})->{name}")
        while swizzled and shape.width > 1 and self.chance(0.4):
            count = self.pick(*(w for w in WIDTHS if w <= shape.width))
            code += "." + self.swizzle(shape.width, count, distinct=True)
            shape = Number(shape.scalar, count)
        return shape, code

    def adapt(self, t, code, to):
        """The code, of type `t`, as a value of type `to`."""
        if t.width > 1 and t.width != to.width:
            code = f"({code}).{self.swizzle(t.width, to.width, distinct=False)}"
            t = Number(t.scalar, to.width)
        if t.width < to.width:
            return f"(({to})({self.adapt(t, code, to.lane)}))"
        if t == to:
            return code
        if t.real and (to.signed != to or to.bits == 8):
            return f"convert_{to}_sat{self.pick(*MODES)}({code})"
        if to.real:
            code = f"({code} % ({t})199)"
        if to.width == 1 and self.chance(0.7):
            return f"(({to}){code})"
        saturated = self.pick("", "" if to.real else "_sat")
        return f"convert_{to}{saturated}{self.pick('', *MODES)}({code})"

    def value(self, t, depth):
        """Code of exactly this type, which binds as tightly as a call or a cast."""
        if depth <= 0:
            if not self.variables or self.chance(0.15):
                return self.literal(t)
            return self.read(t, 0)
        forms = [self.read, self.converted, self.choice, self.composed, self.call, self.selected]
        forms += [self.real] * 4 if t.real else [self.arithmetic, self.bitwise, self.test] * 2
        forms += [] if t.real else [self.built_in, self.reinterpreted, self.mixed]
        forms += [self.effect] * 6 * bool(self.victims) + [self.shuffled] * (t.width not in (1, 3))
        return self.pick(*forms)(t, depth - 1)

    def loose(self, t, depth):
        """Code that converts to this type by itself."""
        if self.chance(0.6):
            return self.value(t, depth)
        if t.width > 1:
            return self.value(t.lane, depth)
        return self.value(Number(self.pick("char", "uchar")) if t.real else self.integer(), depth)

    def read(self, t, depth):
        if not self.variables:
            return self.literal(t)
        return self.adapt(*self.place(self.pick(*self.variables), depth), t)

    def converted(self, t, depth):
        other = self.number(self.pick(t.width, None))
        return self.adapt(other, self.value(other, depth), t)

    def condition(self, depth):
        t = self.number(1)
        a, b = self.value(t, depth - 1), self.value(t, depth - 1)
        return f"({a} {self.pick(*RELATIONS, '&&', '||', '<' if t.real else '&')} {b})"

    def choice(self, t, depth):
        if t.width > 1 and self.chance(0.6):
            # Whether both sides of a vector's choice are evaluated is not for a test to say.
            victims, self.victims = self.victims, []
            code = f"{self.value(t.signed, depth)} ? {self.value(t, depth)} : {self.value(t, 0)}"
            self.victims = victims
            return f"({code})"
        code = f"({self.condition(depth)} ? {self.value(t, depth)} : {self.value(t, depth)})"
        return self.adapt(t.promoted, code, t)

    def selected(self, t, depth):
        mask = self.value(self.pick(t.signed, t.unsigned), depth)
        return f"select({self.value(t, depth)}, {self.value(t, 0)}, {mask})"

    def composed(self, t, depth):
        if t.width == 1:
            return self.converted(t, depth)
        parts, left = [], t.width
        while left:
            width = self.pick(*[w for w in WIDTHS if w <= left and w < t.width][-3:])
            part = Number(t.scalar, width)
            parts.append(self.loose(part, depth - 1) if width == 1 else self.value(part, depth - 1))
            left -= width
        return f"(({t})({', '.join(parts)}))"

    def shuffled(self, t, depth):
        source = Number(t.scalar, self.pick(2, 4, 4, 8))
        mask = self.literal(t.unsigned) if self.chance(0.5) else self.value(t.unsigned, depth)
        if self.chance(0.5):
            return f"shuffle({self.value(source, depth)}, {mask})"
        return f"shuffle2({self.value(source, depth)}, {self.value(source, 0)}, {mask})"

    def reinterpreted(self, t, depth):
        widths = [w for w in WIDTHS if (w == 3) == (t.width == 3)]
        sources = [Number(scalar, w) for scalar in [*INTEGERS, "float"] for w in widths]
        source = self.pick(*(s for s in sources if s.size == t.size))
        code = self.value(source, depth)
        return f"as_{t}({f'fabs({code})' if source.real else code})"

    def operand(self, t, depth):
        """The second of an operator, which beside a vector may be a scalar."""
        return self.value(self.pick(t, t, t.lane), depth)

    def real(self, t, depth):
        a = self.value(t, depth)
        if self.chance(0.2):
            return self.pick("(-{})", "(+{})", "fabs({})", "floor({})", "round({})").format(a)
        if self.chance(0.2):
            return f"{self.pick('fmin', 'fmax', 'min', 'step')}({a}, {self.value(t, depth)})"
        if t.width <= 4 and self.chance(0.1):
            return self.adapt(FLOAT, tame(f"dot({a}, {self.value(t, depth)})"), t)
        b = self.operand(t, depth) if self.chance(0.7) else self.value(Number("char"), depth)
        return tame(f"{a} {self.pick(*'+-*')} {b}")

    def divisor(self, t, depth):
        small = f" % ({t})9" if self.chance(0.5) else ""
        return f"({self.value(t, depth)}{small} & ({t})~1 | ({t})2)"

    def arithmetic(self, t, depth):
        a, operator = self.value(t, depth), self.pick(*"+-*/%")
        if operator in "/%":
            code = f"({a} {operator} {self.divisor(t, depth)})"
        elif t.promoted == t.unsigned:
            code = self.pick(f"({a} {operator} {self.operand(t, depth)})", f"(-{a})")
        else:
            shift = t.bits // 2 + 1 if operator == "*" else 2
            b = self.value(t, depth)
            code = f"({self.pick('', '-')}({a} >> {shift}) {operator} ({b} >> {shift}))"
        return self.adapt(t.promoted, code, t)

    def bitwise(self, t, depth):
        a, operator = self.value(t, depth), self.pick("&", "|", "^", "^", "<<", ">>", "~")
        if operator == "~":
            return self.adapt(t.promoted, f"(~{a})", t)
        shifts = operator in ("<<", ">>") and t.width == 1
        b = self.value(self.integer(), depth) if shifts else self.operand(t, depth)
        return self.adapt(t.promoted, f"({a} {operator} {b})", t)

    def mixed(self, t, depth):
        """Scalars of several types, with no brackets between the operators."""
        types = [self.integer() for _ in range(3)]
        a, b, c = (self.value(each, depth - 1) for each in types)
        whole = common(common(*types[:2]), types[2])
        forms = [(whole, f"{a} {self.pick(*'&|^')} {b} {self.pick(*'&|^')} {c}")]
        forms += [(INT, f"{a} {self.pick(*RELATIONS)} {b} {self.pick('==', '&&', '||')} {c}")]
        forms += [(common(*types[1:]), f"{a} & 1 ? {b} : {c}")]
        if (pair := common(*types[:2])) == pair.unsigned:
            forms += [(pair, f"{a} {self.pick(*'+-*')} {b}"), (pair, f"{a} / ({b} | 1)")]
        result, code = self.pick(*forms)
        return self.adapt(result, f"({code})", t)

    def test(self, t, depth):
        other = self.number(self.pick(t.width, None))
        a, kind = self.value(other, depth), self.random.random()
        if kind < 0.15 and not other.real:
            return self.adapt(other.truth, f"(!{a})", t)
        if kind < 0.3 and other == other.signed:
            return self.adapt(INT, f"{self.pick('any', 'all')}({a})", t)
        if kind < 0.4 and other.width == 1:
            return self.adapt(INT, f"((bool){a} + (int)sizeof({self.number()}))", t)
        operator = self.pick(*RELATIONS, *([] if other.real else ["&&", "||"]))
        return self.adapt(other.truth, f"({a} {operator} {self.operand(other, depth)})", t)

    def built_in(self, t, depth):
        counts = {"clz": 1, "popcount": 1, "abs": 1, "mad_sat": 3, "bitselect": 3}
        name = self.pick(*counts, "min", "max", "add_sat", "sub_sat", "rhadd", "mul_hi", "rotate")
        arguments = [self.value(t, depth) for _ in range(counts.get(name, 2))]
        if name == "abs":  # Some compilers take that of the least value to be undefined.
            return self.adapt(t.unsigned, f"abs(({t})({arguments[0]} | ({t})1))", t)
        return f"{name}({', '.join(arguments)})"

    def whole(self, shape, depth):
        """A value of any shape but an array."""
        if isinstance(shape, Number):
            return self.loose(shape, depth)
        same = [v.code for v in self.variables if v.shape == shape]
        if same and self.chance(0.8):
            a, b = self.pick(*same), self.pick(*same)
            return a if self.chance(0.7) else f"({self.condition(depth)} ? {a} : {b})"
        return f"(({shape}){self.initialiser(shape, 0)})"

    def initialiser(self, shape, depth, constant=False):
        if isinstance(shape, Number):
            return self.literal(shape) if constant else self.loose(shape, depth)
        if isinstance(shape, Array):
            parts = [(f"[{i}]", shape.item) for i in range(shape.length)]
        else:
            parts = [(f".{name}", member) for name, member in shape.members]
        count = 1 if getattr(shape, "union", False) else len(parts)
        count = self.pick(count, self.random.randint(1, count))
        named = self.chance(0.3)
        parts = self.random.sample(parts, count) if named else parts[:count]
        items = [
            f"{name} = " * named + self.initialiser(part, depth - 1, constant)
            for name, part in parts
        ]
        return f"{{{', '.join(items)}{self.pick('', ',')}}}"

    def call(self, t, depth):
        usable = [f for f in self.functions if not f.target and f.result]
        if not usable:
            return self.converted(t, depth)
        function = self.pick(*usable)
        code = f"{function.name}({', '.join(self.whole(v, depth) for v in function.values)})"
        return self.adapt(*self.pick(*leaves(function.result, code)), t)

    def assignment(self, t, code, depth):
        """Changes the place `code`. The result has its type, and is not in brackets."""
        if t.real or self.chance(0.3):
            return f"{code} = {self.loose(t, depth)}"
        wraps = t == t.unsigned or t.width == 1 and t.bits < 32
        if wraps and self.chance(0.3):
            return self.pick("++{}", "--{}", "{}++", "{}--").format(code)
        operator = self.pick("&", "|", "^", "^", "<<", ">>", "/", "%", *"+-*" * wraps)
        if operator in "/%":
            return f"{code} {operator}= {self.divisor(t, depth)}"
        if t.width > 1:
            return f"{code} {operator}= {self.operand(t, depth)}"
        other = self.pick(UINT, Number("ulong"), Number("char")) if wraps else self.integer()
        return f"{code} {operator}= {self.value(other, depth)}"

    def effect(self, t, depth):
        victim = self.victims.pop()
        shape, place = self.place(victim, depth)
        code = f"({self.assignment(shape, place, depth)})"
        if self.chance(0.6):
            return self.adapt(shape, code, t)
        # After a sequence point, the variable can be read again.
        after = self.adapt(*self.place(victim, 0), t)
        if shape.width == 1 and self.chance(0.5):
            return self.adapt(t.promoted, f"({code} != 0 ? {after} : {self.literal(t)})", t)
        return f"({code}, {after})"

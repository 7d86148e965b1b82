"""Random kernels that use the whole language, and are well defined.

Each simple statement is one line, and any such line can be deleted to narrow a fault down.
"""

import contextlib
import random

from evaluate import WIDTHS
from expressions import MODES, Expressions, Function, Variable, tame
from shapes import INT, UINT, ULONG, Array, Number, Record, declare, leaves

ITEMS, GROUP = 16, 8
BYTES = 128  # What each work-item owns of each address space.
HALVES = 32
RESULTS = 16

# These mean something in GLSL, or might in a translation, but are free in OpenCL C.
NAMES = [
    "in",
    "out",
    "inout",
    "uniform",
    "buffer",
    "shared",
    "input",
    "output",
    "sample",
    "filter",
    "smooth",
    "flat",
    "patch",
    "layout",
    "precise",
    "precision",
    "highp",
    "lowp",
    "common",
    "active",
    "partition",
    "class",
    "this",
    "template",
    "namespace",
    "using",
    "vec2",
    "vec4",
    "ivec3",
    "uvec2",
    "bvec4",
    "mat3",
    "texture",
    "texelFetch",
    "sampler2D",
    "image2D",
    "discard",
    "coherent",
    "readonly",
    "attribute",
    "varying",
    "invariant",
    "centroid",
    "resource",
    "superp",
    "fixed",
    "external",
    "interface",
    "public",
    "cast",
    "gl_Position",
    "gl_x",
    "a__b",
    "__x",
    "_",
    "x_",
    "t1",
    "t2",
    "inversesqrt",
    "mod",
    "equal",
    "lessThan",
    "not",
    "bitCount",
    "findMSB",
    "floatBitsToUint",
    "packHalf2x16",
    "atomicAdd",
    "memoryBarrier",
    "VULKAN",
    "GL_ES",
    "float16_t",
    "int64_t",
]

ARGS = [
    "seeds: {type: buffer, of: uint, space: constant}",
    "memory: {type: buffer, of: uint, access: read_write}",
    "halves: {type: buffer, of: half, access: read_write}",
    "results: {type: buffer, of: uint, access: read_write}",
]
KEYS = f"grid: {{item: {ITEMS}}}\nguard: false\nworkgroup: [{GROUP}]"
# Past the items' own results come a byte and a short for each, and then counters for all.
SMALL, COUNTERS = ITEMS * RESULTS, ITEMS * (RESULTS + 1)
ATOMICS = ["add", "sub", "min", "max", "and", "or", "xor"]


class Kernel(Expressions):
    def __init__(self, seed):
        super().__init__(random.Random(seed))
        self.names = self.random.sample(NAMES, len(NAMES) // 2)
        self.count = 0
        self.lines, self.indent = [], ""
        self.records, self.plain = [], []
        self.regions = {}  # By address space, a pointer to the item's own bytes.
        self.jumps = []  # The statements that may leave the block at hand.
        self.prelude = self.text(self.write_prelude)
        self.body = self.text(self.write_body)

    def text(self, write):
        self.lines = []
        write()
        return "\n".join(self.lines)

    def name(self):
        self.count += 1
        return self.names.pop() if self.names and self.chance(0.5) else f"v{self.count}"

    def emit(self, line):
        self.lines.append(self.indent + line)

    @contextlib.contextmanager
    def block(self, head, *jumps, tail=""):
        saved = self.variables, self.jumps, self.indent
        self.emit(f"{head} {{".lstrip())
        self.variables, self.jumps = list(self.variables), self.jumps + list(jumps)
        self.indent += "  "
        yield
        self.variables, self.jumps, self.indent = saved
        self.emit("}" + tail)

    def shape(self, arrays=True):
        if arrays and self.chance(0.25):
            item = self.shape(self.chance(0.3))
            return Array(item, self.random.randint(1, 3))
        return self.pick(*self.records) if self.records and self.chance(0.25) else self.number()

    def record(self, keyword, shapes):
        name = self.name()
        members = tuple((self.name(), shape) for shape in shapes)
        fields = " ".join(declare(shape, member) + ";" for member, shape in members)
        if self.chance(0.5):
            self.emit(f"typedef {keyword} {{ {fields} }} {name};")
        else:
            name = f"{keyword} {name}"
            self.emit(f"{name} {{ {fields} }};")
        return Record(name, members, keyword == "union")

    def filling(self, size):
        """Integers with no padding, of which any bits are a value."""
        t = self.integer(self.pick(1, 2, 4))
        return self.filling(size) if t.size > size else Array(t, size // t.size)

    def write_prelude(self):
        self.emit("#define FOLD(x) (hash = hash * 31u + (uint)(x))")
        for _ in range(2):
            self.records.append(self.record("struct", [self.number(), self.shape(), self.shape()]))
        size = self.pick(4, 8, 16)
        self.records.append(self.record("union", [self.filling(size) for _ in range(3)]))
        small = [self.integer(self.pick(1, 1, 2)) for _ in range(3)]
        self.plain = self.record("struct", [*small[:2], Array(small[2], 2)])
        for _ in range(2):
            table = Variable(self.name(), Array(self.shape(), 3), False, "__constant")
            values = self.initialiser(table.shape, 0, constant=True)
            self.emit(f"__constant {declare(table.shape, table.code)} = {values};")
            self.variables.append(table)
        for _ in range(3):
            self.write_function()

    def write_function(self):
        values = [self.shape(arrays=False) for _ in range(self.random.randint(1, 3))]
        own = [Variable(self.name(), shape) for shape in values]
        parameters = [declare(v.shape, v.code) for v in own]
        target, pointer = None, self.name()
        if self.chance(0.6):
            space = self.pick("__private", "__private", "__global", "__local")
            item = (
                self.shape(arrays=False) if space == "__private" else self.integer(self.pick(1, 4))
            )
            shape = self.pick(item, Array(item, 2))
            target = Variable(f"(*{pointer})" if shape == item else pointer, shape, True, space)
            parameters.append(f"{space} {item}* {pointer}")
            own.append(target)
        result = None if target and self.chance(0.4) else self.shape(arrays=False)
        function = Function(self.name(), result, values, target)
        head = f"{self.pick('', 'static ', 'static inline ')}{result or 'void'} {function.name}"

        def leave():
            return f"return {self.whole(result, 2)};" if result else "return;"

        with self.block(f"{head}({', '.join(parameters)})", leave):
            self.variables += own
            self.emit("uint hash = 1;")
            self.variables.append(Variable("hash", UINT, False))
            self.statements(3, 1)
            self.emit(leave())
        self.functions.append(function)

    def write_body(self):
        words = BYTES // 4
        self.emit(f"__local uint pool[{GROUP * words}] __attribute__((aligned({BYTES})));")
        self.emit("__local int tally[2];")
        self.emit(f"uint own[{words}] __attribute__((aligned({BYTES})));")
        self.emit("uint hash = args.seeds.Read(item), member = get_local_id(0);")
        self.emit(f"__global uint* mine = args.memory.GetPtr() + item * {words};")
        self.emit(f"__global uint* found = args.results.GetPtr() + item * {RESULTS};")
        self.emit(f"__local uint* ours = &pool[member * {words}];")
        self.emit(f"for (int k = 0; k < {words}; k++) ours[k] = ~(own[k] = mine[k] * 77u);")
        self.emit("if (member < 2) tally[member] = 0;")
        self.emit("barrier(CLK_LOCAL_MEM_FENCE);")
        self.regions = {"__global": "mine", "__local": "ours", "__private": "own"}
        self.variables += [Variable("hash", UINT, False), Variable("item", INT, False)]
        self.variables.append(Variable("args.seeds.GetPtr()", Array(UINT, ITEMS), False))
        for _ in range(5):
            self.declaration()
        for phase in range(3):
            self.statements(5, 2)
            self.emit(f"found[{phase}] = hash;")
            self.exchange()
        self.emit(f"((__global uchar*)(args.results.GetPtr() + {SMALL}))[item] = hash;")
        self.emit(f"((__global short*)(args.results.GetPtr() + {SMALL}))[{ITEMS} + item] = hash;")
        self.emit(f"for (int k = 0; k < {words}; k++) FOLD(own[k]), FOLD(ours[k]);")
        self.emit("found[3] = hash + tally[0] * 3u + tally[1];")
        for slot, variable in enumerate(v for v in self.variables if v.writable):
            self.emit(f"hash = 0; {self.fold(variable)} found[{4 + slot % (RESULTS - 5)}] ^= hash;")
        self.emit(f"if {self.condition(2)} return;")
        self.emit(f"found[{RESULTS - 1}] = 1;")

    def exchange(self):
        """Each item reads what another owns."""
        other = f"(member + {self.random.randrange(GROUP)}) % {GROUP}"
        word = f"pool[{other} * {BYTES // 4} + {self.index(BYTES // 4, 1)}]"
        fence = "barrier(CLK_LOCAL_MEM_FENCE);"
        loop = self.pick("", "for (int k = 0; k < 2; k++) ")
        self.emit(f"{loop}{{ {fence} FOLD({word}); {fence} ours[3] += hash; }}")

    def fold(self, variable):
        """Statements that take all of a variable into the hash."""
        terms = []
        for t, code in leaves(variable.shape, variable.code):
            for lane in [f"{code}.s{i:x}" for i in range(t.width)] if t.width > 1 else [code]:
                terms.append(f"(int)({lane} * 4)" if t.real else lane)
                terms += [f"{lane} >> 32"] * (t.bits == 64)
        return " ".join(f"FOLD({term});" for term in self.random.sample(terms, min(len(terms), 12)))

    def statements(self, count, depth):
        for _ in range(count):
            forms = [self.declaration, self.assign, self.assign, self.observe, self.copy]
            forms += [self.invoke, self.real_update, self.pointer] + [self.jump] * bool(self.jumps)
            if self.regions:
                forms += [self.memory, self.memory, self.vector_memory, self.half, self.atomic]
            if depth and self.chance(0.3):
                self.pick(self.branch, self.loop, self.switch)(depth - 1)
            else:
                self.pick(*forms)()

    def scope(self, depth):
        known = len(self.variables)
        self.statements(self.random.randint(1, 3), depth)
        for variable in self.variables[known:]:
            self.emit(self.fold(variable))

    def declaration(self):
        shape, name, constant = self.shape(), self.name(), self.chance(0.1)
        whole = isinstance(shape, Record) and self.chance(0.3)
        value = self.whole(shape, 2) if whole else self.initialiser(shape, 2)
        self.emit(f"{'const ' * constant}{declare(shape, name)} = {value};")
        self.variables.append(Variable(name, shape, not constant))

    def target(self):
        return self.pick(*(v for v in self.variables if v.writable))

    def assign(self):
        variable = self.target()
        with self.effects(besides=variable):
            self.emit(self.assignment(*self.place(variable, 2), 3) + ";")

    def observe(self):
        with self.effects():
            self.emit(f"{{ uint seen = {self.loose(UINT, 3)}; FOLD(seen); }}")

    def copy(self):
        variable = self.target()
        shape, code = variable.shape, variable.code
        while isinstance(shape, Array):
            shape, code = shape.item, f"{code}[{self.index(shape.length, 1)}]"
        self.emit(f"{code} = {self.whole(shape, 2)};")

    def real_update(self):
        t, code = self.place(self.target(), 0)
        if t.real:
            change = f"{code} {self.pick(*'+-*')}= {self.operand(t, 2)}"
            if t.width == 1:
                change = self.pick(change, f"{code}++", f"--{code}")
            self.emit(f"{change}, {code} = {tame(code)};")
        elif t.width == 1:
            self.emit(f"{code} &= 31; {code} {self.pick(*'+*')}= {self.pick(0.75, 1.5, 3.25)}f;")

    def pointer(self):
        """Walks along an array, or points at one number."""
        variable, p = self.target(), self.name()
        shape = variable.shape
        if isinstance(shape, Array) and not isinstance(shape.item, Array):
            start, end = variable.code, f"{variable.code} + {shape.length}"
            head = f"for ({variable.space} {shape.item}* {p} = {start}; {p} {self.pick('<', '!=')}"
            with self.block(f"{head} {end}; {self.pick(f'{p}++', f'++{p}', f'{p} += 1')})"):
                self.emit(f"FOLD({p} - {start});")
                self.emit(self.assignment(*self.place(Variable(f"(*{p})", shape.item), 1), 2) + ";")
        else:
            t, code = self.place(variable, 1, swizzled=False)
            change = self.assignment(*self.place(Variable(f"{p}[0]", t), 1), 2)
            self.emit(f"{{ {variable.space} {t}* {p} = &{code}; {change}; }}")

    def address(self, t, count=1, space=None):
        """A pointer to `count` of this type, in the item's own bytes."""
        space = space or self.pick(*self.regions)
        start, i = self.regions[space], self.index(BYTES // t.size - count + 1, 2)
        return self.pick(
            f"(({space} {t}*){start} + {i})",
            f"(&(({space} {t}*){start})[{i}])",
            f"(({space} {t}*)(({space} char*){start} + {i} * sizeof({t})))",
            f"(({space} {t}*)({start} + {BYTES // 4}) - {count} - {i})",
        )

    def memory(self):
        if self.chance(0.25):
            space = self.pick(*self.regions)
            start = f"({space} {self.plain}*){self.regions[space]}"
            variable = Variable(f"({start})[{self.index(2, 1)}]", self.plain)
        else:
            t = self.integer(self.pick(1, 1, 1, 2, 4, 8))
            variable = Variable(f"(*{self.address(t)})", t)
        if self.chance(0.5):
            self.emit(self.assignment(*self.place(variable, 1), 2) + ";")
        else:
            copy = Variable(self.name(), variable.shape)
            self.emit(f"{declare(copy.shape, copy.code)} = {variable.code};")
            self.variables.append(copy)

    def vector_memory(self):
        t = self.number(self.pick(*WIDTHS[1:]))
        offset = self.pick(0, 1) if 2 * t.size <= BYTES else 0
        start = self.address(t.lane, (offset + 1) * t.width)
        if t.real:
            self.emit(f"vstore{t.width}(fabs({self.value(t, 2)}), {offset}, {start});")
        elif self.chance(0.5):
            self.emit(f"vstore{t.width}({self.value(t, 2)}, {offset}, {start});")
        else:
            self.variables.append(Variable(self.name(), t))
            self.emit(f"{t} {self.variables[-1].code} = vload{t.width}({offset}, {start});")

    def half(self):
        t = Number("float", self.width())
        aligned = "a" * (t.width > 1 and self.chance(0.4))
        form = f"{aligned}_half{t.width if t.width > 1 else ''}"
        place = f"{self.index(HALVES // (t.size // 4), 1)}, args.halves.GetPtr() + item * {HALVES}"
        if self.chance(0.5):
            # OpenCL's drivers also write the fourth half of an aligned three.
            form = form.replace("a_half3", "_half3")
            value = f"fabs({self.value(t, 2)} * 33.25f)"
            self.emit(f"vstore{form}{self.pick(*MODES)}({value}, {place});")
        else:
            self.variables.append(Variable(self.name(), t))
            self.emit(f"{t} {self.variables[-1].code} = {tame(f'vload{form}({place})')};")

    def atomic(self):
        name, t = self.pick(*ATOMICS), self.pick(INT, UINT)
        value = self.value(t, 2)
        if self.chance(0.5):
            start = self.address(t, space=self.pick("__global", "__local"))
            calls = [f"{name}({start}, {value})", f"xchg({start}, {value})", f"inc({start})"]
            calls += [f"dec({start})", f"cmpxchg({start}, *{start} & ~(item & 1), {value})"]
            self.emit(f"{{ uint seen = atomic_{self.pick(*calls)}; FOLD(seen); }}")
        elif name in ("add", "xor"):
            self.emit(f"atomic_{name}(&tally[{int(name == 'add')}], {value});")
        else:  # A counter sees one operation, whose order does not matter.
            slot = COUNTERS + 2 * ATOMICS.index(name) + (t == INT)
            self.emit(f"atomic_{name}((__global {t}*)args.results.GetPtr() + {slot}, {value});")

    def invoke(self):
        reachable = [f for f in self.functions if f.target]
        reachable = [f for f in reachable if f.target.space in ["__private", *self.regions]]
        if not reachable:
            return
        function = self.pick(*reachable)
        shape, space = function.target.shape, function.target.space
        item, count = (shape.item, 2) if isinstance(shape, Array) else (shape, 1)
        arguments = [self.whole(value, 1) for value in function.values]
        if space == "__private":
            room = Variable(self.name(), self.pick(shape, Array(item, 3)))
            start = f"&{room.code}" if room.shape == item else room.code
            arguments.append(start + f" + {self.index(2, 1)}" * (room.shape != shape))
            self.emit(f"{declare(room.shape, room.code)} = {self.initialiser(room.shape, 1)};")
            self.variables.append(room)
        else:
            arguments.append(self.address(item, count, space))
        call = f"{function.name}({', '.join(arguments)});"
        if function.result:
            self.variables.append(Variable(self.name(), function.result))
            call = f"{declare(function.result, self.variables[-1].code)} = {call}"
        self.emit(call)

    def jump(self):
        self.emit(f"if {self.condition(2)} {self.pick(*self.jumps)()}")

    def tested(self):
        with self.effects():
            return self.condition(3)

    def branch(self, depth):
        heads = [f"if {self.tested()}"] + [f"else if {self.tested()}"] * self.pick(0, 0, 1)
        for head in heads + ["else"] * self.pick(0, 1):
            with self.block(head):
                self.scope(depth)

    def loop(self, depth):
        k, t, count = self.name(), self.integer(), self.random.randint(1, 4)
        also = self.pick("", f" && ({k} < 2 || {self.tested()})")
        with self.effects():
            step = f"(void){self.value(INT, 2)}"
        head, tail = self.pick(
            (f"for ({k} = 0; {k} < {count}{also}; {k}++, {step})", ""),
            (f"for ({t} {k} = {count}; {k}--{also};)", ""),
            (f"while ({k}++ < {count}{also})", ""),
            ("do", f" while (++{k} < {count}{also});"),
        )
        self.emit(f"{t} {k} = 0;")
        with self.block(head, lambda: "break;", lambda: "continue;", tail=tail):
            self.variables.append(Variable(k, t, False))
            self.scope(depth)

    def switch(self, depth):
        labels = [f"case {n}:" for n in range(-2, 4)] + ["default:"]
        with self.effects():
            head = f"switch ({self.value(self.pick(INT, Number('char'), ULONG.signed), 2)} % 4)"
        with self.block(head, lambda: "break;"):
            for label in self.random.sample(labels, self.random.randint(1, 4)):
                with self.block(label, tail=self.pick("", " break;")):
                    if self.chance(0.8):
                        self.scope(depth)

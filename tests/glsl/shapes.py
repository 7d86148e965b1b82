"""The types of random kernels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Union

from evaluate import TYPES, signed, unsigned, vector


@dataclass(frozen=True)
class Number:
    scalar: str
    width: int = 1

    def __str__(self):
        return vector(self.scalar, self.width)

    @property
    def real(self):
        return self.scalar == "float"

    @property
    def bits(self):
        return 8 * TYPES[self.scalar].itemsize

    @property
    def size(self):
        return self.bits // 8 * (4 if self.width == 3 else self.width)

    @property
    def signed(self):
        return Number(signed(self.scalar), self.width)

    @property
    def unsigned(self):
        return Number(unsigned(self.scalar), self.width)

    @property
    def lane(self):
        return Number(self.scalar)

    @property
    def promoted(self):
        return INT if self.width == 1 and self.bits < 32 else self

    @property
    def truth(self):
        """What a comparison gives."""
        return self.signed if self.width > 1 else INT


@dataclass(frozen=True)
class Array:
    item: Shape
    length: int


@dataclass(frozen=True)
class Record:
    name: str
    members: tuple  # Of a name and a shape.
    union: bool = False

    def __str__(self):
        return self.name


Shape = Union[Number, Array, Record]
INT, UINT, ULONG, FLOAT = map(Number, ["int", "uint", "ulong", "float"])


def common(a, b):
    """The usual arithmetic conversions, of two integer scalars."""
    return max(a.promoted, b.promoted, key=lambda t: (t.bits, t == t.unsigned))


def declare(shape, name):
    if isinstance(shape, Array):
        return declare(shape.item, f"{name}[{shape.length}]")
    return f"{shape} {name}"


def leaves(shape, code):
    """Each number in an object, with the code that names it."""
    if isinstance(shape, Number):
        yield shape, code
    elif isinstance(shape, Array):
        for i in range(shape.length):
            yield from leaves(shape.item, f"{code}[{i}]")
    else:
        for name, member in shape.members[: 1 if shape.union else None]:
            yield from leaves(member, f"{code}.{name}")

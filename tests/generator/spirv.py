"""Reads the SPIR-V that the generator writes."""

import re

CAPABILITY = 17
DEBUG = {2, 3, 4, 5, 6, 7, 8, 317, 330}  # OpSource, OpName, OpLine and their kin.
BYTES_IN_BUFFERS = 4448  # The capability StorageBuffer8BitAccess.


def read_modules(header):
    """The words of each array, by its name."""
    arrays = re.findall(r"uint32_t (\w+)\[\] = \{(.*?),\}", header.read_text(), re.DOTALL)
    return {name: tuple(map(int, words.replace("u", "").split(","))) for name, words in arrays}


def instructions(words):
    """Each one's opcode and operands."""
    at = 5
    while at < len(words):
        size = words[at] >> 16
        yield words[at] & 0xFFFF, words[at + 1 : at + size]
        at += size


def capabilities(words):
    return {operands[0] for opcode, operands in instructions(words) if opcode == CAPABILITY}

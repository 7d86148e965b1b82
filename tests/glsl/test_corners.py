"""Each corner of corners.cl must give the same results on this back end as on OpenCL."""

import re
from pathlib import Path

import agreement
import harness
import numpy as np
from evaluate import op

CORNERS = Path(__file__).with_name("corners.cl").read_text()
ITEMS = 16
BODY = """
    __local uint pool[{items} * 32] __attribute__((aligned(128)));
    __global uint* g = args.memory.GetPtr() + item * 32;
    for (int k = 0; k < 32; k++) pool[item * 32 + k] = ~g[k];
    {name}(g[31] << 4 | item, g, pool + item * 32, args.results.GetPtr() + item * 64);
"""


def run(name):
    args = [
        f"{arg}: {{type: buffer, of: uint, access: read_write}}" for arg in ["memory", "results"]
    ]
    keys = f"grid: {{item: {ITEMS}}}\nguard: false\nworkgroup: [{ITEMS}]\n{agreement.OPTIONS}"
    kernel = op(args, BODY.format(items=ITEMS, name=name), CORNERS, keys)
    memory = np.random.default_rng(0).integers(0, 2**32, ITEMS * 32, "u4")
    return harness.run(kernel, memory=memory, results=np.zeros(ITEMS * 64, "u4")).outputs


if __name__ == "__main__":
    agreement.main(run, re.findall(r"^CORNER\((\w+)\)", CORNERS, re.MULTILINE))

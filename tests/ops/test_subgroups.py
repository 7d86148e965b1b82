"""Folds that use sub-groups, under mappings that OpenCL allows and few drivers use."""

import itertools
import os
import unittest

import harness
import numpy as np
from harness import Config, check, rand, spec
from test_normalize import softmax, standardized

# The sub-group functions, made of those for work-groups. Work-item i is in the sub-group i % COUNT.
STAND_INS = """
kiln: 1
op: mapped
extends: std/OP
prelude: |
  #define get_num_sub_groups() COUNT
  #define get_max_sub_group_size() ((get_local_size(0) + COUNT - 1) / COUNT)
  #define get_sub_group_id() (get_local_id(0) % COUNT)
  #define get_sub_group_local_id() (get_local_id(0) / COUNT)
  float over_sub_group(float x, bool largest) {
    float result = 0;
    for (int i = 0; i < COUNT; i++) {
      const bool mine = get_sub_group_id() == i;
      const float sum = work_group_reduce_add(mine ? x : 0);
      const float top = work_group_reduce_max(mine ? x : -INFINITY);
      if (mine) result = largest ? top : sum;
    }
    return result;
  }
  #define sub_group_reduce_add(x) over_sub_group(x, false)
  #define sub_group_reduce_max(x) over_sub_group(x, true)
  #define sub_group_broadcast(x, i) over_sub_group(get_sub_group_local_id() == i ? x : 0, false)
"""

FOLDS = {
    "sum": ("subgroups", {"axes": [1], "floor": 50}, lambda x: x.sum(1, np.float64)),
    "softmax": ("held_subgroups", {}, softmax),
    "layer_norm": ("held_subgroups", {}, lambda x: standardized(x, 1)),
}


class Mappings(unittest.TestCase):
    def test_interleaved_and_uneven_sub_groups(self):
        if os.environ.get("KILN_TEST_DRIVER") != "intel":
            self.skipTest("the stand-ins need the work-group functions of Intel's driver")
        # Of 256 work-items, 8 sub-groups have 32 each, and 17 have 15 or 16.
        for name, count in itertools.product(FOLDS, (8, 17)):
            variant, options, reference = FOLDS[name]
            op = spec(STAND_INS.replace("OP", name).replace("COUNT", str(count)), "mapped")
            for length in (4, 600, 4000):
                with self.subTest(name, count=count, length=length):
                    x, on = rand(5, length), Config("intel", "f32", "dense", variant)
                    check(op, reference(x), on, src=x, **options)


if __name__ == "__main__":
    harness.main()

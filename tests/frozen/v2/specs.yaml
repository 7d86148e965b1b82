kiln: 1
op: powers
doc: Each function and operator that came with version 2, on values that only the runtime knows.
args:
  n: int
  x: float
  whole: {type: buffer, of: int, access: write, length: 9}
  real: {type: buffer, of: float, access: write, length: 4}
let:
  both: n & 10
  either: n | 3
  one_of: n ^ 5
  flipped: ~n
  halved: -n >> 1
  third_bit: bit(n, 2)
  exponent: log2(n)
  rounded: next_pow2(n)
  cubed: pow(n, 3)
  root: sqrt(x)
  raised: pow(x, 1.5)
  octaves: log2(x)
  grown: exp(x)
grid: {i: 1}
body: |
  % for at, name in ipairs({ "both", "either", "one_of", "flipped", "halved", "third_bit", "exponent", "rounded", "cubed" }) do
  args.whole.Write(args.${name}, ${at - 1});
  % end
  % for at, name in ipairs({ "root", "raised", "octaves", "grown" }) do
  args.real.Write(args.${name}, ${at - 1});
  % end
---
kiln: 1
op: levels
doc: The same functions in a shape, a requirement and the choice of a variant.
args:
  n: int
  dst: {type: buffer, of: int, access: write, length: "log2(next_pow2(n)) + 1"}
require:
  - {check: "(n & 1) == 0", message: n must be even}
grid: {i: dst.length}
body: args.dst.Write(i, i);
variants:
  - name: exact
    classes: [all, -nvidia]
    needs: [int64]
    when: n == next_pow2(n)
    body: args.dst.Write((int)((long)1 << i), i);

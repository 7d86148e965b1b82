kiln: 1
op: priced
doc: Each variant has a word of its own, for a compiler to refuse.
args:
  n: {type: int}
  dst: {type: buffer, of: float, access: write, length: 4}
params: {word: plain}
let: {waves: "ceil_div(n, device.compute_units)"}
grid: {i: dst.length}
body: |
  const float word_${word} = 1;
  args.dst.Write(word_${word}, i);
variants:
  - {name: first, when: n == 1, params: {word: first}}
  - {name: wide, when: n < 1000, cost: "n == 24 ? 0.0 / 0.0 : 2.5 * waves", params: {word: costly_wide}}
  - {name: between, when: n == 8 || n == 1000, params: {word: between}}
  - {name: flat, when: n < 2000, cost: 10, params: {word: costly_flat}}
  - {name: twin, when: n < 2000, cost: "${5 + 5}", params: {word: costly_twin}}
  - {name: faulty, when: n < 2000, cost: 100 / (n - 20) + 1000, params: {word: costly_faulty}}
  - {name: absent, needs: [wgmma], cost: -1, params: {word: absent}}
---
kiln: 1
op: edited
args:
  n: {type: int}
  dst: {type: buffer, of: float, access: write, length: 4}
params: {size: 1}
grid: {i: dst.length}
guard: false
workgroup: 4
body: |
  __local char cold_cold[${size}];
  cold_cold[0] = 1;
  args.dst.Write(cold_cold[0], i);
variants:
  - {name: warm, when: n == 0, substitutions: {cold: warm, warm_: ""}}
  - {name: hot, when: n == 1, substitutions: {cold: scorching}}
  - {name: missing, when: n == 2, substitutions: {cold: warm, frozen: thawed}}
  - {name: broken, when: n == 3, substitutions: {cold: "#error"}}
  - {name: unreadable, when: n == 4, substitutions: {FAKE: REAL}}
  - {name: large, when: n == 5, needs: [large_local_memory], params: {size: 232448}}
  - {name: too_large, when: n == 6, needs: [large_local_memory], params: {size: 233000}}
  - {name: undeclared, when: n == 7, params: {size: 65536}}

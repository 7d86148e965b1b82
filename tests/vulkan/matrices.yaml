# c = a times b, on cooperative matrices in whichever shape the device has.
kiln: 1
op: product
storages: [dense]
args:
  a: {type: tensor, of: half}
  b: {type: tensor, of: half}
  c: {type: tensor, of: [float, half], access: write, shape: ["a.shape[0]", "b.shape[1]"]}
let: {rows: "a.shape[0]", depth: "a.shape[1]", columns: "b.shape[1]"}
params: {tiles: 2, steps: 2}
grid: {x: columns, y: rows}
body: |
  float sum = 0;
  for (int i = 0; i < args.depth; i++)
    sum += args.a.Load<float>(y * args.depth + i) * args.b.Load<float>(i * args.columns + x);
  args.c.Store<float>(sum, y * args.columns + x);
variants:
  - &tiled
    name: m16n16k16
    params: {matrix_m: 16, matrix_n: 16, matrix_k: 16}
    needs: [cooperative_matrix, subgroups]
    let: {height: 2 * tiles * matrix_m, width: 2 * tiles * matrix_n, run: steps * matrix_k}
    when:
      - rows % height == 0 && columns % width == 0 && depth % run == 0
      - a.contiguous && b.contiguous && c.contiguous
      - a.alignment >= 16 && b.alignment >= 16 && c.alignment >= 16
    guard: false
    workgroup: [4 * device.wave_size]
    grid: {item: columns / width * 4 * device.wave_size, y: {size: rows, step: height}}
    template: matrices.cl
  - {<<: *tiled, name: m8n16k16, params: {matrix_m: 8, matrix_n: 16, matrix_k: 16}}
  - {<<: *tiled, name: m8n8k8, params: {matrix_m: 8, matrix_n: 8, matrix_k: 8}}

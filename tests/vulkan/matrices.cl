// Four sub-groups, two by two, share strips of a and b. Each sums tiles x tiles matrices.
// Rows in local memory have one spare vector, which spreads them over the banks.
enum { A_VECTORS = args.run / 8, B_VECTORS = args.width / 8 };
__local uint4 strip_a[args.height][A_VECTORS + 1], strip_b[args.run][B_VECTORS + 1];
const int x = get_group_id(0) * args.width;
const int top = get_sub_group_id() / 2 * ${tiles * matrix_m};
const int left = get_sub_group_id() % 2 * ${tiles * matrix_n};

kiln_matrix_c sums[${tiles}][${tiles}] = {0};
for (int k = 0; k < args.depth; k += args.run) {
  for (int i = get_local_id(0); i < args.height * A_VECTORS; i += get_local_size(0)) {
    __global const half *row = args.a.GetPtr() + (y + i / A_VECTORS) * args.depth + k;
    strip_a[i / A_VECTORS][i % A_VECTORS] = ((__global const uint4 *)row)[i % A_VECTORS];
  }
  for (int i = get_local_id(0); i < args.run * B_VECTORS; i += get_local_size(0)) {
    __global const half *row = args.b.GetPtr() + (k + i / B_VECTORS) * args.columns + x;
    strip_b[i / B_VECTORS][i % B_VECTORS] = ((__global const uint4 *)row)[i % B_VECTORS];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int step = 0; step < args.run; step += ${matrix_k}) {
    kiln_matrix_a a[${tiles}];
#pragma unroll
    for (int i = 0; i < ${tiles}; i++)
      kiln_matrix_load(a[i], (__local half *)strip_a[top + i * ${matrix_m}] + step, args.run + 8,
                       KILN_ROW_MAJOR);
#pragma unroll
    for (int j = 0; j < ${tiles}; j++) {
      kiln_matrix_b b;
      kiln_matrix_load(b, (__local half *)strip_b[step] + left + j * ${matrix_n}, args.width + 8,
                       KILN_ROW_MAJOR);
#pragma unroll
      for (int i = 0; i < ${tiles}; i++) sums[i][j] = kiln_matrix_mma(a[i], b, sums[i][j]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#pragma unroll
for (int i = 0; i < ${tiles}; i++)
#pragma unroll
  for (int j = 0; j < ${tiles}; j++) {
    const int at = (y + top + i * ${matrix_m}) * args.columns + x + left + j * ${matrix_n};
    kiln_matrix_store(sums[i][j], args.c.GetPtr() + at, args.columns, KILN_ROW_MAJOR);
  }

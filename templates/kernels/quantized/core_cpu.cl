% -- A tile of `block_rows` rows by one panel stays in a CPU's registers. Its rows are unsigned, as x86 wants them.
% local offset = include("kernels/quantized/problem.cl", { lanes = 16 })
% local vectors = panel // 16
% prelude(function()
% -- Each lane holds two shorts.
KILN_INLINE uint16 pair_products(uint16 a, uint16 w) {
#if defined(__AVX512BW__)
  uint16 sums;
  __asm__("vpmaddwd %2, %1, %0" : "=v"(sums) : "v"(a), "v"(w));
  return sums;
#elif defined(__AVX2__)
  return as_uint16((int16)(__builtin_ia32_pmaddwd256(as_short16(a.lo), as_short16(w.lo)),
                           __builtin_ia32_pmaddwd256(as_short16(a.hi), as_short16(w.hi))));
#else
  return (a & 0xffff) * as_uint16(as_int16(w << 16) >> 16) + (a >> 16) * as_uint16(as_int16(w) >> 16);
#endif
}

KILN_INLINE uint16 add_products(uint16 sums, uint16 a, uint16 w, bool vnni) {
#ifdef __AVX512BW__
  if (vnni) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(w));
    return sums;
  }
#endif
  const uint16 even = as_uint16((int16)(as_int8(as_short16(w.lo) << 8 >> 8), as_int8(as_short16(w.hi) << 8 >> 8)));
  const uint16 odd = as_uint16((int16)(as_int8(as_short16(w.lo) >> 8), as_int8(as_short16(w.hi) >> 8)));
  return sums + pair_products(a & 0xff00ff, even) + pair_products(a >> 8 & 0xff00ff, odd);
}

KILN_INLINE void multiply_tile(KILN_PARAMS, const int *starts, int column, uint16 *tile, bool vnni) {
  const __global uint16 *w = (const __global uint16 *)(args.packed.GetPtr() + column * args.column_words);
  uint16 sums[${block_rows * vectors}];
#pragma unroll
  for (int i = 0; i < ${block_rows * vectors}; i++) sums[i] = 0;
  for (int tap = 0; tap < args.taps; tap++) {
    const __global int *a[${block_rows}];
#pragma unroll
    for (int i = 0; i < ${block_rows}; i++) a[i] = args.staged.GetPtr() + (starts[i] + tap_offset(KILN_ARGS, tap));
#pragma nounroll
    for (long k = 0; k < args.tap_words; k++, w += ${vectors}) {
#pragma unroll
      for (int i = 0; i < ${block_rows * vectors}; i++) sums[i] = add_products(sums[i], (uint16)(a[i / ${vectors}][k]), w[i % ${vectors}], vnni);
    }
  }
#pragma unroll
  for (int i = 0; i < ${block_rows * vectors}; i++) tile[i] = sums[i];
}

KILN_INLINE uint row_sum(KILN_PARAMS, int start) {
  uint16 sums = 0;
  for (int tap = 0; tap < args.taps; tap++)
    for (int k = 0; k < args.group_pitch; k += 4)
      sums += convert_uint16(as_uchar16(args.staged.LoadAligned<int4>(start + tap_offset(KILN_ARGS, tap) + k)));
  const uint4 quarters = sums.s0123 + sums.s4567 + sums.s89ab + sums.scdef;
  return quarters.x + quarters.y + quarters.z + quarters.w;
}
% end)
const int first_column = column_task * args.task_columns, end_column = min(first_column + args.task_columns, args.outputs);
const int first_row = row_task * args.task_rows, end_row = min(first_row + args.task_rows, args.rows);
for (int row = first_row; row < end_row; row += ${block_rows}) {
  int starts[${block_rows}];
  uint row_sums[${block_rows}];
#pragma nounroll
  for (int i = 0; i < ${block_rows}; i++) {
    starts[i] = row_start(KILN_ARGS, row + i) + group_offset(KILN_ARGS, first_column);
    row_sums[i] = ${offset} ? row_sum(KILN_ARGS, starts[i]) : 0;
  }
  for (int column = first_column; column < end_column; column += ${panel}) {
    uint16 tile[${block_rows * vectors}];
% if cpu_probe then
    if (args.packed.Read(args.sums_at + 2 * args.packed_columns)) multiply_tile(KILN_ARGS, starts, column, tile, true);
    else
% end
    multiply_tile(KILN_ARGS, starts, column, tile, false);
#pragma nounroll
    for (int i = 0; i < min(${block_rows}, end_row - row); i++) {
      const int4 p = dst_place(KILN_ARGS, row + i);
#pragma unroll
      for (int j = 0; j < ${vectors}; j++)
        store(KILN_ARGS, complete(KILN_ARGS, tile[i * ${vectors} + j], row_sums[i], column + 16 * j), p, column + 16 * j);
    }
  }
}

% -- Stores the sums of core_wgmma.cl straight from registers. Of each 8 columns an item holds two, in two rows. It needs
% -- runs of 8, which it has if B's rows were `interleaved`, and otherwise gets from its three neighbours.
% -- Returns the vectors of local memory that a warp needs.
% local index = require("kernels.tiled.index")
% local runs = tile_n // 32
% local direct = not partial and args.dst.stored.float
% if direct then include("kernels/tiled/store_run.cl") end
% local function exists(column) return known(("columns %% %d == 0"):format(tile_n)) == 1 and "true" or column .. " < args.columns" end
% prelude(function()
KILN_INLINE float shuffle_float(float value, int lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+f"(value) : "r"(lane));
  return value;
}

% -- The two slices of a run, from every fourth pair of `sums`.
KILN_INLINE void take_run(const float *sums, float4 *slices) {
  float2 pairs[4];
#pragma unroll
  for (int j = 0; j < 4; j++) pairs[j] = (float2)(sums[4 * j], sums[4 * j + 1]);
% if not interleaved then
  const int lane = (uint)get_local_id(0) % 32;
%   for _, swap in ipairs({ { 0, 1 }, { 2, 1 }, { 0, 2 }, { 1, 2 } }) do
%     local low, high, bit = ("pairs[%d]"):format(swap[1]), ("pairs[%d]"):format(swap[1] + swap[2]), swap[2]
  {
    const float2 given = lane & ${bit} ? ${low} : ${high};
    const float2 taken = (float2)(shuffle_float(given.x, lane ^ ${bit}), shuffle_float(given.y, lane ^ ${bit}));
    ${low} = lane & ${bit} ? taken : ${low}, ${high} = lane & ${bit} ? ${high} : taken;
  }
%   end
% end
  slices[0] = (float4)(pairs[0], pairs[1]), slices[1] = (float4)(pairs[2], pairs[3]);
}

% if direct then
% -- Where slices of dst are not aligned, a warp passes 8 rows of 32 columns through local memory, and stores them row by row.
KILN_INLINE void store_elements(KILN_PARAMS, __local float4 *staged, const float4 *slices, int start, int channel, bool wanted) {
  const int lane = (uint)get_local_id(0) % 32, at = (channel + lane) * ${uniform("dst.strides[-1]")};
  __asm__ volatile("bar.warp.sync -1;" ::: "memory");
  staged[lane / 4 * 9 + lane % 4 * 2] = slices[0];
  staged[lane / 4 * 9 + lane % 4 * 2 + 1] = slices[1];
  ((__local int *)staged)[lane / 4 * 36 + 32] = start;
  __asm__ volatile("bar.warp.sync -1;" ::: "memory");
#pragma unroll
  for (int line = 0; line < 8; line++) {
    const int line_start = ((__local int *)staged)[line * 36 + 32];
    const float value = ((__local float *)staged)[line * 36 + lane];
    if (wanted && line_start != INT_MIN) args.dst.Store<float>(value, line_start + at);
  }
}

% end
% -- The sums start at what `complete` adds, since at the end that load would queue behind the next tile's.
% -- Only convolutions add anything, and theirs are interleaved.
KILN_INLINE void start_block(KILN_PARAMS, product_set which, float *sums, int first_column) {
#pragma unroll
  for (int i = 0; i < ${4 * runs}; i++) {
    const int column = first_column + (uint)get_local_id(0) % 4 * 8 + i / 4 * 32 + i / 2 % 2 * 4;
    const float4 bias = ${direct and "complete(KILN_ARGS, which, 0.0f, 0, " .. exists("column") .. " ? column : 0)" or "0.0f"};
    float *to = sums + i / 2 * 8 + i % 2 * 2;
    to[0] = bias.x, to[1] = bias.y, to[4] = bias.z, to[5] = bias.w;
  }
}

% -- The warp's block of 16 rows. Linked code runs before any store, so that its loads wait for memory together.
KILN_INLINE void store_block(KILN_PARAMS, product_set which, const float *sums, __local float4 *staged, int first_row, int first_column) {
  const int lane = (uint)get_local_id(0) % 32, own_column = first_column + lane % 4 * 8;
  float4 slices[2][${2 * runs}];
#pragma unroll
  for (int i = 0; i < ${2 * runs}; i++) take_run(sums + i / 2 * 16 + i % 2 * 2, slices[i % 2] + i / 2 * 2);
% if not direct then
#pragma unroll
  for (int i = 0; i < ${4 * runs}; i++) {
    const int row = first_row + i % 2 * 8 + lane / 4, column = own_column + i / 4 * 32 + i / 2 % 2 * 4;
    if (row < args.rows && column < args.columns) store_sums(KILN_ARGS, which, slices[i % 2][i / 2], row, column);
  }
% else
  int starts[2];
#pragma unroll
  for (int side = 0; side < 2; side++) {
    const int row = first_row + side * 8 + lane / 4;
    int4 p;
    starts[side] = INT_MIN;
    if (!(dst_locate(KILN_ARGS, which, row, &p) & (row < args.rows))) continue;
    starts[side] = ${index.offset(_ENV, "dst", "p")};
#pragma unroll
    for (int i = 0; i < ${2 * runs}; i++) {
      const int column = own_column + i / 2 * 32 + i % 2 * 4;
      float4 value = slices[side][i];
      if (${exists("column")}) args.dst.Linking<float4>(value, ${index.coordinates(args.dst, "p", "(uint)(which.channel + column) / 4")});
      slices[side][i] = value;
    }
  }
  if (${uniform(index.in_slices)}) {
#pragma unroll
    for (int i = 0; i < ${2 * runs}; i++) {
      const int side = i / ${runs}, run = i % ${runs}, column = own_column + run * 32;
      if (starts[side] != INT_MIN && ${exists("column")})
        store_run(KILN_ARGS, slices[side] + 2 * run, starts[side] + which.channel, column);
    }
    return;
  }
#pragma unroll
  for (int i = 0; i < ${2 * runs}; i++) {
    const int side = i / ${runs}, run = i % ${runs}, column = first_column + run * 32;
    if (column < args.columns) store_elements(KILN_ARGS, staged, slices[side] + 2 * run, starts[side], which.channel + column, column + lane < args.columns);
  }
% end
}
% end)
% return 72

% -- For small matrices, such as short rows. A block of 128 is transposed into private memory, eight to a lane.
% -- So whatever their size, every vector is full, and no lane is merged with another.
% if backend ~= "opencl" then unsupported("a shader has too little private memory") end
% local F = include("kernels/reduce/cpu/state.cl")
% include("kernels/reduce/cpu/fold_held.cl", F)
% include("kernels/cpu/square.cl", { T = types.float })
% include("kernels/cpu/store.cl", { T = F.result, width = 8, bits = false })
% prelude(function()
typedef union { fold_vector all[${8 * largest}]; float8 halves[${8 * largest}][2]; } short_tile;

KILN_INLINE void load_tile(KILN_PARAMS, short_tile *tile, int at, int length) {
  for (int side = 0; side < 2; side++, at += 8 * length)
    for (int j = 0; j < length; j += 8) {
% if not F.normalizes then
%   -- This is where a reduction spends its time, so it fetches the next block meanwhile.
#pragma unroll
      for (int k = 0; k < 64; k += 16) FETCH(args.src.GetPtr() + at + args.ahead + 8 * j + k);
% end
      float8 square[8];
#pragma unroll
      for (int k = 0; k < 8; k++) square[k] = args.src.Load<float8>(at + k * length + j);
      transpose_square(square);
#pragma unroll
      for (int k = 0; k < 8; k++) tile->halves[j + k][side] = square[k];
    }
}

KILN_INLINE void store_tile(KILN_PARAMS, const short_tile *tile, int at, int length) {
  for (int side = 0; side < 2; side++, at += 8 * length)
    for (int j = 0; j < length; j += 8) {
      float8 square[8];
#pragma unroll
      for (int k = 0; k < 8; k++) square[k] = tile->halves[j + k][side];
      transpose_square(square);
#pragma ${args.dst.linked and "nounroll" or "unroll"}
      for (int k = 0; k < 8; k++)
        store_dst(KILN_ARGS, ${F.file == "position" and "convert_" .. F.result .. "8(as_int8(square[k]))" or "square[k]"}, at + k * length + j, 8);
    }
}

% -- A reduction leaves its results side by side, over elements that it is done with.
KILN_INLINE void fold_tile(KILN_PARAMS, short_tile *tile, int next) {
  for (int matrix = 0; matrix < 8; matrix++)
    for (int c = 0; c < args.inner; c++, next += 16 * args.n) {
      fold_vector *x = tile->all + matrix * args.size + c;
      const fold_state a = fold_held(KILN_ARGS, x, args.n, args.inner, false, 16, next, 16);
% if F.normalizes then
      const fold_vector factor = fold_factor(KILN_ARGS, a);
      for (int j = 0; j < args.n; j++, x += args.inner) {
        *x = apply_held(a, factor, *x);
%   if params.affine then
        if (args.scale.Present()) *x *= args.scale.Load<float>(j);
%   end
%   if params.biased then
        if (args.bias.Present()) *x += args.bias.Load<float>(j);
%   end
      }
% else
      tile->all[matrix * args.inner + c] = as_float16(fold_result(KILN_ARGS, a));
% end
    }
}
% end)
% local kept = F.normalizes and "args.size" or "args.inner"
% -- The last work-item also takes what is left over, as a block that overlaps the one before.
const int first = item * args.task, end = item + 1 < args.tasks ? first + args.task : args.outer;
short_tile tile;
for (int block = first; block < end; block += 128) {
  const int matrix = min(block, args.outer - 128);
  load_tile(KILN_ARGS, &tile, matrix * args.size, 8 * args.size);
  fold_tile(KILN_ARGS, &tile, matrix * args.size + args.ahead);
  store_tile(KILN_ARGS, &tile, matrix * ${kept}, 8 * ${kept});
}

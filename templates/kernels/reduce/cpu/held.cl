% -- A normalisation whose lines fit in the cache: one row at a time, or sixteen columns.
% if backend ~= "opencl" then unsupported("a shader has too little private memory") end
% local F = include("kernels/reduce/cpu/state.cl")
% include("kernels/reduce/cpu/fold_held.cl", F)
% include("kernels/cpu/store.cl", { T = types.float, width = 16, bits = false })
% for _, name in ipairs({ "src", params.affine and "scale", params.biased and "bias" }) do
%   include("kernels/cpu/load.cl", { name = name, T = "float", width = 16 })
% end
const int first = item * args.task, end = first + min(args.task, args.outer * args.blocks - first);
const int apart = args.rows ? 16 : args.inner;
int matrix = first / args.blocks, column = (first - matrix * args.blocks) * 16;
fold_vector x[${longest}];
for (int block = first; block < end; block++) {
  const int base = matrix * args.n * args.inner + column;
  for (int j = 0; j < args.steps; j++) x[j] = load_src(KILN_ARGS, base + j * apart);
  const fold_state a = fold_held(KILN_ARGS, x, args.steps, 1, args.rows, args.ragged, base + args.ahead, apart);
  const fold_vector factor = fold_factor(KILN_ARGS, a);
  for (int j = 0; j < args.steps; j++) {
    fold_vector y = apply_held(a, factor, x[j]);
% if params.affine then
    if (args.scale.Present()) y *= load_scale(KILN_ARGS, 16 * j);
% end
% if params.biased then
    if (args.bias.Present()) y += load_bias(KILN_ARGS, 16 * j);
% end
    store_dst(KILN_ARGS, y, base + j * apart, args.rows ? args.n - 16 * j : args.inner - column);
  }
  if ((column += 16) >= args.inner) column = 0, matrix++;
}

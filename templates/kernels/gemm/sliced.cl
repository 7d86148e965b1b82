% -- The GPU core: a block of pixels by `block_s` slices, a source slice at a time. A step takes
% -- 4 x block_s vectors of weights, in the way that `weights_in` names. Its file in weights/ defines:
% --   step_weights                 what reaches the weights of one step
% --   find_weights                 gives that, from the number of the step; or, for a cache in local memory,
% --   cache_vector, fill_cache     its element, and what copies some steps into it
% --   weight_at(w, k, j)           the vector for lane k of the source slice and slice j of the panel
% local P = include("kernels/gemm/pixels/pixel.cl")
% include("kernels/gemm/pixels/locate.cl", P)
% include("kernels/gemm/pixels/taps.cl", P)
% local T = args[weights_in == "images" and "packed0" or "packed"].compute
% prelude(function() include("kernels/gemm/weights/" .. weights_in .. ".cl", { T = T }) end)
% local cached = weights_in == "local" or weights_in == "async"
% local pixels = flat == 1 and block_x or block_x * block_y
% if flat == 1 then
%   -- The block is of consecutive rows. With `split`, that many work-items share one.
const int panel = min(v, args.panels - 1), row = u / ${split} * ${block_x};
%   for i = 0, pixels - 1 do
const gemm_pixel pixel${i} = locate_row(KILN_ARGS, min(row + ${i}, args.rows - 1), set);
%   end
% else
%   -- The block is a rectangle.
%   if params.exact_group then
%     -- AMD's compiler then sees that a group shares its weights, and holds them in scalar registers.
panel = (int)get_group_id(2) % args.panels;
set = (int)get_group_id(2) / args.panels;
%   end
const int lines = (args.dst.Height() + ${block_y - 1}) / ${block_y};
const int x = u * ${block_x}, y = v % lines * ${block_y}, b = v / lines;
if (x >= args.dst.Width() || b >= args.dst.Batch()) return;
%   for i = 0, pixels - 1 do
const gemm_pixel pixel${i} = {x + ${i % block_x}, y + ${i // block_x}, 0, b};
%   end
% end
% for i = 0, pixels - 1 do
%   for j = 0, block_s - 1 do
float4 sum${i}_${j} = 0.0f;
%   end
% end

% -- `step` counts the source slices of earlier taps.
% include("kernels/gemm/pixels/weight_set.cl")
const int slices = args.packed_depth / 4;
% if weights_in == "images" then
int step = weight_set * args.taps * slices;
% else
int step = (weight_set * args.panels + panel) * args.taps * slices;
% end
% local CACHED_STEPS = 4
% if cached then
__local cache_vector cache[${CACHED_STEPS * 4 * block_s}];
% end
for (int kz = 0; kz < ${P.taps.z}; ++kz)
for (int ky = 0; ky < ${P.taps.y}; ++ky)
for (int kx = 0; kx < ${P.taps.x}; ++kx, step += slices) {
% for i = 0, pixels - 1 do
    const gemm_pixel from${i} = tap_source(KILN_ARGS, pixel${i}, kx, ky, kz);
% end
% if P.transposed and not cached and weights_in ~= "subgroup" then
%   -- Most taps of a transpose fall between the pixels. Work-items that share weights cannot skip them.
    bool needed = false;
%   for i = 0, pixels - 1 do
    needed = needed || inside_source(KILN_ARGS, from${i});
%   end
    if (!needed) continue;
% end
% if cached then
    for (int first = 0; first < slices; first += ${CACHED_STEPS}) {
        const int steps = min(${CACHED_STEPS}, slices - first);
        fill_cache(KILN_ARGS, cache, step + first, steps);
        for (int s = first; s < first + steps; ++s) {
            const step_weights w = cache + (s - first) * ${4 * block_s};
%   include("kernels/gemm/sliced_step.cl", { P = P, T = T, pixels = pixels })
        }
    }
% else
    for (int s = u % ${split}; s < slices; s += ${split}) {
        const step_weights w = find_weights(KILN_ARGS, step + s, panel);
%   include("kernels/gemm/sliced_step.cl", { P = P, T = T, pixels = pixels })
    }
% end
}

% if split > 1 then
__local float4 parts[${group_y}][${split}];
parts[get_local_id(1)][get_local_id(0)] = sum0_0;
barrier(CLK_LOCAL_MEM_FENCE);
if (get_local_id(0) > 0 || v >= args.panels) return;
for (int part = 1; part < ${split}; ++part) sum0_0 += parts[get_local_id(1)][part];
% end
% for i = 0, pixels - 1 do
%   if flat ~= 1 then
const bool valid${i} = pixel${i}.x < args.dst.Width() && pixel${i}.y < args.dst.Height();
%   elseif P.transposed then
const bool valid${i} = row + ${i} < args.rows && pixel${i}.x < args.dst.Width();
%   else
const bool valid${i} = row + ${i} < args.rows;
%   end
% end
% for j = 0, block_s - 1 do
if (panel * ${block_s} + ${j} < args.column_slices) {
    const int own = panel * ${block_s} + ${j}, s = own + ${P.group} * args.column_slices;
%   if P.grouped then
    const float4 bias = args.biases.LoadAligned<float4>(4 * (set * args.panels * ${block_s} + own));
%   end
%   for i = 0, pixels - 1 do
    if (valid${i}) args.${P.target}.Write<float>(sum${i}_${j}${P.grouped and " + bias" or ""}, ${P.at("pixel" .. i, "s")});
%   end
}
% end

% -- What the products share. A job is `span` tiles of one matrix, or with `gated` the same tiles of both.
% -- A work-item keeps sums for `streams` tiles: with `gated` the gate's and the other's, and otherwise two of the job's. Returns macros.
% local matrices = require("kernels.blocks.layout").matrices(params)
% local product = { streams = gated and 2 or streams }
% local span = gated and width or width * streams
% prelude(function()
% include("kernels/quantized/place.cl", { name = "src", sizes = { "src.width", "src.height", "src.depth" } })
KILN_INLINE float add_lanes(float4 x) { return x.x + x.y + x.z + x.w; }
KILN_INLINE float4 input_at(KILN_PARAMS, int4 p, int s) { return args.src.Read<float>(p.x, p.y, p.z, s, p.w); }
KILN_INLINE float4 gain_at(KILN_PARAMS, int s) {
  return args.gain.Present() ? args.gain.${params.aligned and "LoadAligned<float4>(4 * s)" or "Read<float>(0, 0, 0, s, 0)"} : (float4)1.0f;
}
KILN_INLINE float norm_factor(KILN_PARAMS, float squares) {
  return args.gain.Present() ? rsqrt(squares * ${uniform("1.0 / max(inputs, 1)")} + args.epsilon) : 1.0f;
}
% end)
%
% -- Declares the job's `part`, which is the number of its matrix, that one's `outputs`, and more for the macros below.
% function product.locate(job)
%   local first, parts = "0", gated and 1 or #matrices
int part = 0, first_tile = ${job} * ${span}, outputs = ${uniform(matrices[1].outputs)}, first_output = 0, origin = 0;
%   for n = 2, parts do
%     first = ("%s + ceil_div(%s, %d)"):format(first, matrices[n - 1].tiles, span)
if (${job} >= ${uniform(first)}) {
  part = ${n - 1}, first_tile = (${job} - ${uniform(first)}) * ${span}, outputs = ${uniform(matrices[n].outputs)};
  first_output = ${uniform(matrices[n].first_output)}, origin = ${uniform(matrices[n].start)};
}
%   end
% end
%
% -- Calls `body` once for each format, to emit the code for jobs in it. That gets each stream's `matrix`, and the variable
% -- with the first word of its `tile`. `own` is code for which of the job's `width` tiles the work-item has.
% function product.for_each_format(own, body)
%   local by_format = {}
%   for n = 1, gated and 1 or #matrices do
%     local name = matrices[n].format.name
%     by_format[name] = by_format[name] or { matrix = matrices[n] }
%     table.insert(by_format[name], "part == " .. n - 1)
%   end
%   for _, parts in pairs(by_format) do
if (${#parts == (gated and 1 or #matrices) and "true" or table.concat(parts, " || ")}) {
%     local list = {}
%     for j = 1, product.streams do
%       local matrix = gated and matrices[j] or parts.matrix
%       list[j] = { matrix = matrix, format = matrix.format, tile = "tile" .. j }
  const int tile${j} = ${gated and uniform(matrix.start) or "origin"}
    + min(first_tile + ${own} + ${gated and 0 or (j - 1) * width}, (outputs - 1) >> 4) * ${uniform(matrix.tile_words)};
%     end
%     body(list)
}
%   end
% end
%
% -- Code for a float4 `sum` with its part of `bias`, from the job's `output` on.
% local function biased(sum, bias, output)
%   if not gated or known(bias .. ".present") == 0 then return sum end
%   local part = ("args.%s.Read<float>(0, 0, 0, (16 * first_tile + %s) >> 2, 0)"):format(bias, output)
%   return ("%s + (args.%s.Present() ? %s : (float4)0.0f)"):format(sum, bias, part)
% end
%
% -- Stores four results of a `row` of src, from the job's `output` on. `sums` has code for each stream's float4.
% function product.store(sums, row, output)
%   for j = 1, gated and 1 or product.streams do
if (${row} < args.rows && 16 * first_tile + ${output} + ${(j - 1) * 16 * width} < outputs) {
  const int4 p = src_place(KILN_ARGS, ${row});
  float4 value = ${biased(sums[j], "bias", output)};
%     if gated then
  value = ${needs("ptx") and "native_divide(value, " or "value / ("}1.0f + ${require("kernels.math").exp("float4")}(-value)) * (${biased(sums[2], "bias2", output)});
%     end
  args.dst.Write<float>(value, p.x, p.y, p.z, (first_output + 16 * first_tile + ${output} + ${(j - 1) * 16 * width}) >> 2, p.w);
}
%   end
% end
% return product

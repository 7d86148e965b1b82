% -- A work-item dequantises one run of one row.
% local matrix = require("kernels.blocks.layout").matrices(params)[1]
% local runs = include("kernels/blocks/runs.cl", { lanes = 1 })
% prelude(function()
% include("kernels/quantized/place.cl", { name = "dst", sizes = { "dst.width", "dst.height", "dst.depth" } })
% end)
const int4 p = dst_place(KILN_ARGS, entry);
const int index = args.indices.ReadPerChannel(p.y, p.z, p.w, p.x, 0), count = ${uniform(matrix.outputs)};
const int row = index < 0 ? index + count : index;
float4 low = 0.0f, high = 0.0f;
if (row >= 0 && row < count) {
% runs.fetch(matrix, "w_", "(row >> 4) * " .. uniform(matrix.tile_words), "(row & 15)", "run")
% runs.unpack(matrix.format, "w_", "run")
% for i = 0, 7 do
  ${i < 4 and "low" or "high"}.s${i % 4} = ${runs.weight(matrix.format, "w_", i)};
% end
}
args.dst.Write<float>(low, p.x, p.y, p.z, 2 * run, p.w);
args.dst.Write<float>(high, p.x, p.y, p.z, 2 * run + 1, p.w);

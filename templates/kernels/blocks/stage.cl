% -- A group copies a row of src, normalised, into tiles of tile_m rows. Rows past the last repeat it.
% -- As floats, a tile is a run of each row, then the next run of each.
% -- For a `core` that takes halves, the row is scaled to fit them, and `factors` undoes that. A tile is then pages of 64 inputs
% -- of each row, paired as runs.halves pairs weights. For NVIDIA's cores, each 32 are in the order of their fragments, and swizzled.
% include("kernels/blocks/product.cl", { width = 1, streams = 1 })
% local halves = params.core ~= nil
const int4 p = src_place(KILN_ARGS, min(row, args.rows - 1));
float4 squares = 0.0f, largest = 1e-30f;
if (${halves and "true" or "args.gain.Present()"}) {
  for (int s = member; s < args.inputs / 4; s += ${crew}) {
    const float4 x = input_at(KILN_ARGS, p, s);
    squares += x * x, largest = fmax(largest, fabs(x * gain_at(KILN_ARGS, s)));
  }
}
float2 found = (float2)(add_lanes(squares), fmax(fmax(largest.x, largest.y), fmax(largest.z, largest.w)));
% if crew > 1 then
__local float2 shares[${crew}];
shares[member] = found;
barrier(CLK_LOCAL_MEM_FENCE);
found = 0.0f;
for (int i = 0; i < ${crew}; i++) found = (float2)(found.x + shares[i].x, fmax(found.y, shares[i].y));
% end
const float norm = norm_factor(KILN_ARGS, found.x);
const int tile = row / ${tile_m}, line = row - tile * ${tile_m};
% if halves then
if (member == 0) args.factors.Write(norm * found.y / 16384.0f, row);
const float shrink = 16384.0f / found.y;
for (int block = member; block < 2 * args.pages; block += ${crew}) {
  float4 x[8];
#pragma unroll
  for (int i = 0; i < 8; i++) {
    const int s = 8 * block + i;
    x[i] = s < args.inputs / 4 ? input_at(KILN_ARGS, p, s) * gain_at(KILN_ARGS, s) * shrink : 0.0f;
  }
  const int page_line = ((tile * args.pages + (block >> 1)) * ${tile_m} + line) * 64;
%   for i = 0, 3 do
%     if core == "cooperative" then
  args.staged.StoreAligned<float8>(((float8)(x[${2 * i}], x[${2 * i + 1}])).s04152637, page_line + (block & 1) * 32 + ${8 * i});
%     else
  args.staged.StoreAligned<float8>((float8)(${("x[0].@, x[1].@, x[2].@, x[3].@, x[4].@, x[5].@, x[6].@, x[7].@"):gsub("@", "s" .. i)}),
    page_line + (((block & 1) * 4 + ${i}) ^ (line & 7)) * 8);
%     end
%   end
}
% else
for (int s = member; s < args.inputs / 4; s += ${crew})
  args.staged.StoreAligned<float4>(input_at(KILN_ARGS, p, s) * gain_at(KILN_ARGS, s) * norm, ((tile * args.runs + (s >> 1)) * ${tile_m} + line) * 8 + (s & 1) * 4);
% end

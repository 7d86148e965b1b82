% -- A work-item fills a slice of `length` pixels of a row, or of `depth` pixels of a column. The loads of several can wait
% -- together. Those of a column leave neighbouring memory to neighbouring work-items, and those of a row make whole words.
% local length, depth = known("length"), known("depth")
% local count, OUT = length * depth, args.dst.element.float and types.float or args.dst.element
% local F, pixels, xs, ys = types.float:vector(count), {}, {}, {}
% for k = 1, count do
%   xs[k], ys[k] = "x + " .. (k - 1) % length, ("min(y + %d, args.dst.Height() - 1)"):format((k - 1) // length)
%   pixels[k] = xs[k] .. ", " .. ys[k]
% end
% local function write(value, row)
args.dst.Write<${OUT}>(${require("kernels.picture.values").narrow(value, OUT, 4)}, x, ${row}, s, b);
% end
% local nearest = include("kernels/warp/sample.cl", { rare = false })
% if params.channels then
const int s = 0;
% end
const ${F} across = (${F})(${table.concat(xs, ", ")}), down = (${F})(${table.concat(ys, ", ")});
% include(place, { F = F, pixels = pixels })
% if count == 1 then return write("sample(KILN_ARGS, from_x, from_y, s, b)", "y") end
% for k = 0, count - 1 do
float4 found${k} = 0;
% end
% -- A phone has the registers for only two at once.
% if count == 2 or class.local_memory then
const bool inside = all(from_x >= 0 & from_x < (float)(args.src.Width() - 1) & from_y >= 0 & from_y < (float)(args.src.Height() - 1));
if (inside && args.interpolation == 0) {
% for k = 0, count - 1 do
  found${k} = args.src.Read<float>((int)${nearest("from_x.s" .. k)}, (int)${nearest("from_y.s" .. k)}, s, b);
% end
} else if (inside && args.interpolation == 1) {
% for k = 0, count - 1 do
  found${k} = between(KILN_ARGS, from_x.s${k}, from_y.s${k}, s, b);
% end
} else
% end
{
  ${F} next_x = from_x, next_y = from_y;
#pragma unroll 1
  for (int k = 0; k < ${count}; k++) {
% for k = 1, count - 1 do
    found${k - 1} = found${k};
% end
    found${count - 1} = sample(KILN_ARGS, next_x.x, next_y.x, s, b);
    next_x = next_x.${count == 2 and "yx" or "yzwx"}, next_y = next_y.${count == 2 and "yx" or "yzwx"};
  }
}
% if length > 1 then
${require("kernels.warp.run").write(4, channels, "(float4)(found0.s#, found1.s#, found2.s#, found3.s#)")};
%   return
% end
% for k = 0, depth - 1 do
if (y + ${k} < args.dst.Height())
%   write("found" .. k, "y + " .. k)
% end

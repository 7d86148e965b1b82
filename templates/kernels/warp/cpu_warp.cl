% -- A work-item fills a tile, 16 packed pixels at a time. Where they are all inside src and not cubic, each lane loads
% -- the words that hold its neighbours. Else they are sampled one by one.
% if backend ~= "opencl" then unsupported("it is for the compilers of CPUs") end
% local rows, E = require("kernels.filter.rows"), args.src.element
% local per_word = E.float and 1 or 32 // E.bits
% local words = (2 * channels + per_word - 1) // per_word
% -- The pixels past a place that its words can reach. Those of the nearest pixel may start one further on.
% local reach = 1 + (((channels - 1) // per_word + 1) * per_word - 1) // channels
% local nearest = include("kernels/warp/sample.cl", { rare = true })
% prelude(function()
typedef struct __attribute__((packed)) { uint bits; } word;

KILN_INLINE bool every(int16 test) {
  const int8 eight = test.lo & test.hi;
  const int4 four = eight.lo & eight.hi;
  return four.x & four.y & four.z & four.w;
}

KILN_INLINE ${E.float and "float" or "uint"}16 gather(KILN_PARAMS, int16 at, long offset) {
% local lanes = {}
% for k = 0, 15 do
%   local form = E.float and "args.src.Load<float>(offset + (uint)at.s%x)" or "((__global const word *)(args.src.GetPtr() + offset + (uint)at.s%x))->bits"
%   lanes[k + 1] = form:format(k)
% end
  return (${E.float and "float" or "uint"}16)(${table.concat(lanes, ", ")});
}
% end)
% local function element(row, k)
%   local held = row .. k // per_word
%   return E.float and held or ("convert_float16(as_int16(%s >> %d & %s))"):format(held, k % per_word * E.bits, E.max)
% end
// The last tile takes what would be too little for another.
const int right = left + ${tile_x + 16} > args.dst.Width() ? args.dst.Width() : left + ${tile_x};
const int pitch = ${uniform("src.strides[-3]")};
const float width = args.src.Width(), height = args.src.Height();
for (int y = top; y < min(top + ${tile_y}, args.dst.Height()); y++)
  for (int next = left; next < right; next += 16) {
    const int x = min(next, args.dst.Width() - 16);
    const float down = y;
    const float16 across = x + (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
% include(place, { F = "float16", pixels = false })
    float16 planes[${channels}];
    const bool inside = every(from_x >= 0 & from_x < width - ${math.max(reach, (words * per_word - 1) // channels)} & from_y >= 0 & from_y < height - 1);
    if (inside && args.interpolation == 0) {
      const int16 at = convert_int16(${nearest("from_y")}) * pitch + convert_int16(${nearest("from_x")}) * ${channels};
% for w = 0, (channels - 1) // per_word do
      const ${E.float and "float" or "uint"}16 found${w} = gather(KILN_ARGS, at, ${rows.start(_ENV, "src", "0")} + ${w * per_word});
% end
% for c = 0, channels - 1 do
      planes[${c}] = ${element("found", c)};
% end
    } else if (inside && args.interpolation == 1) {
      const int16 column = convert_int16(from_x), row = convert_int16(from_y), at = row * pitch + column * ${channels};
      const float16 part_x = from_x - convert_float16(column), part_y = from_y - convert_float16(row);
% for w = 0, words - 1 do
      const ${E.float and "float" or "uint"}16 above${w} = gather(KILN_ARGS, at, ${rows.start(_ENV, "src", "0")} + ${w * per_word}),
          below${w} = gather(KILN_ARGS, at, ${rows.start(_ENV, "src", "1")} + ${w * per_word});
% end
% for c = 0, channels - 1 do
      {
        const float16 above = ${element("above", c)}, below = ${element("below", c)};
        const float16 high = above + (${element("above", c + channels)} - above) * part_x;
        const float16 low = below + (${element("below", c + channels)} - below) * part_x;
        planes[${c}] = high + (low - high) * part_y;
      }
% end
    } else if (args.border == 0 && every(from_x < -2 | from_x > width + 1 | from_y < -2 | from_y > height + 1)) {
% for c = 0, channels - 1 do
      planes[${c}] = border_pixel(KILN_ARGS).s${c};
% end
    } else {
      float places[32], found[${16 * channels}];
      vstore16(from_x, 0, places), vstore16(from_y, 1, places);
      for (int k = 0; k < 16; k++) {
        const float4 pixel = sample(KILN_ARGS, places[k], places[16 + k], 0, b);
% for c = 0, channels - 1 do
        found[${16 * c} + k] = pixel.s${c};
% end
      }
% for c = 0, channels - 1 do
      planes[${c}] = vload16(${c}, found);
% end
    }
    ${require("kernels.warp.run").write(16, channels, "planes[#]")};
  }

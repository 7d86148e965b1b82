% -- Defines `cover`: the pixels of an axis of src that pixel `d` of dst covers. Those between the first and the last
% -- count whole, and the weights add up to 1. With `linear` it gives the two neighbours of a bilinear resize instead.
% local index = require("kernels.tiled.index")
% prelude(function()
typedef struct { int first, last; float head, whole, tail; } covered;

% for _, axis in ipairs({ { "x", "width" }, { "y", "height" } }) do
%   local name, size = axis[1], axis[2]
KILN_INLINE covered cover_${name}(KILN_PARAMS, int d) {
  covered c;
%   if params.linear then
  const int last = ${uniform("src." .. size)} - 1;
  const float from = clamp(d * args.pixel_step_${name} + args.first_pixel_${name}, 0.0f, (float)last);
  c.first = (int)from, c.last = min(c.first + 1, last);
  c.tail = from - c.first, c.head = 1 - c.tail, c.whole = 0;
%   else
  // A pixel of src is `unit` long, and one of dst is `length`.
  const int unit = ${uniform("dst." .. size)}, length = ${uniform("src." .. size)}, start = d * length, end = start + length;
  const float share = ${uniform(("1.0 / max(src.%s, 1)"):format(size))};
  c.first = ${index.quotient(_ENV, "start", "dst." .. size)}, c.last = ${index.quotient(_ENV, "end - 1", "dst." .. size)};
  c.head = (min((c.first + 1) * unit, end) - start) * share, c.whole = unit * share, c.tail = (end - c.last * unit) * share;
%   end
  return c;
}

% end
% end)

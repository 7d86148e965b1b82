% -- Defines store_dst: `count` lanes of a vector of T, or all `width` of them, at any flat index of the
% -- contiguous dst, through the code that is linked to it. With `bits`, T is ushort and holds halves.
% local placed = args.dst.linked and require("objects.tensor.link").needs_position(width)
% local function store(lanes, value, i)
%   if not bits then return ("args.dst.Store<%s>(%s, %s)"):format(T:vector(lanes), value, i) end
%   return ("((__global bits%d *)(args.dst.GetPtr() + %s))->all = %s"):format(lanes, i, value)
% end
% prelude(function()
% for _, lanes in ipairs(bits and { 1, 2, 4, 8, 16 } or {}) do
typedef struct __attribute__((packed)) { ${T:vector(lanes)} all; } bits${lanes};
% end
KILN_INLINE void store_lanes(KILN_PARAMS, ${T}${width} rest${width}, int i, int count) {
  if (count >= ${width}) {
    ${store(width, "rest" .. width, "i")};
    return;
  }
% for _, n in ipairs(width == 16 and { 8, 4, 2 } or { 4, 2 }) do
  if (count & ${n}) ${store(n, ("rest%d.lo"):format(2 * n), ("i + (count & %d)"):format(-2 * n))};
  const ${T}${n} rest${n} = count & ${n} ? rest${2 * n}.hi : rest${2 * n}.lo;
% end
  if (count & 1) ${store(1, "rest2.lo", "i + count - 1")};
}

KILN_INLINE void store_dst(KILN_PARAMS, ${T}${width} value, int i, int count) {
% if placed then
%   -- Linked code takes the channels of one position, from the start of a slice.
  ${T} lanes[${2 * width + 4}] = {0};
  vstore${width}(value, 0, lanes + 4);
  for (int done = 0, taken; done < min(count, ${width}); done += taken) {
    const int w = (i + done) / args.dst.Channels(), h = w / args.dst.Width(), d = h / args.dst.Height();
    const int b = d / args.dst.Depth(), c = i + done - w * args.dst.Channels(), lead = c & 3;
    taken = min(min(count, ${width}) - done, min(${width} - lead, args.dst.Channels() - c));
    ${T}${width} run = done + lead ? vload${width}(0, lanes + 4 + done - lead) : value;
    args.dst.Linking<${T}${width}>(run, w - h * args.dst.Width(), h - d * args.dst.Height(), d - b * args.dst.Depth(), c >> 2, b);
    for (int k = 0; k < lead; k++) run = run.s${("123456789abcdef"):sub(1, width - 1)}0;
    store_lanes(KILN_ARGS, run, i + done, taken);
  }
% else
  args.dst.Linking<${T}${width}>(value, 0, 0, 0, 0, 0);
  store_lanes(KILN_ARGS, value, i, count);
% end
}
% end)

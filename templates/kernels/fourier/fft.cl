% -- A Stockham transform of `m` points, whose only factors are 2, 3, 5 and 7, by a `team` of work-items. It goes back
% -- and forth between the halves of 2m `wave`s in the memory `space`. A wave is a complex number of each of `lanes`
% -- lines: the real parts, then the imaginary ones.
% local RADICES = { 4, 2, 3, 5, 7 }
% -- `first`, plus `part(2 pi k q / radix)` times the variable `name .. q` for each q up to `last`.
% local function weighted(first, part, name, radix, k, last)
%   local terms = { first }
%   for q = 1, last do
%     local weight = part(2 * math.pi * k * q / radix)
%     if math.abs(weight) > 1e-9 then table.insert(terms, ("%s * %s%d"):format(float(weight), name, q)) end
%   end
%   return table.concat(terms, " + ")
% end
% prelude(function()
typedef float${2 * lanes} wave;

KILN_INLINE wave conjugate(wave a) { return (wave)(a.lo, -a.hi); }
KILN_INLINE wave times_i(wave a) { return (wave)(-a.hi, a.lo); }
KILN_INLINE wave times(wave a, float2 factor) { return a * factor.x + times_i(a) * factor.y; }
KILN_INLINE void meet(void) {${team > 1 and (" barrier(CLK_%s_MEM_FENCE); "):format(space:upper()) or ""}}

% for _, radix in ipairs(RADICES) do
/* Joins transforms of `span` points, ${radix} at a time. */
KILN_INLINE void join${radix}(KILN_PARAMS, __${space} wave *work, int from, int span, int member) {
  const int count = args.m / ${radix}, turn = count / span;
  for (int j = member; j < count; j += ${team}) {
    const int k = j % span, to = args.m - from + (j - k) * ${radix} + k;
    const wave x0 = work[from + j];
%   for q = 1, radix - 1 do
    const wave x${q} = times(work[from + j + ${q} * count], args.twiddles.Read(${q} * k * turn));
%   end
%   for q = 1, radix // 2 do
%     if 2 * q == radix then
    const wave even${q} = x${q};
%     else
    const wave even${q} = x${q} + x${radix - q}, odd${q} = times_i(x${radix - q} - x${q});
%     end
%   end
%   for out = 0, radix // 2 do
    const wave cosines${out} = ${weighted("x0", math.cos, "even", radix, out, radix // 2)};
%     if 2 * out % radix == 0 then
    work[to + ${out} * span] = cosines${out};
%     else
    const wave sines${out} = ${weighted(nil, math.sin, "odd", radix, out, (radix - 1) // 2)};
    work[to + ${out} * span] = cosines${out} + sines${out};
    work[to + ${radix - out} * span] = cosines${out} - sines${out};
%     end
%   end
  }
}

% end
/* Transforms the half that starts at `from`, and returns the start of the one that then holds the result. */
KILN_INLINE int fft(KILN_PARAMS, __${space} wave *work, int from, int member) {
  meet();
  for (int span = 1; span < args.m; from = args.m - from) {
    const int left = args.m / span;
    const int radix = left % 4 == 0 ? 4 : left % 2 == 0 ? 2 : left % 3 == 0 ? 3 : left % 5 == 0 ? 5 : 7;
% for _, radix in ipairs(RADICES) do
%   if known(("m %% %d == 0"):format(radix)) ~= 0 then
    if (radix == ${radix}) join${radix}(KILN_ARGS, work, from, span, member);
%   end
% end
    span *= radix;
    meet();
  }
  return from;
}
% end)

% -- As strip_core.cl, for integers on NVIDIA's GPUs, where converting them would take longer than moving them.
% if args.src.element.float or args.dst.linked then unsupported("it is for integers that are stored as they are") end
% local bytes = args.src.element.bits == 8
% local core = include("kernels/filter/strip_core.cl")
% prelude(function()
KILN_INLINE uint permute(uint a, uint b, uint choice) {
  uint word;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(a), "r"(b), "r"(choice));
  return word;
}
% end)
% if fold.summed then
%   if taps == 5 then
%     local V = types.float:vector(run)
%     core.hold = "in_all_lanes"
%     function core.carry(total, value, weight) return ("fma_in_turn(%s, %s, %s)"):format(value, weight, total) end
%     prelude(function()
/* A value that all lanes have. The compiler keeps a reduction in a uniform register, which takes no turn at the two register banks. */
KILN_INLINE float in_all_lanes(float value) {
  uint bits = as_uint(value);
  __asm__ volatile("{ .reg .b32 lanes; activemask.b32 lanes; redux.sync.or.b32 %0, %0, lanes; }" : "+r"(bits));
  return as_float(bits);
}

/* The compiler would work out a total before it has read the one that this replaces, and then move them all. */
KILN_INLINE ${V} fma_in_turn(${V} a, float b, ${V} c) {
%       for k = 0, run - 1 do
%         local lane = ("s%x"):format(k)
  { float sum; __asm__ volatile("fma.rn.f32 %0, %1, %2, %3;" : "=f"(sum) : "f"(a.${lane}), "f"(b), "f"(c.${lane})); c.${lane} = sum; }
%       end
  return c;
}
%     end)
%   end
%   -- A byte is read as the low bits of the float 32768. That `bias` is taken off by starting each sum below zero.
%   -- A ushort would leave too few bits for that.
%   core.bias = bytes and "32768.0f" or nil
%   function core.value(find, j)
%     local word, bit = find(j)
%     if not bytes then return ("as_float(permute(%s, 0x4b000000, 0x74%s)) - 0x1p23f"):format(word, bit == 0 and "10" or "32") end
%     return ("as_float(permute(%s, 0x47000000, 0x74%d4))"):format(word, bit // 8)
%   end
%   if fold.OUT ~= types.uchar then return core end
%   prelude(function()
/* Two more bytes, below those of `above`. */
KILN_INLINE uint round_two(float low, float high, uint above) {
  __asm__("{ .reg .s32 a, b; cvt.rni.s32.f32 a, %1; cvt.rni.s32.f32 b, %2; cvt.pack.sat.u8.s32.b32 %0, b, a, %0; }"
      : "+r"(above) : "f"(low), "f"(high));
  return above;
}
%   end)
%   function core.store(total, at)
%     local words = {}
%     for k = 0, run - 1, 4 do
%       words[#words + 1] = ("round_two(@.s%x, @.s%x, round_two(@.s%x, @.s%x, 0))"):format(k, k + 1, k + 2, k + 3):gsub("@", total)
%     end
%     core.store_words(words, at)
%   end
%   return core
% end
% -- A lane has two elements, half a run apart, at the top of its halves. One instruction compares both.
% core.lanes = run // 2
% local V = types.uint:vector(core.lanes)
% prelude(function()
% for _, which in ipairs({ "min", "max" }) do
KILN_INLINE ${V} pairs_${which}(${V} a, ${V} b) {
%   for k = 0, core.lanes - 1 do
  { uint lane; __asm__("${which}.u16x2 %0, %1, %2;" : "=r"(lane) : "r"(a.s${k}), "r"(b.s${k})); a.s${k} = lane; }
%   end
  return a;
}
% end
% end)
% function core.value(find, j)
%   local low, low_bit = find(j)
%   local high, high_bit = find(j + core.lanes)
%   local first, second, more = low_bit // 8, 4 + high_bit // 8, bytes and 0 or 1
%   return ("permute(%s, %s, 0x%d%d%d%d)"):format(low, high, second + more, second, first + more, first)
% end
% function core.order(which) return "pairs_" .. which end
% function core.join(total, value) return total and ("pairs_%s(%s, %s)"):format(params.fold, total, value) or value end
% function core.store(total, at)
%   local words, count = {}, core.lanes // (bytes and 4 or 2)
%   local function half_word(k)
%     return (bytes and "permute(@.s%d, @.s%d, 0x7351)" or "@.s%d"):gsub("@", total):format(bytes and 2 * k or k, 2 * k + 1)
%   end
%   for w = 1, count do
%     local halves = half_word(2 * w - 2) .. ", " .. half_word(2 * w - 1)
%     words[w], words[count + w] = ("permute(%s, 0x5410)"):format(halves), ("permute(%s, 0x7632)"):format(halves)
%   end
%   core.store_words(words, at)
% end
% return core

% -- A strip's arithmetic, on vectors of `lanes`. `value` gives code for a lane, from where strip_load.cl finds an
% -- element, and `store` is a macro that stores a total from an index of dst on. `join` is as in fold.cl.
% -- `order` names the function for "min" or "max". `store_words` serves other cores. Those may add `hold`, a function
% -- for each weight, and `carry`, which stands for `join` in the totals that a row passes on.
% local E, OUT = args.src.element, fold.OUT
% local function value(find, j)
%   local word, bit = find(j)
%   return E.float and word or ("%s >> %d & %s"):format(word, bit, E.max)
% end
% local function store_words(words, at)
%   local U = types.uint:vector(#words)
*(__global ${U} *)(args.dst.GetPtr() + (${at})) = (${U})(${table.concat(words, ", ")});
% end
% local function store(total, at)
%   if OUT.float or args.dst.linked then
${OUT:vector(run)} result = ${fold.result(total, run)};
%     include("kernels/filter/link_run.cl", { OUT = OUT, lanes = run })
%   end
%   if OUT.float then
args.dst.StoreAligned<float${run}>(result, ${at});
%     return
%   end
const uint${run} bits = ${args.dst.linked and ("convert_uint%d(result)"):format(run) or fold.bits(total, run)}${OUT.signed and " & 65535" or ""};
%   local words = {}
%   for k = 0, run - 1 do
%     local w, lane = k * OUT.bits // 32 + 1, ("bits.s%x"):format(k)
%     words[w] = words[w] and ("%s | %s << %d"):format(words[w], lane, k * OUT.bits % 32) or lane
%   end
%   store_words(words, at)
% end
% -- Sums go by halves, since AMD's compiler keeps a copy of each weight for each lane of a vector.
% local function join(total, value, weight)
%   if not fold.summed or run ~= 8 then return fold.join(total, value, weight) end
%   local function half(which) return fold.join(total and ("((float8)(%s)).%s"):format(total, which), value .. "." .. which, weight) end
%   return ("(float8)(%s, %s)"):format(half("lo"), half("hi"))
% end
% local function order(which) return (fold.W.float and "f" or "") .. which end
% return { order = order, lanes = run, value = value, join = join, store = store, store_words = store_words }

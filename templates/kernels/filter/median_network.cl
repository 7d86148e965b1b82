% -- A window for direct.cl: medians of `taps` by `taps`, with no branch. Each row is sorted once, and two results that
% -- lie one above the other share the merge of the rows that both see. A value is written out only if a result needs it.
% -- Single integers go as the low bits of floats, since Intel's CPU compiler crashes on so many minima of integers.
% local held = lanes == 1 and types.float or W
% local function pair(op, a, b) return { op = (held.float and "f" or "") .. op, a, b } end
% local function every_other(list, first)
%   local taken = {}
%   for k = first, #list, 2 do taken[#taken + 1] = list[k] end
%   return taken
% end
% -- Batcher's odd-even merge of two sorted lists.
% local function merge(a, b)
%   if #a == 0 or #b == 0 then return #a == 0 and b or a end
%   if #a + #b == 2 then return { pair("min", a[1], b[1]), pair("max", a[1], b[1]) } end
%   local odd, even = merge(every_other(a, 1), every_other(b, 1)), merge(every_other(a, 2), every_other(b, 2))
%   local merged = { odd[1] }
%   for k = 1, math.max(#odd - 1, #even) do
%     local both = merge({ odd[k + 1] }, { even[k] })
%     table.move(both, 1, #both, #merged + 1, merged)
%   end
%   return merged
% end
% local made = {}
% local function sorted(first, last, leaf)
%   if first == last then return leaf(first) end
%   local middle = first + (last - first + 1) // 2
%   return merge(sorted(first, middle - 1, leaf), sorted(middle, last, leaf))
% end
% local function sorted_row(dy)
%   made[dy] = made[dy] or sorted(0, taps - 1, function(dx) return { { (held == W and "%s" or "as_float(%s | 1u << 30)"):format(tap("column" .. dx, "row" .. dy)) } } end)
%   return made[dy]
% end
% local function two_rows(n)
%   made[-1 - n] = made[-1 - n] or merge(sorted_row(2 * n + 1), sorted_row(2 * n + 2))
%   return made[-1 - n]
% end
% local count = 0
% local function name_of(node)
%   if node.name then return node.name end
%   local value = node.op and ("%s(%s, %s)"):format(node.op, name_of(node[1]), name_of(node[2])) or node[1]
%   count = count + 1
%   node.name = "m" .. count
const ${held:vector(lanes)} ${node.name} = ${value};
%   return node.name
% end
% for dx = 0, taps - 1 do
const int column${dx} = ${column(dx)};
% end
% for dy = 0, taps + height - 2 do
const int row${dy} = ${row(dy)};
% end
% local rank = taps * taps // 2 + 1
% for r = 0, height - 2, 2 do
%   local shared = sorted(r // 2, r // 2 + taps // 2 - 1, two_rows)
%   for below, own in ipairs({ sorted_row(r), sorted_row(r + taps) }) do
%     local median = shared[rank]
%     for k = 1, taps do median = pair("min", median, pair("max", own[k], shared[rank - k])) end
%     local name = name_of(median)
const ${V} result${r + below} = ${held == W and name or ("as_uint(%s) & 65535"):format(name)};
%   end
% end

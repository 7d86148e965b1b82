% -- How a strip holds `run` elements of a row from `i` on, with `halo` more on each side, in aligned words. Returns:
% --   fetch  a macro that starts the loads of a row
% --   take   a macro that takes what they gave, fetches any other row, and puts the border's values in place
% --   find   the word or the float that holds an element of what was taken, and its first bit there
% -- The border comes from registers, since one more load would wait behind the fetch. So it cannot wrap.
% local E = args.src.element
% local held, per_word = E.float and types.float or types.uint, E.float and 1 or 32 // E.bits
% local unit = per_word
% while unit < math.min(halo, run) do unit = 2 * unit end
% local parts = { { from = 0, count = run, at = "i" } }
% for away = unit, halo + unit - 1, unit do
%   local after = run + away - unit
%   parts[#parts + 1] = { from = -away, count = unit, at = ("max(i - %d, 0)"):format(away) }
%   parts[#parts + 1] = { from = after, count = unit, at = ("min(i + %d, args.row_length - %d)"):format(after, unit) }
% end
% for p, part in ipairs(parts) do
%   part.type = held:vector(part.count // per_word)
${part.type} next${p};
% end
int row;
% local function fetch(y)
%   local turn = uniform("border >= 2 ? -1 : 0")
{
  row = ${y};
  if (row < 0) row = ${uniform("border == 0 || border == 2 ? -1 : 0")} + ${turn} * row;
  if (row >= args.src.Height()) row = ${uniform("border == 0 ? -1 : border == 1 ? src.height - 1 : 2 * src.height - border / 2")} + ${turn} * row;
  const int start = ${require("kernels.filter.rows").start(_ENV, "src", "max(row, 0)")};
%   for p, part in ipairs(parts) do
%     if E.float then
  next${p} = args.src.${part.count > 1 and "LoadAligned" or "Load"}<${part.type}>(start + ${part.at});
%     else
  next${p} = *(__global const ${part.type} *)(args.src.GetPtr() + (start + ${part.at}));
%     end
%   end
}
% end
% local function find(j)
%   for p, part in ipairs(parts) do
%     local k = j - part.from
%     if k >= 0 and k < part.count then
%       return part.count > per_word and ("part%d.s%x"):format(p, k // per_word) or "part" .. p, k % per_word * E.bits
%     end
%   end
% end
% local constant = E.float and outside or ("%s * (~0u / %s)"):format(outside, E.max)
% -- Code for a word, from those of the row: `moves` has the first bit of each element there, and the element to take.
% local function gather(moves)
%   if E.float then return (find(moves[0])) end
%   local masks, terms = {}, {}
%   for bit, j in pairs(moves) do
%     local from, at = find(j)
%     local moved, mask = ("%s %s %d"):format(from, at > bit and ">>" or "<<", math.abs(at - bit)), (1 << E.bits) - 1 << bit
%     masks[moved] = (masks[moved] or 0) | mask
%   end
%   for moved, mask in pairs(masks) do terms[#terms + 1] = ("%s & 0x%xu"):format(moved, mask) end
%   return table.concat(terms, " | ")
% end
% -- Fills `count` elements past the row's end, which lies just before the element `edge`. `way` is -1 at its start.
% local function mend(edge, way, count)
%   for _, mode in ipairs({ 4, 1, 2, 0 }) do
%     local words = {}
%     for n = 0, count - 1 do
%       local j, away = way < 0 and edge - 1 - n or edge + n, n // channels + 1
%       local word, bit = find(j)
%       words[word] = words[word] or {}
%       words[word][bit] = j - way * channels * (mode == 1 and away or 2 * away - (mode == 2 and 1 or 0))
%     end
    ${mode ~= 4 and "else " or ""}${mode > 0 and ("if (args.border == %d) "):format(mode) or ""}{
%     for word, moves in pairs(words) do
      ${word} = ${mode > 0 and gather(moves) or constant};
%     end
    }
%   end
% end
% local function take(y)
%   for p, part in ipairs(parts) do
${part.type} part${p} = next${p};
%   end
const bool constant_row = row < 0;
%   if y then fetch(y) end
if (constant_row || i < ${halo} || i > args.row_length - ${run + halo}) {
%   for inside = 0, halo - 1, run do
  if (i == ${inside}) {
%     mend(-inside, -1, halo - inside)
  }
  if (i == args.row_length - ${run + inside}) {
%     mend(run + inside, 1, halo - inside)
  }
%   end
  if (constant_row) {
%   for p = 1, #parts do
    part${p} = ${constant};
%   end
  }
}
% end
% return { fetch = fetch, take = take, find = find }

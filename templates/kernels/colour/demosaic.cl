% -- A pixel on the picture's edge takes the colours of its neighbour inside.
% local src, dst, integers = run("src"), run("dst"), not args.src.element.float
% local E, last = src.EXACT, length - 1
% -- A vector of what `lane` gives for each pixel.
% local function each(lane)
%   local lanes = {}
%   for i = 0, last do lanes[i + 1] = lane(i) end
%   return table.concat(lanes, ", ")
% end
% -- The sum of each pixel's two neighbours in `name`, where `outer` gives its value at a column outside the run.
% local function beside(name, outer)
%   local left = each(function(i) return i == 0 and outer("before") or ("%s.s%x"):format(name, i - 1) end)
%   local right = each(function(i) return i == last and outer("after") or ("%s.s%x"):format(name, i + 1) end)
%   return ("(%s)(%s) + (%s)(%s)"):format(E, left, E, right)
% end
% local function at(x, y) return ("args.src.Read<%s>(%s, %s, 0, b).x"):format(integers and "uint" or "float", x, y) end
% local function mean(sum, count)
%   return integers and ("(%s + %du) >> %d"):format(sum, count // 2, count // 2) or ("(%s) * %s"):format(sum, float(1 / count))
% end
const int row = clamp(y, 1, args.rows - 2), column = ${length > 1 and "x" or "clamp(x, 1, args.columns - 2)"};
const int before = max(column - 1, 0), after = min(column + ${length}, args.columns - 1);
${src:read({ "above" }, "column", "(row - 1)", true)}
${src:read({ "own" }, "column", "row", true)}
${src:read({ "below" }, "column", "(row + 1)", true)}
const ${E} upright = above + below;
const ${E} sides = ${beside("own", function(x) return at(x, "row") end)};
const ${E} corners = ${beside("upright", function(x) return at(x, "row - 1") .. " + " .. at(x, "row + 1") end)};

/* Besides green, a row has one colour of its own, which is `here`. The `other` is above and below. */
const int blue_row = (row ^ args.pattern >> 1) & 1;
${E} here, green, other;
% for parity = 0, 1 do
%   local MASK = types.int:vector(length)
${parity == 0 and "if ((blue_row ^ args.pattern ^ column) & 1)" or "else"} {
  const ${MASK} on_green = (${MASK})(${each(function(i) return i % 2 == parity and "-1" or "0" end)});
  here = on_green ? ${mean("sides", 2)} : own;
  green = on_green ? own : ${mean("sides + upright", 4)};
  other = on_green ? ${mean("upright", 2)} : ${mean("corners", 4)};
}
% end
% if length > 1 then
if (x == 0) here.s0 = here.s1, green.s0 = green.s1, other.s0 = other.s1;
%   local outer, inner = ("s%x"):format(last), ("s%x"):format(last - 1)
if (x + ${length} == args.columns) here.${outer} = here.${inner}, green.${outer} = green.${inner}, other.${outer} = other.${inner};
% end
const bool here_first = blue_row == args.bgr;
${dst:write({ "(here_first ? here : other)", "green", "(here_first ? other : here)" }, "x", "y")}

% -- How a window's values are joined, by the param `fold`: a weighted `sum`, the `min` or the `max`. Returns:
% --   W        the type to work in
% --   join     code for `total` with one more value; a total of nil starts one
% --   empty    a total of nothing
% --   outside  the constant border
% --   result   code for a total, of that many lanes, as a value of the type OUT, which dst takes
% --   bits     the same for integers, as the low bits of uints
% local values, E = require("kernels.picture.values"), args.src.element
% local summed = params.fold == "sum"
% local W = (summed or E.float) and types.float or not class.gpu and E or types.uint
% local OUT = args.dst.element.float and types.float or args.dst.element
% local function bits(total, lanes)
%   if not summed then return total end
%   if not OUT.signed then return values.bits(total, OUT, lanes) end
%   -- Half of the range keeps ties even.
%   return ("(%s - 32768u)"):format(values.bits(("(%s + 32768.0f)"):format(total), OUT.unsigned, lanes))
% end
% return {
%   W = W,
%   OUT = OUT,
%   summed = summed,
%   bits = bits,
%   empty = summed and "0" or params.fold == "min" and W.max or W.min,
%   outside = summed and "0" or E.float and "args.outside" or ("(%s)args.outside"):format(W),
%   join = function(total, value, weight)
%     if summed then return ("%s%s * %s"):format(total and total .. " + " or "", value, weight) end
%     return total and ("%s%s(%s, %s)"):format(W.float and "f" or "", params.fold, total, value) or value
%   end,
%   result = function(total, lanes)
%     return W == OUT and total or ("convert_%s(%s)"):format(OUT:vector(lanes), bits(total, lanes))
%   end,
% }

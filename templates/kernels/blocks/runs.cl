% -- Turns runs into weights and sums, for `lanes` neighbouring rows at once. Returns macros. A run's variables start with `p`.
% local runs = include("kernels/blocks/loads.cl", { lanes = lanes })
% local U, I, F = types.uint:vector(lanes), types.int:vector(lanes), types.float:vector(lanes)
%
% -- Declares the scale and the offset, if the format has those, and for 5 bits or more the `even` and `odd` numbers as bytes.
% function runs.unpack(format, p, run)
%   if not format.scale then return end
%   local extra, small = format.bits - 4, format.small or {}
%   if extra == 4 then
const ${U} ${p}even = ${p}numbers0, ${p}odd = ${p}numbers1;
%   elseif extra > 0 then
%     local mask = ((1 << extra) - 1) * 0x10101010
const ${U} ${p}high = ${p}high0 >> (uint)((${run} & ${4 // extra - 1}) * ${2 * extra});
const ${U} ${p}even = (${p}numbers0 & 0x0F0F0F0Fu) | (${p}high << 4 & ${mask}u);
const ${U} ${p}odd = (${p}numbers0 >> 4 & 0x0F0F0F0Fu) | (${p}high << ${4 - extra} & ${mask}u);
%   end
%   for n = 1, #small do
const ${F} ${p}s${n} = convert_${F}(${p}small0 >> (((uint)(${run}) / ${small.every // 8} * ${8 * #small} & 24) + ${8 * n - 8}) & 255u);
%   end
%   for n = 1, #format.halves do
const ${F} ${p}h${n} = ${runs.half(p, n - 1)};
%   end
%   for _, name in ipairs({ "scale", format.offset and "offset" }) do
const ${F} ${p}${name} = ${(format[name]:gsub("[hs]%d", p .. "%0"))};
%   end
% end
%
% -- The word that holds number `i` of an unpacked run, the bit at which that starts, and its mask.
% local function field(format, p, i)
%   if format.bits == 4 then return p .. "numbers0", 4 * i, 15 end
%   return p .. (i % 2 == 0 and "even" or "odd"), i // 2 * 8, 255
% end
%
% -- Code for weight `i` of an unpacked run.
% function runs.weight(format, p, i)
%   if not format.number then return runs.half(p, i) end
%   if format.bits == 32 then return ("as_%s(%snumbers%d)"):format(F, p, i) end
%   if format.bits == 16 then return ("as_%s(%snumbers%d %s)"):format(F, p, i % 4, i < 4 and "<< 16" or "& 0xFFFF0000u") end
%   local word, at, mask = field(format, p, i)
%   local base = format.offset and p .. "offset" or ("%d.0f * %sscale"):format(-format.zero, p)
%   return ("(convert_%s(as_%s(%s >> %d & %du)) * %sscale + %s)"):format(F, I, word, at, mask, p, base)
% end
%
% -- Code for the weights i and i + 4 of one `row` of an unpacked run, as two halves in a word. It calls the kernel's own functions:
% --   pair(low, high)                                     rounds two floats
% --   dequantise(bits, mask, magic, zero, scale, offset)  ((bits & mask | magic) - zero) * scale + offset, on pairs of halves
% -- Under the exponent of `magic`, the bits of `mask` count as whole numbers.
% function runs.halves(format, p, row, i)
%   if not format.scale then return ("pair(%s.s%d, %s.s%d)"):format(runs.weight(format, p, i), row, runs.weight(format, p, i + 4), row) end
%   local word, at, mask = field(format, p, i)
%   local step = 1 << at % 8
%   local magic = step == 1 and 0x6400 or 0x5400
%   local function both(name) return ("pair(@, @)"):gsub("@", ("%s%s.s%d"):format(p, name, row)) end
%   return ("dequantise(%s.s%d >> %d, %du, %du, %du, %s, %s)"):format(word, row, at // 8 * 8, mask * step * 0x10001, magic * 0x10001,
%     (magic + step * (format.zero or 0)) * 0x10001, both("scale"), format.offset and both("offset") or "0x80008000u")
% end
%
% -- For one row of src, number `i` is left where it lies in its word, and its input is scaled to make up for that. With
% -- `subnormal` it is not even converted: as a float, its bits are that many times 2^-149. Gives its code, and that factor.
% function runs.in_place(format, p, i)
%   if not format.scale then return runs.weight(format, p, i), float(1) end
%   local word, at, mask = field(format, p, i)
%   if mask << at >> (params.subnormal and 24 or 31) > 0 then word, at = word .. " >> 8", at - 8 end
%   local bits = ("%s & %du"):format(word, mask << at)
%   if params.subnormal then return ("as_%s(%s)"):format(F, bits), float(2.0 ^ (64 - at)) end
%   return ("convert_%s(as_%s(%s))"):format(F, I, bits), float(2.0 ^ -at)
% end
%
% -- Adds the products of a list of unpacked runs that have one scale to `sum`. `scaled(i, factor)` gives code for a scaled input,
% -- counted from the first run's, and `total` is for the plain ones' sum.
% function runs.add_to_one(format, list, sum, scaled, total)
%   local chains, p = {}, list[1]
%   for n, run in ipairs(list) do
%     local products = {}
%     for i = 0, 7 do
%       local number, factor = runs.in_place(format, run, i)
%       products[i + 1] = number .. " * " .. scaled(8 * n - 8 + i, factor)
%     end
%     chains[n] = "(" .. table.concat(products, "\n  + ") .. ")"
%   end
%   local dot = #list > 1 and "(" .. table.concat(chains, "\n  + ") .. ")" or chains[1]
%   if format.scale and params.subnormal then dot = dot .. " * 0x1p85f" end
%   if format.zero then dot = ("(%s - %s * %d.0f)"):format(dot, total, format.zero) end
${sum} += ${dot}${format.scale and (" * %sscale"):format(p) or ""}${format.offset and (" + %s * %soffset"):format(total, p) or ""};
% end
%
% -- The same for tile_m rows of src. `sum(t)` and `x(t, i)` give code for a row's sum, and for its inputs.
% function runs.add_to_each(format, p, sum, x)
%   for i = 0, 7 do
const ${F} ${p}weight${i} = ${runs.weight(format, p, i)};
%     for t = 0, tile_m - 1 do
${sum(t)} += ${p}weight${i} * ${x(t, i)};
%     end
%   end
% end
% return runs

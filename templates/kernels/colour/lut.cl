% local ENTRY, lanes = args.src.element.float and types.float or args.table.compute, { {}, {} }
% local step, last = uniform("table.strides[0]"), uniform("table.shape[0] - 1")
% for c = 0, 3 do
%   local column = uniform(("table.rank == 1 ? 0 : min(%d, table.shape[-1] - 1) * table.strides[-1]"):format(c))
%   for i, index in ipairs({ "low", "high" }) do
%     lanes[i][c + 1] = ("args.table.Load<%s>(%s.s%d * %s + %s)"):format(ENTRY, index, c, step, column)
%   end
% end
% local function entries(i) return ("(%s)(%s)"):format(ENTRY:vector(4), table.concat(lanes[i], ", ")) end
% if args.src.element.float then
%   local values = require("kernels.picture.values")
const float4 place = ${values.clamp("convert_float4(in_out_value)", types.float, 4)} * (float)${last};
const int4 low = convert_int4(place), high = min(low + 1, (int4)${last});
const float4 below = ${entries(1)}, above = ${entries(2)};
out_value = convert_${OUT}(${values.round("below + (above - below) * (place - convert_float4(low))", args.table.element, 4)});
% else
const int4 low = min(convert_int4(in_out_value), (int4)${last});
out_value = convert_${OUT}(${entries(1)});
% end

% -- sRGB's transfer function, or with `encodes` its inverse, on all but an alpha.
% local values, fast = require("kernels.picture.values"), require("kernels.math")
% local white, on_cpu = values.white(args.src.element), backend == "opencl" and not class.gpu
% -- Up to `knee` the curve is a line of this `slope`. Above, it is (v * gain + lead) ^ power * scale + shift.
% local knee, slope, gain, lead, power, scale, shift = 0.04045, 1 / 12.92, 1 / 1.055, 0.055 / 1.055, 2.4, 1, 0
% if encodes then knee, slope, gain, lead, power, scale, shift = 0.0031308, 12.92, 1, 0, 1 / 2.4, 1.055, -0.055 end
% if on_cpu and white == 255 then
%   local name, entries = encodes and "kiln_to_srgb" or "kiln_from_srgb", {}
%   for i = 0, white do
%     local v = i / white
%     entries[i + 1] = math.floor(0.5 + white * (v <= knee and v * slope or (v * gain + lead) ^ power * scale + shift))
%   end
%   require("lang.code").once(name, function() return ("__constant uchar %s[] = {%s};"):format(name, table.concat(entries, ", ")) end)
in_out_value = (uchar4)(${name}[in_out_value.x], ${name}[in_out_value.y], ${name}[in_out_value.z], in_out_value.w);
% else
const float4 given = convert_float4(in_out_value), base = given * ${float(gain / white)} + ${float(lead)};
const int4 straight = given <= ${float(knee * white)};
%   if on_cpu then
const float4 raised = ${fast.exp("float4")}(${fast.log("float4")}(straight ? 1.0f : base) * ${float(power)});
%   else
const float4 raised = ${fast.quickest("exp2", args.src.element)}(${fast.quickest("log2", args.src.element)}(base) * ${float(power)});
%   end
const float4 mapped = straight ? given * ${float(slope)} : raised * ${float(scale * white)} + ${float(shift * white)};
in_out_value = (${T})(convert_${T}(${values.round("mapped", args.src.element, 4)}).xyz, in_out_value.w);
% end

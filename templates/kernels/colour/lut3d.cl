% -- From the corner of a cell below the colour to the one above, along the axes in the order of their fractions.
% local values = require("kernels.picture.values")
% local white = values.white(args.src.element)
float4 place = convert_float4(in_out_value);
% if args.src.element.float then
place = ${values.clamp("place", types.float, 4)};
% end
place *= ${uniform(("(table.shape[0] - 1.0) / %d"):format(white))};
const int4 cell = min(convert_int4(place), (int4)${uniform("table.shape[0] - 2")});
const float4 part = place - convert_float4(cell);
const int red = ${uniform("table.strides[2]")}, green = ${uniform("table.strides[1]")}, blue = ${uniform("table.strides[0]")};
const int first = cell.x * red + cell.y * green + cell.z * blue, fourth = first + red + green + blue;

const bool red_leads = part.x > part.y;
const float higher = red_leads ? part.x : part.y, lower = red_leads ? part.y : part.x;
const bool blue_first = part.z > higher, blue_last = part.z < lower;
const int second = first + (blue_first ? blue : red_leads ? red : green);
const int third = fourth - (blue_last ? blue : red_leads ? green : red);
const float most = blue_first ? part.z : higher, least = blue_last ? part.z : lower;
const float middle = blue_first ? higher : blue_last ? lower : part.z;

% local function blend(entry)
mapped = (1.0f - most) * ${entry:format("first")} + (most - middle) * ${entry:format("second")}
       + (middle - least) * ${entry:format("third")} + least * ${entry:format("fourth")};
% end
float4 mapped;
if (${uniform("table.aligned")})
% blend("args.table.LoadAligned<float4>(%s)")
else
% blend("(float4)(args.table.Load<float3>(%s), 0.0f)")
in_out_value = (${T})(convert_${T}(${values.bits("mapped * " .. float(white), args.src.element, 4)}).xyz, in_out_value.w);

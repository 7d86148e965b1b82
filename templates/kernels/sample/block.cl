% -- A work-item fills up to `block` slices of a pixel, which share the cost of finding their sources. They lie
% -- `sharers` apart, so neighbouring work-items take neighbouring memory. This parts `i` into x and those slices.
% -- Returns a macro that repeats a statement for each, in which `@sum` is its sum so far and `@s` its number.
% local most = known("dst.slices == 1") == 1 and 1 or block
const int x = i / args.sharers;
% for k = 0, most - 1 do
const int s${k} = i - x * args.sharers + ${k} * args.sharers;
float4 sum${k} = 0;
% end
% return function(statement)
%   for k = 0, most - 1 do
if (s${k} < args.dst.Slices()) ${(statement:gsub("@(%a+)", "%1" .. k))};
%   end
% end

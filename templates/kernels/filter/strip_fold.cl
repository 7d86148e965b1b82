% -- A separable window in a strip. A row is folded across, and joined to the totals of the rows of dst that see it.
% local across = {}
% for k = 0, fold.summed and taps - 1 or -1 do
%   across[k + 1] = "across" .. k
const float across${k} = ${core.hold or ""}(weight(KILN_ARGS, ${k}, false)), down${k} = ${core.hold or ""}(weight(KILN_ARGS, ${k}, true));
% end
% if core.bias then
const float unbias = -${core.bias} * (${table.concat(across, " + ")});
% end
% for k = 1, taps - 1 do
${V} total${k} = 0;
% end
% return function()
${V} line = ${core.join(core.bias and "unbias", "column0", "across0")};
%   for k = 1, taps - 1 do
line = ${core.join("line", "column" .. k, "across" .. k)};
%   end
const ${V} total = ${core.join("total" .. taps - 1, "line", "down" .. taps - 1)};
%   for k = taps - 2, 0, -1 do
total${k + 1} = ${(core.carry or core.join)(k > 0 and "total" .. k or fold.summed and "args.delta", "line", "down" .. k)};
%   end
% end

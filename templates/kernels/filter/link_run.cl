% -- Runs the code that is linked to dst on `result`, which is `lanes` elements of the type OUT from anywhere in a row.
% if not args.dst.linked then return end
% if not require("objects.tensor.link").needs_position(lanes) then
args.dst.Linking<${OUT}${lanes}>(result, 0, 0, 0, 0);
%   return
% end
% for k = 0, lanes - 1, 4 do
%   local four = ("result.s%x%x%x%x"):format(k, k + 1, k + 2, k + 3)
{
  ${OUT}4 slice = ${four};
  args.dst.Linking<${OUT}4>(slice, 0, 0, 0, 0);
  ${four} = slice;
}
% end

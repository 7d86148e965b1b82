% -- Expands the template `convert` for the pixels from x on. It gets `length`, and `run`, which gives that many
% -- pixels of a picture, or as many as it is asked for. What a packed row has left goes `block` pixels at a time.
% local function expand(length, whole)
%   local function run(name, own) return require("kernels.picture.runs").new(name, own or length, whole) end
%   include(convert, { length = length, run = run })
% end
% if params.either then
%   local length = require("kernels.picture.runs").length(planes, either)
if (x + ${length} <= args.columns) {
%   expand(length, true)
} else {
%   if known("columns % " .. length .. " == 0") ~= 1 then
  for (int left = args.columns - x; left > 0; left -= ${block}) {
    const int x = args.columns - left;
%     expand(block, false)
  }
%   end
}
% else
%   expand(block, false)
% end

% -- How a work-item reads src, or one of the param `sources`, and writes dst, in type `T`. It takes a slice,
% -- or with the param `wide` a pair of slices of halves, since a GPU needs accesses of 16 bytes. Then `s`
% -- counts those pairs.
% -- Returns `lanes`, and functions from the text of the coordinates to that of a `read` or a `write`.
% if not params.wide then
%   return {
%     lanes = 4,
%     read = function(at, name) return ("args.%s.Read<%s>(%s)"):format(name or "src", T, at) end,
%     write = function(value, at) return ("args.dst.Write<%s>(%s, %s)"):format(T, value, at) end,
%   }
% end
% local sources = params.sources or { "src" }
% if args[sources[1]].element ~= types.half then unsupported("a slice of these is wide enough") end
% local deep = args.dst.axes == "bdhwc"
% local place = deep and "x, y, z, s, b" or "x, y, s, b"
% local function address(name)
%   local terms = { "8 * s" }
%   for k, axis in ipairs(deep and { "x", "y", "z", "b" } or { "x", "y", "b" }) do
%     terms[k + 1] = axis .. " * " .. uniform(("%s.strides[%d]"):format(name, -1 - k))
%   end
%   return table.concat(terms, " + ")
% end
% prelude(function()
% for _, name in ipairs(sources) do
%   if known(name .. ".present") ~= 0 then
KILN_INLINE ${T}8 read_wide_${name}(KILN_PARAMS, ${(place:gsub("%a", "int %0"))}) {
  return args.${name}.LoadAligned<${T}8>(${address(name)});
}
%   end
% end

% if not params.reads_only then
KILN_INLINE void write_wide(KILN_PARAMS, ${T}8 value, ${(place:gsub("%a", "int %0"))}) {
  args.dst.Linking<${T}8>(value, ${(place:gsub("s", "2 * s"))});
  args.dst.StoreAligned<${T}8>(value, ${address("dst")});
}
% end
% end)
% return {
%   lanes = 8,
%   read = function(at, name) return ("read_wide_%s(KILN_ARGS, %s)"):format(name or "src", at) end,
%   write = function(value, at) return ("write_wide(KILN_ARGS, %s, %s)"):format(value, at) end,
% }

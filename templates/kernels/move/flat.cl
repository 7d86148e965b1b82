% -- Stores at a flat index of a contiguous dst, through the code that is linked to it. Takes the type `T`,
% -- and `vector`, the lanes of an aligned store, if the kernel has any.
% local function link(value, index, lanes)
%   if not args.dst.linked then return end
  const int pixel = (${index}) / args.dst.Channels(), line = pixel / args.dst.Width(), plane = line / args.dst.Height();
  args.dst.Linking<${T}${lanes or ""}>(${value}, pixel % args.dst.Width(), line % args.dst.Height(), plane % args.dst.Depth(),
      (${index}) % args.dst.Channels() / ${lanes and 4 or 1}, plane / args.dst.Depth());
% end
% prelude(function()
KILN_INLINE void store_element(KILN_PARAMS, ${T} value, int i) {
% link("value", "i")
  args.dst.Store<${T}>(value, i);
}

% if vector then
KILN_INLINE void store_vector(KILN_PARAMS, ${T}${vector} value, int i) {
%   if args.dst.linked and known("dst.channels % " .. vector) ~= 0 then
%     -- Linked code takes whole slices of one position.
  if (args.dst.Channels() % ${vector}) {
%     for k = 0, vector - 1 do
    store_element(KILN_ARGS, value.s${k}, i + ${k});
%     end
    return;
  }
%   end
%   link("value", "i", vector)
  args.dst.StoreAligned<${T}${vector}>(value, i);
}
% end
% end)

% -- A window for direct.cl: a median of any size, found a bit at a time. It is the greatest number that at most half
% -- of the window is below. Floats go by keys that have their order.
% local K = W.unsigned:vector(lanes)
% local COUNT = (lanes > 1 and types.ushort or types.uint):vector(lanes)
% local I = types.int:vector(lanes)
${K} key = 0;
for (uint bit = 1u << ${args.src.element.float and 31 or args.src.element.bits - 1}; bit; bit >>= 1) {
  const ${K} trial = key | (${K})((${W.unsigned})bit);
  ${COUNT} below = 0;
  for (int dy = 0; dy < args.window_y; dy++) {
    const int row = ${row("dy")};
    ${K} in_row = 0;
    for (int dx = 0; dx < args.window_x; dx++) {
      ${K} found = as_${K}(${tap(column("dx"), "row")});
% if W.float then
      found ^= as_${K}(as_${I}(found) >> 31) | 1u << 31;
% end
      in_row ${lanes > 1 and ("-= as_%s"):format(K) or "+= "}(found < trial);
    }
    below += convert_${COUNT}(in_row);
  }
  key = convert_${W.select:vector(lanes)}(below <= (${COUNT})(args.window_x * args.window_y / 2)) ? trial : key;
}
% if W.float then
key ^= as_${K}(~as_${I}(key) >> 31) | 1u << 31;
% end
const ${V} result1 = as_${V}(key);

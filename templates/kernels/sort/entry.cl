% -- An entry stands for an element of the tensor that the param `ranked` names. It holds the position in x, and
% -- after that a key: unsigned, and highest for what comes first. No two entries of a line are equal.
% -- Returns functions from texts to those of a `read` and a `write` of the scratch `entries`.
% local wide = args[ranked].element.bits == 64
% local E, words = wide and "uint4" or "uint2", wide and 4 or 2
% prelude(function()
typedef ${E} entry;

KILN_INLINE bool precedes(entry a, entry b) {
% if wide then
  if (a.z != b.z) return a.z > b.z;
% end
  return a.y > b.y || (a.y == b.y && a.x < b.x);
}
% end)
% return {
%   read = function(at) return ("args.entries.LoadAligned<%s>(%d * (%s))"):format(E, words, at) end,
%   write = function(value, at) return ("args.entries.StoreAligned<%s>(%s, %d * (%s))"):format(E, value, words, at) end,
% }

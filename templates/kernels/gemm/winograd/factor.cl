% -- Defines factor: an entry of `matrix`, which is "G", "BT" or "AT", in the transform of those sizes.
% local possible = require("kernels.gemm.transforms").possible(known)
% prelude(function()
% for i, transform in ipairs(possible) do
__constant float factors${i}[] = {
%   for _, row in ipairs(transform[matrix]) do
%     local entries = {}
%     for column, entry in ipairs(row) do entries[column] = float(entry) end
    ${table.concat(entries, ", ")},
%   end
};
% end

KILN_INLINE float factor(int tile, int taps, int row, int column) {
% for i, transform in ipairs(possible) do
%   local test = i < #possible and ("if (tile == %d && taps == %d) "):format(transform.tile, transform.kernel) or ""
    ${test}return factors${i}[row * ${#transform[matrix][1]} + column];
% end
}
% end)

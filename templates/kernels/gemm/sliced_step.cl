% -- One step of sliced.cl: adds the slice `s` of each source pixel, times the weights `w`, to the sums.
% -- Operands may wait in registers as halves, but a product of two halves need not fit one.
const int slice = s + ${P.group} * slices;
% for i = 0, pixels - 1 do
%   local at = P.at("from" .. i, "slice")
%   if #P.spatial == 0 then
const ${T}4 in${i} = args.${P.source}.Read<${T}>(${at});
%   elseif #P.spatial == 3 and args[P.source].storage == "dense" then
%     -- ReadOrZero would also test the batch, in every step. The slice is always in range, yet without that
%     -- test NVIDIA's compiler makes the loop 5% slower in halves.
${T}4 in${i} = 0;
if (inside_source(KILN_ARGS, from${i}) && (uint)slice < (uint)args.${P.source}.Slices()) in${i} = args.${P.source}.Read<${T}>(${at});
%   else
const ${T}4 in${i} = args.${P.source}.ReadOrZero<${T}>(${at});
%   end
% end
% for j = 0, block_s - 1 do
{
    const float4 w0 = weight_at(KILN_ARGS, w, 0, ${j}), w1 = weight_at(KILN_ARGS, w, 1, ${j}), w2 = weight_at(KILN_ARGS, w, 2, ${j}), w3 = weight_at(KILN_ARGS, w, 3, ${j});
%   for i = 0, pixels - 1 do
    sum${i}_${j} = sum${i}_${j} + w0 * in${i}.x + w1 * in${i}.y + w2 * in${i}.z + w3 * in${i}.w;
%   end
}
% end

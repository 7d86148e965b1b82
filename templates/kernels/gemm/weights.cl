% -- The ways for sliced.cl to reach its weights. `step` counts the source slices of earlier taps.
% -- `at(k, j)` is the vector for lane k of the source slice `s` and slice j of the panel.
% local count = 4 * block_s
% local weights = { shared = weights_in == "local" or weights_in == "async" or weights_in == "subgroup" }
% -- Source slices that local memory holds at a time.
% local CACHED = 4
% local stored = weights_in ~= "images" and tostring(args.packed.element)
% local function load(index) return ("args.packed.LoadAligned<%s>(4 * (%s))"):format(V, index) end
%
% function weights.start()
%   if weights_in == "images" then
int step = weight_set * args.taps * slices;
%   else
int step = (weight_set * args.panels + panel) * args.taps * slices;
%   end
%   if weights_in == "local" then
__local ${V} cache[${CACHED * count}];
%   elseif weights_in == "async" then
%     -- Copied as bits, since a device without fp16 has no vectors of half.
__local ${stored == "half" and "uint2" or "uint4"} cache[${CACHED * count}];
%   end
% end
%
% function weights.each_slice(body)
%   if weights_in == "local" or weights_in == "async" then
    for (int first = 0; first < slices; first += ${CACHED}) {
    const int cached = min(${CACHED}, slices - first);
    barrier(CLK_LOCAL_MEM_FENCE);
%     if weights_in == "async" then
    event_t copy = async_work_group_copy(cache, (const __global ${stored == "half" and "uint2" or "uint4"} *)args.packed.GetPtr() + (step + first) * ${count}, cached * ${count}, 0);
    wait_group_events(1, &copy);
%     else
    for (int i = get_local_id(0); i < cached * ${count}; i += ${group_x})
        cache[i] = ${load(("(step + first) * %d + i"):format(count))};
    barrier(CLK_LOCAL_MEM_FENCE);
%     end
    for (int s = first; s < first + cached; ++s) {
        const int w = (s - first) * ${count};
%     body()
    }
    }
%   else
    for (int s = ${split > 1 and ("u %% %d"):format(split) or 0}; s < slices; s += ${split}) {
        const int w = (step + s)${weights_in == "images" and "" or " * " .. count};
%     if weights_in == "subgroup" then
        const ${V} mine = ${load(("w + (int)get_sub_group_local_id() %% %d"):format(count))};
%     end
%     body()
    }
%   end
% end
%
% if weights_in == "subgroup" then
%   prelude(function()
${V} broadcast(${V} v, uint lane)
{
    return (${V})(sub_group_broadcast(v.x, lane), sub_group_broadcast(v.y, lane), sub_group_broadcast(v.z, lane), sub_group_broadcast(v.w, lane));
}
%   end)
% end
%
% function weights.at(k, j)
%   local index = k * block_s + j
%   if weights_in == "images" then return ("args.packed%d.Read(panel * %d + %d, w)"):format(k, block_s, j) end
%   if weights_in == "subgroup" then return ("broadcast(mine, %d)"):format(index) end
%   if weights_in == "local" then return ("cache[w + %d]"):format(index) end
%   if weights_in ~= "async" then return load("w + " .. index) end
%   if stored == tostring(T) then return ("as_%s(cache[w + %d])"):format(V, index) end
%   return ("vloada_half4(w + %d, (const __local half *)cache)"):format(index)
% end
% return weights

% -- Loads the 16 pixels that start at the indices `at` of `line`. Returns code for a vector of each channel.
% local function sixteen(form)
%   local lanes = {}
%   for k = 0, 15 do lanes[k + 1] = form:format(k) end
%   return table.concat(lanes, ", ")
% end
% if channels == 1 then return { ("(float16)(%s)"):format(sixteen("line[(uint)at.s%x]")) } end
% prelude(function()
typedef struct __attribute__((packed)) { float4 all; } slice;
% end)
% for k = 0, 15 do
const float4 pixel${("%x"):format(k)} = ((slice *)(line + (uint)at.s${("%x"):format(k)}))->all;
% end
% for q = 0, 3 do
const float16 four${q} = (float16)(${("pixel%x, pixel%x, pixel%x, pixel%x"):format(4 * q, 4 * q + 1, 4 * q + 2, 4 * q + 3)});
% end
% local planes = {}
% for c = 0, channels - 1 do
%   planes[c + 1] = ("(float16)(four0.#, four1.#, four2.#, four3.#)"):gsub("#", ("s%x%x%x%x"):format(c, c + 4, c + 8, c + 12))
% end
% return planes

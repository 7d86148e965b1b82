% -- Loads runs from layout.lua's tiles, for `lanes` neighbouring rows at once. Returns the first of runs.cl's macros.
% local runs = {}
% local U, F = types.uint:vector(lanes), types.float:vector(lanes)
% local in_image = args.packed.kind == "image_buffer"
% local bits_of_halves = lanes > 1 and (in_image or class.private_casts) and types.uint:vector(lanes // 2)
% prelude(function()
% if bits_of_halves then
KILN_INLINE ${F} halves_in(${bits_of_halves} bits) {
  return ${in_image and "convert_float4(as_half4(bits))" or ("vload_half%d(0, (const half *)&bits)"):format(lanes)};
}
% end
% if in_image then
KILN_INLINE uint2 two_words(KILN_PARAMS, int at) {
  const uint4 words = args.packed.Read(at >> 2);
  return at & 2 ? words.hi : words.lo;
}
KILN_INLINE uint one_word(KILN_PARAMS, int at) { return at & 1 ? two_words(KILN_ARGS, at).y : two_words(KILN_ARGS, at).x; }
% elseif params.streaming then
// Weights are read once, so they should not push the inputs out of the first cache.
KILN_INLINE uint4 stream(const __global uint *from) {
  uint x, y, z, w;
  __asm__ volatile("ld.global.nc.L1::no_allocate.L2::256B.v4.u32 {%0,%1,%2,%3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"((ulong)from));
  return (uint4)(x, y, z, w);
}
% end
% end)
%
% local function words(count, at)
%   if in_image then return (count == 4 and "args.packed.Read((%s) >> 2)" or count == 2 and "two_words(KILN_ARGS, %s)" or "one_word(KILN_ARGS, %s)"):format(at) end
%   if params.streaming and count == 4 then return ("stream(args.packed.GetPtr() + (%s))"):format(at) end
%   return ("args.packed.LoadAligned<%s>(%s)"):format(types.uint:vector(count), at)
% end
%
% -- The type and the code of a load from a `line` of a plane.
% local function load_from(plane, line, row)
%   if plane.name ~= "halves" then return U, words(lanes, line .. " + " .. row) end
%   local pair = ("%s + (%s >> 1)"):format(line, row)
%   if bits_of_halves then return bits_of_halves, words(lanes // 2, pair) end
%   if in_image then return F, ("(float)as_half2(%s >> (%s & 1) * 16).x"):format(words(1, pair), row) end
%   return F, ("%s(0, (const __global half *)(args.packed.GetPtr() + (%s)) + %s)"):format(lanes > 1 and "vloada_half" .. lanes or "vload_half", line, row)
% end
%
% -- The loads of a run, each with a type, a variable's name, its code and its line. They can be made long before their use.
% -- `tile` is code for the tile's first word, and `row` for the first of the rows in it.
% function runs.loads(matrix, p, tile, row, run)
%   local loads = {}
%   for _, plane in ipairs(matrix.planes) do
%     for j = 0, plane.count - 1 do
%       local line = ("%s + %s + (int)((uint)(%s) / %d) * %d + %d"):format(tile, uniform(plane.start), run, plane.span // 8, plane.count * plane.line, j * plane.line)
%       local T, code = load_from(plane, line, row)
%       loads[#loads + 1] = { type = T, name = p .. plane.name .. j, code = code, line = line }
%     end
%   end
%   return loads
% end
%
% function runs.prefix(run, stream) return ("w%d%d_"):format(run, stream) end
%
% -- The same for each of a list of runs, in each of product.cl's streams.
% function runs.loads_of_all(streams, row, list)
%   local all = {}
%   for n, run in ipairs(list) do
%     for j, stream in ipairs(streams) do
%       local more = runs.loads(stream.matrix, runs.prefix(n, j), stream.tile, row, run)
%       table.move(more, 1, #more, #all + 1, all)
%     end
%   end
%   return all
% end
%
% function runs.fetch(...)
%   for _, load in ipairs(runs.loads(...)) do
const ${load.type} ${load.name} = ${load.code};
%   end
% end
%
% -- Code for a run's half `j`, as floats.
% function runs.half(p, j) return (bits_of_halves and "halves_in(%shalves%d)" or "%shalves%d"):format(p, j) end
% return runs

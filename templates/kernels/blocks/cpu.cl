% -- The product on a CPU, whose lanes are a tile's 16 rows. A work-item takes its share of the jobs, for tile_m rows of src.
% -- Several rows come from stage.cl. One is `held` in local memory, for each matrix: each run as its format wants it scaled,
% -- then the sum so far of the runs that have its scale. Those are multiplied together.
% local product = include("kernels/blocks/product.cl", { width = 1, streams = 1 })
% local runs = include("kernels/blocks/runs.cl", { lanes = 16 })
% include("kernels/cpu/cache.cl")
% local held = {}
% local function together(format) return tile_m == 1 and format.scale and (format.small and format.small.every or format.elements) // 8 or 1 end
% if tile_m == 1 then
const int4 place = src_place(KILN_ARGS, tile);
float4 squares = 0.0f;
for (int run = 0; run < args.runs; run++) {
  const float4 low = input_at(KILN_ARGS, place, 2 * run), high = input_at(KILN_ARGS, place, 2 * run + 1);
  const float8 x = (float8)(low * gain_at(KILN_ARGS, 2 * run), high * gain_at(KILN_ARGS, 2 * run + 1));
  squares += low * low + high * high;
%   for n, matrix in ipairs(require("kernels.blocks.layout").matrices(params)) do
%     local format, factors = matrix.format, {}
%     if not held[format] then
%       held[format] = ("(%d * args.runs + run) * 9"):format(n - 1)
%       for i = 0, 7 do factors[i + 1] = select(2, runs.in_place(format, "", i)) end
  args.held.Store<float8>(x * (float8)(${table.concat(factors, ", ")}), ${held[format]});
  args.held.Write(add_lanes(x.lo + x.hi) + (run % ${together(format)} ? args.held.Read(${held[format]} - 1) : 0.0f), ${held[format]} + 8);
%     end
%   end
}
const float norm = norm_factor(KILN_ARGS, add_lanes(squares));
% else
const float norm = 1.0f;
% end
for (int job = piece * args.share; job < min((piece + 1) * args.share, args.jobs); job++) {
% product.locate("job")
  float results[${product.streams}][${16 * tile_m}];
% product.for_each_format("0", function(list)
%   for j, stream in ipairs(list) do
%     local format, words = stream.format, 0
%     for _, plane in ipairs(stream.matrix.planes) do words = words + plane.count * plane.line * 8 / plane.span end
  {
%     for t = 0, tile_m - 1 do
    float16 sum${t} = 0.0f;
%     end
%     local count, prefixes = together(format), {}
    for (int run = 0; run < args.runs; run += ${count}) {
%     -- The next tile is asked for at the pace of this one, so that all of its planes come.
%     for line = 0, math.ceil(count * words) - 1, 16 do
      FETCH(args.packed.GetPtr() + (${stream.tile}) + (size_t)(args.runs + run) * ${math.ceil(4 * words)} / 4 + ${line});
%     end
%     for k = 1, count do
%       local run = ("(run + %d)"):format(k - 1)
%       prefixes[k] = runs.prefix(k, j)
%       runs.fetch(stream.matrix, prefixes[k], stream.tile, "0", run)
%       runs.unpack(format, prefixes[k], run)
%     end
%     if tile_m == 1 then
      const __local float *x = args.held.GetPtr() + ${held[format]};
%       runs.add_to_one(format, prefixes, "sum0", function(i) return ("x[%d]"):format(i + i // 8) end, ("x[%d]"):format(9 * count - 1))
%     else
      const __global float *x = args.staged.GetPtr() + (tile * args.runs + run) * ${8 * tile_m};
%       runs.add_to_each(format, prefixes[1], function(t) return "sum" .. t end, function(t, i) return ("x[%d]"):format(8 * t + i) end)
%     end
    }
%     for t = 0, tile_m - 1 do
    vstore16(sum${t} * norm, ${t}, results[${j - 1}]);
%     end
  }
%   end
% end)
  for (int i = 0; i < ${4 * tile_m}; i++) {
% product.store({ "vload4(i, results[0])", "vload4(i, results[1])" }, ("tile * %d + (i >> 2)"):format(tile_m), "4 * (i & 3)")
  }
}

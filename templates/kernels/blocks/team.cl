% -- The product on any GPU. A work-item sums `lanes` outputs of each stream for tile_m rows of src, so neighbours load neighbouring
% -- words. The group is `width` tiles wide, and its other items are a team that takes turns with the runs, `unroll` at a time.
% -- With `ahead`, the next turn's weights are on their way meanwhile. One row is read where it lies, and its norm is applied
% -- to the results. Several come from stage.cl, and need an `unroll` of 1.
% local product = include("kernels/blocks/product.cl", { width = width, streams = streams })
% local lanes = class.few_registers and 2 or 4
% local runs = include("kernels/blocks/runs.cl", { lanes = lanes })
% local across, direct = 16 * width // lanes, tile_m == 1
% local team, count = threads // across, product.streams * tile_m
% local normed = direct and known("gain.present") ~= 0
% local whole = known(("runs %% %d == 0"):format(team * unroll)) == 1
% local shared = count + (normed and 1 or 0)
const int lid = get_local_id(0), output = (lid & ${across - 1}) * ${lanes}, member = lid / ${across};
% product.locate("(int)get_group_id(0)")
% for n = 0, count - 1 do
float${lanes} sum${n} = 0.0f;
% end
% if normed then
float squares = 0.0f;
% end
% if direct then
const int4 place = src_place(KILN_ARGS, tile);
% end
% local function run_at(first, u) return (whole and "(%s + %d)" or "min(%s + %d, args.runs - 1)"):format(first, u * team) end
% -- Declares each row's inputs for one run of the turn, which are zeros past the last run.
% local function read_inputs(u)
%   for h = 0, 1 do
%     for t = 0, direct and -1 or tile_m - 1 do
      const float4 x${t}_${h} = args.staged.LoadAligned<float4>((tile * args.runs + run) * ${8 * tile_m} + ${8 * t + 4 * h});
%     end
%     if direct then
      float4 x0_${h} = input_at(KILN_ARGS, place, 2 * run + ${h});
%     end
%     if u > 0 and not whole then
      if (first + ${u * team} >= args.runs) x0_${h} = 0.0f;
%     end
%     if normed then
      squares += add_lanes(x0_${h} * x0_${h}), x0_${h} *= gain_at(KILN_ARGS, 2 * run + ${h});
%     end
%   end
% end
% product.for_each_format("(output >> 4)", function(list)
%   local function loads(first)
%     local turn = {}
%     for u = 0, unroll - 1 do turn[u + 1] = run_at(first, u) end
%     return runs.loads_of_all(list, "(output & 15)", turn)
%   end
%   for _, load in ipairs(ahead and loads("member") or {}) do
  ${load.type} next_${load.name} = ${load.code};
%   end
#pragma unroll 1
  for (int first = member; first < args.runs; first += ${team * unroll}) {
%   for _, load in ipairs(loads("first")) do
    const ${load.type} ${load.name} = ${ahead and "next_" .. load.name or load.code};
%   end
%   if ahead then
    if (first + ${team * unroll} < args.runs) {
%     for _, load in ipairs(loads("first + " .. team * unroll)) do
      next_${load.name} = ${load.code};
%     end
    }
%   end
%   for u = 0, unroll - 1 do
    {
      const int run = ${u == 0 and "first" or run_at("first", u)};
%     read_inputs(u)
%     for j, stream in ipairs(list) do
%       local p = runs.prefix(u + 1, j)
%       runs.unpack(stream.format, p, "run")
%       local function x(t, i) return ("x%d_%d.s%d"):format(t, i // 4, i % 4) end
%       if direct then
%         runs.add_to_one(stream.format, { p }, "sum" .. j - 1, function(i, factor) return ("(%s * %s)"):format(x(0, i), factor) end, "add_lanes(x0_0 + x0_1)")
%       else
%         runs.add_to_each(stream.format, p, function(t) return "sum" .. (j - 1) * tile_m + t end, x)
%       end
%     end
    }
%   end
  }
% end)

% -- The members' sums meet in local memory, as `quads` of outputs. A large team's are first folded to `left`.
% local quads, left = 4 * width, team > 16 and (team > 64 and 16 or 8) or team
% local each = team * quads
% prelude(function()
%   for name, parts in pairs({ fold = left < team and { team // left, left * quads } or nil, total = { left, quads } }) do
KILN_INLINE float4 ${name}(const __local float4 *shares) {
  float4 sum = shares[0];
#pragma unroll
  for (int i = 1; i < ${parts[1]}; i++) sum += shares[i * ${parts[2]}];
  return sum;
}
%   end
% end)
__local float4 shares[${shared * each}];
% for n = 0, shared - 1 do
((__local float${lanes} *)shares)[${n * threads} + lid] = ${n < count and "sum" .. n or "squares"};
% end
barrier(CLK_LOCAL_MEM_FENCE);
% if left < team then
for (int i = lid; i < ${shared * left * quads}; i += ${threads}) {
  const int at = i / ${left * quads} * ${each} + (i & ${left * quads - 1});
  shares[at] = fold(shares + at);
}
barrier(CLK_LOCAL_MEM_FENCE);
% end
for (int i = lid; i < ${tile_m * quads}; i += ${threads}) {
  const int t = i / ${quads}, quad = i & ${quads - 1};
  const float norm = ${normed and ("norm_factor(KILN_ARGS, total(shares + %d).x)"):format(count * each) or "1.0f"};
% local function sum(stream) return ("total(shares + (%d + t) * %d + quad) * norm"):format(stream * tile_m, each) end
% product.store({ sum(0), sum(1) }, ("tile * %d + t"):format(tile_m), "4 * quad")
}

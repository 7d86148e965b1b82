% -- A window that does not separate. A work-group copies its tile of src to local memory, as a plane of floats for each
% -- channel. A work-item then takes `lanes` pixels side by side in each of `stack` rows, which share the loop over the
% -- window. That is the template `on_planes`, which returns code for the result in a row and a channel.
% if lanes > 1 and backend ~= "opencl" then unsupported("it is for the compilers of CPUs") end
% include("kernels/filter/border.cl")
% local fold = include("kernels/filter/fold.cl")
% local F, names = types.float:vector(lanes), { "x", "y", "z", "w" }
% local function each(form, between)
%   local parts = {}
%   for c = 1, channels do parts[c] = form:gsub("#", c) end
%   return table.concat(parts, between)
% end
% local function read(c, dx, dy)
%   return ("args.tile.Load<%s>(%d * args.plane + middle + (%s) * args.tile_pitch + %s)"):format(F, c - 1, dy, dx)
% end
const int left = (int)get_group_id(0) * ${tile_x}, top = (int)get_group_id(1) * ${tile_y};
% local batch = 6 -- Rows whose loads wait together.
const int tile_rows = ${tile_y} + args.window_y - 1;
for (int k = (int)get_local_id(1) * ${batch}; k < tile_rows; k += ${team_y * batch}) {
% for r = 0, batch - 1 do
  const int row${r} = bordered(top + k + ${r} - args.window_y / 2, args.src.Height(), args.border);
% end
  for (int j = get_local_id(0); j < args.tile_pitch; j += ${team_x}) {
    const int column = bordered(left + j - args.window_x / 2, args.src.Width(), args.border);
% for r = 0, batch - 1 do
    const float4 found${r} = args.src.Read<float>(max(column, 0), max(row${r}, 0), 0, b);
% end
% for r = 0, batch - 1 do
    if (k + ${r} < tile_rows) {
%   for c = 1, channels do
      args.tile.Write((column | row${r}) < 0 ? ${fold.outside} : found${r}.${names[c]}, ${c - 1} * args.plane + (k + ${r}) * args.tile_pitch + j);
%   end
    }
% end
  }
}
barrier(CLK_LOCAL_MEM_FENCE);

for (int k = (int)get_local_id(1) * ${stack}; k < ${tile_y} && top + k < args.dst.Height(); k += ${team_y * stack})
  for (int j = (int)get_local_id(0) * ${lanes}; j < ${tile_x} && left + j < args.dst.Width(); j += ${team_x * lanes}) {
    const int middle = (k + args.window_y / 2) * args.tile_pitch + j + args.window_x / 2;
% local result = include(on_planes, { F = F, each = each, read = read, fold = fold })
% for r = 0, stack - 1 do
    if (top + k + ${r} < args.dst.Height()) {
%   for c = 1, channels do
      const ${fold.OUT:vector(lanes)} result${c} = ${require("kernels.picture.values").narrow(result(r, c), fold.OUT, lanes)};
%   end
%   local pixel = ("(%s4)(%s%s)"):format(fold.OUT, each(lanes > 1 and ("((const %s *)&result#)[n]"):format(fold.OUT) or "result#", ", "), (", 0"):rep(4 - channels))
      for (int n = 0; n < min(${lanes}, args.dst.Width() - left - j); n++)
        args.dst.Write<${fold.OUT}>(${pixel}, left + j + n, top + k + ${r}, 0, b);
    }
% end
  }

% -- A separable window on a CPU. For each row, a work-item folds the columns of its segment into a line, and then
% -- folds along that. A row's elements are one run whatever its channels, taken four vectors at a time. The last four
% -- step back to end with the run.
% local rows = require("kernels.filter.rows")
% include("kernels/filter/border.cl")
% local fold = include("kernels/filter/fold.cl")
% local W, V = fold.W, fold.W:vector(16)
% prelude(function()
typedef struct __attribute__((packed)) { ${V} all; } unaligned;
% end)
% local out = include("kernels/filter/cpu_segment.cl", { OUT = fold.OUT, height = 1 })
% if fold.summed then
float across[${largest}], down[${largest}];
for (int k = 0; k < args.window_x; k++) across[k] = weight(KILN_ARGS, k, false);
for (int k = 0; k < args.window_y; k++) down[k] = weight(KILN_ARGS, k, true);
% end
// The line has the columns from `first` to `last`, of which those from `low` to `high` are in the picture.
const int first = left - args.window_x / 2, last = first + right - left + args.window_x - 1;
const int low = max(first, 0), high = min(last, args.src.Width());
${V} room[${(longest + 4 * largest) // 16 + 3}];
${W} *line = (${W} *)room + ((first - low) * channels & 15);
int starts[${largest}];

for (int y = top; y < min(top + ${band}, args.dst.Height()); y++) {
  for (int k = 0; k < args.window_y; k++) {
    const int row = bordered(y + k - args.window_y / 2, args.src.Height(), args.border);
    starts[k] = row < 0 ? -1 : ${rows.start(_ENV, "src", "row")};
  }
  for (int next = low * channels; next < high * channels; next += 64) {
    const int i = min(next, high * channels - 64);
    ${V} total0 = ${fold.empty}, total1 = total0, total2 = total0, total3 = total0;
#pragma unroll 1
    for (int k = 0; k < args.window_y; k++) {
% for _, inside in ipairs({ true, false }) do
      ${inside and "if (starts[k] >= 0)" or "else"} {
%   for n = 0, 3 do
%     local value = inside and ("args.src.Load<%s>((long)(starts[k] + i) + %d)"):format(V, 16 * n) or ("(%s)(%s)"):format(V, fold.outside)
        total${n} = ${fold.join("total" .. n, value, "down[k]")};
%   end
      }
% end
    }
% for n = 0, 3 do
    ((unaligned *)(line + i - first * channels))[${n}].all = total${n};
% end
  }
  for (int x = first < low ? first : high; x < last; x = x + 1 == low ? high : x + 1) {
    const int column = bordered(x, args.src.Width(), args.border);
    for (int c = 0; c < channels; c++) {
      ${W} total = ${fold.empty};
      for (int k = 0; k < args.window_y; k++) {
        const ${W} value = column < 0 || starts[k] < 0 ? ${fold.outside} : args.src.Load<${W}>(starts[k] + column * channels + c);
        total = ${fold.join("total", "value", "down[k]")};
      }
      line[(x - first) * channels + c] = total;
    }
  }

  for (int next = left * channels; next < right * channels; next += 64) {
    const int i = min(next, right * channels - 64);
    const ${W} *from = line + i - left * channels;
    ${V} total0 = ${fold.summed and "args.delta" or fold.empty}, total1 = total0, total2 = total0, total3 = total0;
#pragma unroll 1
    for (int k = 0; k < args.window_x; k++, from += channels) {
% for n = 0, 3 do
      total${n} = ${fold.join("total" .. n, ("((const unaligned *)from)[%d].all"):format(n), "across[k]")};
% end
    }
% for n = 0, 3 do
%   out.put(fold.result("total" .. n, 16), "i + " .. 16 * n, "y")
% end
  }
% out.flush("left", "right", "y")
}

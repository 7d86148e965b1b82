% -- A CPU's work-item fills the pixels from `left` to `right` of `height` rows. Returns two macros. `put` takes 16
% -- elements of the type OUT, from element `i` of a row on. `flush` follows when a row's pixels have been put.
% -- Only linked code that needs whole pixels makes them wait for that.
% if backend ~= "opencl" then unsupported("it is for the compilers of CPUs") end
% local rows = require("kernels.filter.rows")
% local at_once = rows.takes_runs(args.dst)
const int channels = args.dst.Channels();
const int left = segment * args.span, right = min(left + args.span, args.dst.Width());
% if not at_once then
${OUT} waiting[${height}][${longest + 8}];
% end
% local function put(value, i, y, slot)
%   if at_once then
{
  ${OUT}16 result = ${value};
%     include("kernels/filter/link_run.cl", { OUT = OUT, lanes = 16 })
  args.dst.Store<${OUT}16>(result, ${rows.start(_ENV, "dst", y)} + ${i});
}
%   else
vstore16(${value}, 0, waiting[${slot or 0}] + ${i} - left * channels);
%   end
% end
% local function flush(from, to, y, slot)
%   if at_once then return end
for (int x = ${from}; x < ${to}; x++) {
  const ${OUT} *pixel = waiting[${slot or 0}] + (x - left) * channels;
  args.dst.Write<${OUT}>((${OUT}4)(pixel[0], channels > 1 ? pixel[1] : 0, channels > 2 ? pixel[2] : 0, channels > 3 ? pixel[3] : 0), x, ${y}, 0, b);
}
% end
% return { put = put, flush = flush }

% -- Each team transforms `lanes` lines at a time. An inverse is the conjugate of the transform of the conjugate.
% -- Where `chirped`, the transform is Bluestein's convolution, by way of two longer ones.
% if team > 1 and not class.gpu and backend == "opencl" then unsupported("a CPU is faster with no barriers") end
% if lanes > 1 and backend ~= "opencl" then unsupported("a software driver has its own lanes") end
% include("kernels/fourier/fft.cl", { lanes = lanes, space = space, team = team })
% include("kernels/line_start.cl", { name = "source_start", over = "dst", last = -2, stride = line_stride })
% include("kernels/line_start.cl", { name = "target_start", over = "dst", last = -2, stride = "dst.strides[@]" })
% local function each_lane(form)
%   local items = {}
%   for lane = 0, lanes - 1 do items[lane + 1] = form:gsub("@", lane) end
%   return table.concat(items, ", ")
% end
const int member = item % ${team}, worker = item / ${team};
__${space} wave *work = args.work.GetPtr()${space == "global" and " + worker * 2 * args.m" or ""};
for (int line = worker * ${lanes}; line < args.lines; line += args.workers * ${lanes}) {
  const int ${each_lane("source@ = source_start(KILN_ARGS, min(line + @, args.lines - 1))")};
  for (int i = member; i < args.m; i += ${team}) {
    const bool mirrored = args.real_result && 2 * i > args.n;
    const int point = mirrored ? args.n - i : i;
    wave x = 0;
    if (i < args.n && point < args.given) {
      const int real = point * ${uniform("src.strides[along]")}, imaginary = real + ${uniform("src.strides[-1]")};
      x.lo = (${types.float:vector(lanes)})(${each_lane("args.src.Load<float>(source@ + real)")});
      if (args.complex_source) x.hi = (${types.float:vector(lanes)})(${each_lane("args.src.Load<float>(source@ + imaginary)")});
% if params.windowed and known("window.present") ~= 0 then
      if (args.window.Present()) x *= args.window.Load<float>(i * ${uniform("window.strides[-1]")});
% end
      if (args.backward && !mirrored) x = conjugate(x);
      if (args.chirped) x = times(x, args.chirp.Read(i));
    }
    work[i] = x;
  }

  int at = 0;
  for (int pass = 0; pass <= args.chirped; pass++) {
    if (pass > 0)
      for (int i = member; i < args.m; i += ${team}) work[at + i] = conjugate(times(work[at + i], args.filter.Read(i)));
    at = fft(KILN_ARGS, work, at, member);
  }

  const int ${each_lane("target@ = target_start(KILN_ARGS, line + @)")};
  for (int i = member; i < args.bins; i += ${team}) {
    wave y = work[at + i];
    if (args.chirped) y = times(conjugate(y), args.chirp.Read(i));
    if (args.backward) y = conjugate(y) * ${uniform("1.0 / max(n, 1)")};
    const int real = i * ${uniform("dst.strides[along]")}, imaginary = real + ${uniform("dst.strides[-1]")};
% for lane = 0, lanes - 1 do
    if (line + ${lane} < args.lines) {
      args.dst.Store<float>(y.s${lane}, target${lane} + real);
      if (!args.real_result) args.dst.Store<float>(y.s${("%x"):format(lanes + lane)}, target${lane} + imaginary);
    }
% end
  }
  meet();
}

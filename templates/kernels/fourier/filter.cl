% -- The spectrum of what Bluestein's algorithm convolves with, over m, in the first half of `filter`.
% include("kernels/fourier/fft.cl", { lanes = 1, space = "global", team = team })
__global wave *work = args.filter.GetPtr();
for (int i = member; i < args.m; i += ${team}) {
  const int distance = min(i, args.m - i);
  work[i] = distance < args.n ? conjugate(args.chirp.Read(distance)) : (wave)(0);
}
const int at = fft(KILN_ARGS, work, 0, member);
for (int i = member; i < args.m; i += ${team}) work[i] = work[at + i] * ${uniform("1.0 / m")};

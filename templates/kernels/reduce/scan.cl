% -- A work-group scans one contiguous row, `group * batch` elements at a time.
% local T = args.src.element.float and "float" or args.src.element
__local ${T} sums[${group}];
const int id = item % ${group}, row = item / ${group};
const int y = row / args.dst.Width(), z = y / args.dst.Height();
${T} carry = 0;
for (int done = 0; done < args.n; done += ${group * batch}) {
  const int first = done + id * ${batch};
  ${T} x[${batch}], sum = 0;
  for (int k = 0; k < ${batch}; k++) {
    const int c = args.reverse ? args.n - 1 - first - k : first + k;
    sum += x[k] = first + k < args.n ? args.src.Load<${T}>(row * args.n + c) : 0;
  }
  sums[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < ${group}; distance *= 2) {
    sum += id >= distance ? sums[id - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sum = carry + (id ? sums[id - 1] : 0);
  carry += sums[${group - 1}];
  for (int k = 0; k < ${batch}; k++) if (first + k < args.n) {
    const int c = args.reverse ? args.n - 1 - first - k : first + k;
    args.dst.WritePerChannel<${T}>(args.exclusive ? sum : sum + x[k], row % args.dst.Width(),
        y % args.dst.Height(), z % args.dst.Depth(), c, z / args.dst.Depth());
    sum += x[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

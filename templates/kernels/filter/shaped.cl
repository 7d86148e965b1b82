% -- A window for direct.cl: the least or the greatest of the pixels that the structuring element marks.
${V} result1 = ${empty};
for (int dy = 0; dy < args.window_y; dy++) {
  const int row = ${row("dy")};
  for (int dx = 0; dx < args.window_x; dx++) {
    if (args.element.Present() && !args.element.ReadPerChannel(dy, 0, dx, 0)) continue;
    result1 = ${join("result1", tap(column("dx"), "row"))};
  }
}

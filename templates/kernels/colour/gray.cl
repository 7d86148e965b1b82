% local dst = run("dst")
${run("src"):read({ "first", "green", "third" }, "x", "y")}
const ${dst.F} gray = first * args.first_weight + green * 0.587f + third * args.third_weight;
${dst:write({ require("kernels.picture.values").round("gray", args.dst.element, length) }, "x", "y")}

% -- Copies three colours, or one to all three, and makes an alpha opaque.
% local dst = run("dst")
% local opaque = ("(%s)%d"):format(dst.EXACT, dst.white)
% if known("src.channels") == 1 then
${run("src"):read({ "gray" }, "x", "y", true)}
${dst:write({ "gray", "gray", "gray", opaque }, "x", "y")}
% else
${run("src"):read({ "first", "green", "third" }, "x", "y", true)}
${dst:write({ "(args.swap ? third : first)", "green", "(args.swap ? first : third)", opaque }, "x", "y")}
% end

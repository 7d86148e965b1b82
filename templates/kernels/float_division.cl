% -- Declares `quotient`, of the float vectors `a` and `b` of type `F`. OpenCL lets a division be
% -- 2.5 units in the last place off, which moves a later rounding at a tie. One step mends that.
${F} quotient = ${a} / ${b};
% if class.fma and F:find("^float") then
const ${F} mended = quotient + fma(-quotient, ${b}, ${a}) / ${b};
quotient = select(quotient, mended, isfinite(mended) & isnormal(quotient));
% end

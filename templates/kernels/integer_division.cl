% -- Declares `quotient` and `rest` of in_out_value / args.b, as C gives them. A CPU would trap on a
% -- divisor of 0, and on the lowest integer over -1, so neither reaches the division.
const ${T} b = args.b, zero = 0, one = 1;
% if args.a.compute.signed then
const ${T} divisor = b == zero || b == -one ? one : b, rest = in_out_value % divisor;
const ${T} negated = convert_${T}(-convert_u${T}(in_out_value));
const ${T} quotient = b == zero ? zero : b == -one ? negated : in_out_value / divisor;
% else
const ${T} divisor = max(b, one), rest = in_out_value % divisor;
const ${T} quotient = b == zero ? zero : in_out_value / divisor;
% end

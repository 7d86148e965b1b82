% -- The median of 3 by 3 in a strip. With each row sorted, it is the middle one of the greatest low, the middle middle
% -- and the least high.
% local least, most = core.order("min"), core.order("max")
% prelude(function()
KILN_INLINE ${V} middle_of(${V} a, ${V} b, ${V} c) { return ${most}(${least}(a, b), ${least}(${most}(a, b), c)); }
% end)
${V} low1 = 0, middle1 = 0, high1 = 0, low2 = 0, middle2 = 0, high2 = 0;
% return function()
const ${V} low = ${least}(${least}(column0, column1), column2), high = ${most}(${most}(column0, column1), column2);
const ${V} middle = middle_of(column0, column1, column2);
const ${V} total = middle_of(${most}(${most}(low, low1), low2), middle_of(middle1, middle2, middle), ${least}(${least}(high, high1), high2));
low2 = low1, middle2 = middle1, high2 = high1;
low1 = low, middle1 = middle, high1 = high;
% end

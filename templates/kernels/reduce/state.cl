% -- Declares the state of the op's fold, `width` lanes wide, and returns macros that work on it.
% local F, scalar = require("kernels.reduce.folds").get(fold, tostring(args.src.element), arithmetic)
% local index = scalar == "long" and "long" or "int"
% if scalar == "long" then require("native").need("int64") end
% F.scalar = scalar
% function F.type_of(field) return field.index and index or scalar end
% local function each(format)
%   local items = {}
%   for i, field in ipairs(F.fields) do
%     items[i] = ("(%s)(%s)"):format(field.index and "fold_index" or "fold_vector", format(field))
%   end
%   return "{" .. table.concat(items, ", ") .. "}"
% end
% local positions = {}
% for lane = 1, width do positions[lane] = lane - 1 end
% local ramp = ("(fold_index)(%s)"):format(table.concat(positions, ", "))
% local indexed = F.fields[#F.fields].index
% prelude(function()
typedef ${scalar}${width} fold_vector;
typedef ${index}${width} fold_index;
typedef struct {
%   for _, field in ipairs(F.fields) do
  ${field.index and "fold_index" or "fold_vector"} ${field.name};
%   end
} fold_state;
#define FOLD_EMPTY (fold_state)${each(function(field) return field.empty end)}
%   if F.merge:find("fold_exp") then
%     -- exp for x <= 0, to a few ulp. A CPU driver's own is several times slower on wide vectors.
fold_vector fold_exp(fold_vector x) {
  const fold_vector y = x > -87.0f ? x : -87.0f;
  const fold_index n = convert_int${width}(y * M_LOG2E_F - 0.5f);
  const fold_vector k = convert_float${width}(n), r = y - k * 0.693359375f + k * 2.12194440e-4f;
  const fold_vector e = 1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720))))));
  return x > -87.0f ? e * as_float${width}((n + 127) << 23) : x == x ? 0.0f : x;
}
%   end
fold_state fold_merge(fold_state a, fold_state b) {
  ${F.merge}
  return a;
}
%   -- Lanes from `count` on are padding, and take no part.
fold_state fold_add(fold_state a, fold_vector x, int count${indexed and ", fold_index at" or ""}) {
  fold_state b = ${each(function(field) return field.single end)};
  if (count < ${width}) {
%   for _, field in ipairs(F.fields) do
    b.${field.name} = ${ramp} < count ? b.${field.name} : FOLD_EMPTY.${field.name};
%   end
  }
  return fold_merge(a, b);
}
% end)
% -- Code that adds the `step`-th vector of a line to `a`. `along` says that its lanes lie on the line.
% function F.add(x, count, step, along)
%   local at = (", (%s ? %s + %s * %d : (fold_index)(%s)) * (args.last_index ? -1 : 1)"):format(along, ramp, step, width, step)
%   return ("a = fold_add(a, %s, %s%s);"):format(x, count, indexed and at or "")
% end
% -- Merges the lanes of `a`, and leaves the result in each of them.
% function F.merge_lanes()
%   for bit = 0, 3 do
%     if 1 << bit < width then
%       local swizzle = ".s"
%       for lane = 0, width - 1 do swizzle = swizzle .. ("%x"):format(lane ~ (1 << bit)) end
  a = fold_merge(a, (fold_state)${each(function(field) return "a." .. field.name .. swizzle end)});
%     end
%   end
% end
% -- One work-item's long run is folded in pieces: a float stops growing after 2^24 equal terms.
% function F.begin_run()
fold_state a = FOLD_EMPTY${F.drifts and ", earlier = a" or ""};
% end
% function F.continue_run(step)
%   if F.drifts then
  if (${step} % 1024 == 1023) earlier = fold_merge(earlier, a), a = FOLD_EMPTY;
%   end
% end
% function F.end_run()
%   if F.drifts then
a = fold_merge(earlier, a);
%   end
% end
% -- Applies a normalisation's optional tensors to `x`. `read` gives the code for a tensor's value.
% function F.affine(read)
%   for _, term in ipairs(params.affine and { { "scale", "*" }, { "bias", "+" } } or {}) do
%     if term[1] == "scale" or params.biased then
  if (args.${term[1]}.Present()) x ${term[2]}= ${read(term[1])};
%     end
%   end
% end
% return F

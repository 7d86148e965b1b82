-- What each reduction and normalisation computes, apart from how a kernel walks the tensor.
--
-- A fold keeps a state of vectors. States merge in any order, so one kernel serves every fold, and
-- a line can be shared between lanes, work-items and work-groups. In the code below, `a` and `b`
-- are states, `x` is a vector of elements, and `at` holds their positions in the line.
local M = {}

---@class FoldField
---@field name string
---@field empty string Its value for no elements.
---@field single string Its value for the one element `x`.
---@field index? boolean It holds integers as wide as the accumulator, not values.

---@class Fold
---@field fields FoldField[]
---@field merge string Statements that merge `b` into `a`.
---@field result? string A reduction's value.
---@field prepare? string A normalisation's statements, once for each line,
---@field apply? string and its value for `x`.
---@field subgroup? string Statements that merge lane 0 of `a` over a subgroup.
---@field drifts? boolean Rounding errors grow with the length of a run.

---@class FoldOptions
---@field float boolean
---@field lowest string
---@field highest string
---@field exp string The name of the exponential function.
---@field divide string A format for a quotient.

---@type table<string, fun(options: FoldOptions): Fold>
local folds = {}

function folds.sum(options)
  return {
    fields = { { name = "sum", empty = "0", single = "x" } },
    merge = "a.sum += b.sum;",
    result = "a.sum",
    subgroup = "a.sum = sub_group_reduce_add(a.sum.s0);",
    drifts = options.float,
  }
end

function folds.mean(options)
  local fold = folds.sum(options)
  fold.result = options.float and "a.sum / (float)args.n" or "a.sum / max(args.n, 1)"
  return fold
end

function folds.product()
  return {
    fields = { { name = "product", empty = "1", single = "x" } },
    merge = "a.product *= b.product;",
    result = "a.product",
  }
end

-- NaN beats any number, as in NumPy.
for name, rule in pairs({ max = { ">", "lowest" }, min = { "<", "highest" } }) do
  local order, bound = rule[1], rule[2]

  folds[name] = function(options)
    local nan = options.float and " || isnan(b.best)" or ""
    return {
      fields = { { name = "best", empty = options[bound], single = "x" } },
      merge = ("a.best = b.best %s a.best%s ? b.best : a.best;"):format(order, nan),
      result = "a.best",
    }
  end

  -- A tie goes to the lower position. Kernels negate the positions to find the last one.
  -- No vector condition is negated, which Oclgrind 21 gets wrong.
  folds["arg" .. name] = function(options)
    local nan = options.float and " || (isnan(b.best) && (a.best == a.best || earlier))" or ""
    return {
      fields = {
        { name = "best", empty = options[bound], single = "x" },
        { name = "at", empty = "INT_MAX", single = "at", index = true },
      },
      merge = ([[
const fold_index earlier = b.at < a.at;
  const fold_index take = b.best %s a.best || (b.best == a.best && earlier)%s;
  a.best = take ? b.best : a.best;
  a.at = take ? b.at : a.at;]]):format(order, nan),
      result = "abs(a.at)",
    }
  end
end

-- The sum is of exp(x - top). An empty top is finite, so that -inf elements make no inf - inf, and
-- `top - top` turns a line with +inf into NaN, as the plain formula does.
function folds.softmax(options)
  return {
    fields = {
      { name = "top", empty = "-FLT_MAX", single = "x" },
      { name = "sum", empty = "0", single = "1" },
    },
    merge = ([[
const fold_vector ratio = %s(-fabs(a.top - b.top));
  a.sum = a.top < b.top ? a.sum * ratio + b.sum : b.sum * ratio + a.sum;
  a.top = a.top < b.top ? b.top : a.top;]]):format(options.exp),
    subgroup = [[
const float top = sub_group_reduce_max(a.top.s0);
  a.sum = sub_group_reduce_add(a.sum.s0 * exp(a.top.s0 - top));
  a.top = top;]],
    prepare = "const fold_vector factor = 1.0f / (a.sum + (a.top - a.top));",
    apply = options.exp .. "(x - a.top) * factor",
    drifts = true,
  }
end

function folds.log_softmax(options)
  local fold = folds.softmax(options)
  fold.prepare = "const fold_vector shift = log(a.sum + (a.top - a.top));"
  fold.apply = "x - a.top - shift"
  return fold
end

-- Chan's update of the mean and the squared deviations, which stays exact far from zero.
function folds.standardize(options)
  return {
    fields = {
      { name = "count", empty = "0", single = "1" },
      { name = "mean", empty = "0", single = "x" },
      { name = "squares", empty = "0", single = "0" },
    },
    merge = ([[
const fold_vector gap = b.mean - a.mean, move = gap * %s;
  a.squares += b.squares + gap * a.count * move;
  a.mean += move;
  a.count += b.count;]]):format(options.divide:format("b.count", "max(a.count + b.count, 1.0f)")),
    subgroup = [[
const float count = sub_group_reduce_add(a.count.s0), pivot = sub_group_broadcast(a.mean.s0, 0);
  const float mean = pivot + sub_group_reduce_add((a.mean.s0 - pivot) * a.count.s0) /
      max(count, 1.0f);
  const float gap = a.mean.s0 - mean;
  a.squares = sub_group_reduce_add(a.squares.s0 + gap * a.count.s0 * gap);
  a.mean = mean;
  a.count = count;]],
    prepare = "const fold_vector factor = rsqrt(a.squares / (float)args.n + args.epsilon);",
    apply = "(x - a.mean) * factor",
    drifts = true,
  }
end

function folds.rms(options)
  local fold = folds.sum(options)
  fold.fields[1].single = "x * x"
  fold.result = nil
  fold.prepare = "const fold_vector factor = rsqrt(a.sum / (float)args.n + args.epsilon);"
  fold.apply = "x * factor"
  return fold
end

local EXPONENTIALS = { library = "exp", native = "native_exp", vector = "fold_exp" }
local BOUNDS = { int = { "INT_MIN", "INT_MAX" }, long = { "LONG_MIN", "LONG_MAX" } }

---@param name string The fold.
---@param element string The type of the elements.
---@param arithmetic "library"|"native"|"vector" Whose exponential and division to use.
---@return Fold fold
---@return string accumulator The scalar type of its values.
function M.get(name, element, arithmetic)
  local float = element == "float" or element == "half"
  local wide = element == "long" or name == "mean"
  local accumulator = float and "float" or wide and "long" or "int"
  local bounds = BOUNDS[accumulator] or { "-INFINITY", "INFINITY" }
  if element == "char" or element == "uchar" then
    bounds = element == "char" and { "CHAR_MIN", "CHAR_MAX" } or { "0", "UCHAR_MAX" }
  end
  local fold = folds[name]({
    float = float,
    lowest = bounds[1],
    highest = bounds[2],
    exp = EXPONENTIALS[arithmetic],
    divide = arithmetic == "native" and "native_divide(%s, %s)" or "(%s / %s)",
  })
  return fold, accumulator
end

return M

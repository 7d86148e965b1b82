local Array = require("onnx.array")
local Value = require("onnx.value")
local attention = require("onnx.attention")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local operator = require("onnx.operator")
local product = require("onnx.product")

local define = operator.define
local ops = {}

ops.MatMul = define("a:real b:same", {}, function(_, a, b) return product.matmul(a, b) end)

local GEMM = { alpha = 1.0, beta = 1.0, transA = 0, transB = 0, broadcast = 0 }
ops.Gemm = define("a:real b:same c:same?", GEMM, function(node, a, b, c)
  check(b.rank == 2 and (a.rank == 2 or node.opset >= 29), "both inputs must be matrices")
  local oriented = product.oriented
  local function times(x, factor) return factor == 1 and x or compute.mul(x, factor) end
  local alpha = node.alpha
  if b.array and alpha ~= 1 then -- So that the product is never larger than the result.
    b, alpha = Value.constant(b.array:scaled(Array.of("float", {}, { alpha }))), 1
  end
  local result = times(product.matmul(oriented(a, node.transA), oriented(b, node.transB)), alpha)
  if not c or node.beta == 0 then return result end
  check(
    list.equal(list.broadcast(c.shape, result.shape), result.shape),
    "c does not fit the product"
  )
  return product.add_bias(result, times(c, node.beta))
end)

---An operand of Einsum, with a letter for each axis. The axes of `...` are digits, from the last.
---@alias onnx.Term {value: onnx.Value, letters: string[]}

local function letters_of(text, rank)
  local hidden = text:find("...", 1, true) and rank - (#text - 3) or 0
  check(
    text:gsub("%.%.%.", "", 1):match("^%a*$") and hidden >= 0,
    "cannot read the term '%s'",
    text
  )
  text = text:gsub("%.%.%.", ("9876543210"):sub(11 - hidden), 1)
  local letters = list.make(#text, function(i) return text:sub(i, i) end)
  local last = list.positions(letters)
  check(
    list.all(letters, function(letter, i) return last[letter] == i end),
    "diagonals are not supported"
  )
  return letters
end

local function among(letters, others, wanted)
  local positions = list.positions(others)
  return list.filter(letters, function(letter) return (positions[letter] ~= nil) == wanted end)
end

local function sizes_of(term, letters)
  return list.pick(term.value.shape, list.pick(list.positions(term.letters), letters))
end

local function arranged(term, letters)
  if list.equal(term.letters, letters) then return term.value end
  return term.value:transpose(list.pick(list.positions(term.letters), letters))
end

---@return onnx.Term # Summed over the letters that are not needed.
local function summed(term, needed)
  local letters = among(term.letters, needed, true)
  local axes = list.pick(list.positions(term.letters), among(term.letters, needed, false))
  return {
    value = compute.reduce("sum", term.value, axes):reshape(sizes_of(term, letters)),
    letters = letters,
  }
end

---@return onnx.Term
local function contracted(a, b, needed)
  a, b = summed(a, list.join(needed, b.letters)), summed(b, list.join(needed, a.letters))
  local shared = among(a.letters, b.letters, true)
  local batch, inner = among(shared, needed, true), among(shared, needed, false)
  local rows, columns = among(a.letters, shared, false), among(b.letters, shared, false)
  local function matrices(term, first, second)
    local sizes = { list.count(sizes_of(term, first)), list.count(sizes_of(term, second)) }
    return arranged(term, list.join(batch, first, second)):reshape(
      list.join(sizes_of(term, batch), sizes)
    )
  end
  check(list.equal(sizes_of(a, inner), sizes_of(b, inner)), "the summed axes differ in size")
  local left, right = matrices(a, rows, inner), matrices(b, inner, columns)
  local value = product.matmul(left, right)
  value.origin = { op_type = "MatMul", inputs = { left, right } } --[[@as table]]
  value = attention.fused(value) or value
  local shape =
    list.join(list.part(value.shape, 1, #batch), sizes_of(a, rows), sizes_of(b, columns))
  return { value = value:reshape(shape), letters = list.join(batch, rows, columns) }
end

ops.Einsum = define("first:real rest:same*", { equation = operator.STRING }, function(node)
  local equation = operator.required(node, "equation"):gsub(" ", "")
  local left, right = equation:match("^(.-)%->(.*)$")
  local terms, times = {}, {}
  for text in ((left or equation) .. ","):gmatch("(.-),") do
    local value = check(node.inputs[#terms + 1], "the equation has too many terms")
    table.insert(terms, { value = value, letters = letters_of(text, value.rank) })
    check(#terms[#terms].letters == value.rank, "the term '%s' does not fit its input", text)
    for _, letter in ipairs(terms[#terms].letters) do
      times[letter] = (times[letter] or 0) + 1
    end
  end
  check(#terms == #node.inputs, "the equation has too few terms")
  local all = list.sorted_keys(times)
  local hidden = #list.filter(all, function(letter) return letter:match("%d") end)
  local once = list.filter(
    all,
    function(letter) return times[letter] == 1 and letter:match("%a") end
  )
  right = right or ("..." .. table.concat(once))
  local output = letters_of(right, #right - 3 + hidden)
  check(#among(output, all, false) == 0, "the output has a letter that no input has")

  local result = terms[1]
  for i = 2, #terms do
    local later = list.map(list.part(terms, i + 1), function(term) return term.letters end)
    result = contracted(result, terms[i], list.join(output, table.unpack(later)))
  end
  return arranged(summed(result, output), output)
end)

return ops

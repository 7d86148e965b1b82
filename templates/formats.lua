-- GGML's formats for a row of weights. A weight is (number - zero) * scale + offset.
--
-- The code here is C, in which `b` points to a block's bytes and `i` counts its weights.
-- `scale` and `offset` see the block's halves as h1 and h2, and its `small` numbers as s1 and s2.

---@class kiln.Format
---@field name string
---@field id integer Its number in a GGUF file.
---@field elements integer Weights in a block.
---@field bytes integer Of a block.
---@field bits integer Of a number: 4, 5, 6 or 8; or 16 or 32 for the leading bits of a float.
---@field number? string Without it, each weight is a half.
---@field zero? integer
---@field halves? integer[] Where they start in a block.
---@field small? {every: integer, [integer]: string} Bytes that hold for `every` weights.
---@field scale? string
---@field offset? string

---The low four bits, where the first `run` of each 2 * `run` weights take the low halves of bytes.
---@param start integer
---@param run integer
---@return string
local function nibble(start, run)
  return ("(b[%d + i / %d * %d + i %% %d] >> i / %d %% 2 * 4 & 15)"):format(
    start,
    2 * run,
    run,
    run,
    run
  )
end

---@param start integer Of the fifth bits, which the low ones follow.
---@return string
local function five_bits(start)
  return nibble(start + 4, 16) .. (" | (b[%d + i / 8] >> i %% 8 & 1) << 4"):format(start)
end

-- Eight scales and eight minima of six bits. The last four of each lend their top bits to others.
local SIXES = {
  every = 32,
  "i < 128 ? b[4 + i / 32] & 63 : (b[8 + i / 32] & 15) | (b[i / 32] >> 6) << 4",
  "i < 128 ? b[8 + i / 32] & 63 : b[8 + i / 32] >> 4 | (b[4 + i / 32] >> 6) << 4",
}

---@type table<string, kiln.Format>
local formats = {}

---@param name string
---@param id integer
---@param elements integer
---@param bytes integer
---@param format table
local function define(name, id, elements, bytes, format)
  format.name, format.id, format.elements, format.bytes = name, id, elements, bytes
  formats[name] = format
end

define("f32", 0, 1, 4, { bits = 32, number = "b[0] | b[1] << 8 | b[2] << 16 | (uint)b[3] << 24" })
define("f16", 1, 1, 2, { bits = 16, halves = { 0 } })
define("bf16", 30, 1, 2, { bits = 16, number = "b[0] | b[1] << 8" })
define("q8_0", 8, 32, 34, {
  bits = 8, number = "b[2 + i] ^ 128", zero = 128, halves = { 0 }, scale = "h1",
})
define("q4_0", 2, 32, 18, {
  bits = 4, number = nibble(2, 16), zero = 8, halves = { 0 }, scale = "h1",
})
define("q4_1", 3, 32, 20, {
  bits = 4, number = nibble(4, 16), halves = { 0, 2 }, scale = "h1", offset = "h2",
})
define("q5_0", 6, 32, 22, {
  bits = 5, number = five_bits(2), zero = 16, halves = { 0 }, scale = "h1",
})
define("q5_1", 7, 32, 24, {
  bits = 5, number = five_bits(4), halves = { 0, 2 }, scale = "h1", offset = "h2",
})
define("q4_k", 12, 256, 144, {
  bits = 4, number = nibble(16, 32),
  halves = { 0, 2 }, small = SIXES, scale = "h1 * s1", offset = "-h2 * s2",
})
define("q5_k", 13, 256, 176, {
  bits = 5, number = nibble(48, 32) .. " | (b[16 + i % 32] >> i / 32 & 1) << 4",
  halves = { 0, 2 }, small = SIXES, scale = "h1 * s1", offset = "-h2 * s2",
})
define("q6_k", 14, 256, 210, {
  bits = 6, zero = 32,
  number = nibble(0, 64) .. " | (b[128 + i / 128 * 32 + i % 32] >> i / 32 % 4 * 2 & 3) << 4",
  halves = { 208 }, small = { every = 16, "b[192 + i / 16] ^ 128" }, scale = "h1 * (s1 - 128.0f)",
})

return formats

-- How a tensor's slices are found in each storage. kiln_types.h gives the same layouts to the host.

local M = {}

---Code for a position, with the names of `axes: bdhwc`.
---@alias kiln.Position {x: string, y: string, z: string, s: string, b: string}

---Each function gives statements. Those that read end by returning a vector of four `T`.
---@class kiln.Storage
---@field widest integer Bits in the widest element that it can hold.
---@field slot fun(self: kiln.Object): string
---@field declare fun(self: kiln.Object): string
---@field read fun(self: kiln.Object, at: kiln.Position, T: kiln.Type): string
---@field read_broadcast fun(self: kiln.Object, at: kiln.Position, T: kiln.Type): string
---@field read_or_zero? fun(self: kiln.Object, at: kiln.Position, T: kiln.Type): string? If free.
---@field write fun(self: kiln.Object, at: kiln.Position, T: kiln.Type): string Stores `value`.
---@field element? fun(self: kiln.Object, at: kiln.Position): string A pointer; `s` is a channel.

---@type table<string, kiln.Storage>
M.all = { dense = require("objects.storages.dense") }
for name, storage in pairs(require("objects.storages.sliced")) do
  M.all[name] = storage
end

---@param self kiln.Object
---@return kiln.Storage
function M.of(self) return M.all[self.storage] end

---@param self kiln.Object
---@return string
function M.slot(self) return M.of(self).slot(self) end

---@param self kiln.Object
---@return string
function M.declare(self) return M.of(self).declare(self) end

return M

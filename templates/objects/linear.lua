-- `linear`: an array that is read four elements at a time. It lies in memory as a tensor of rank 1.

local common = require("objects.common")
local objects = require("objects")
local storages = require("objects.storages")

local at = { x = "0", y = "0", z = "0", s = "s", b = "0" }

objects.define("linear", {
  host = "buffer",
  storage = "dense",
  keys = { "storage" },
  slot = storages.slot,
  declare = storages.declare,
  selectors = {
    Length = common.size("slices"),
    Read = {
      params = { "int s" },
      reads = true,
      returns = common.vector4,
      body = function(self, T) return storages.of(self).read(self, at, T) end,
    },
    Write = {
      params = function(_, T) return { T:vector(4) .. " value", "int s" } end,
      writes = true,
      body = function(self, T) return storages.of(self).write(self, at, T) end,
    },
  },
})
common.add_to("linear", true)

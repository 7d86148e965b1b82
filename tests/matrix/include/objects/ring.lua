-- A user's object type, and a user's selector on a built-in type.
local objects = require("objects")

objects.define("ring", { extends = "buffer" })

objects.selector("ring", "At", {
  params = { "int i" },
  reads = true,
  returns = function(self) return self.compute end,
  body = function(self)
    return ("return args.%s.Read(i %% args.%s.Length());"):format(self.name, self.name)
  end,
})

objects.selector("tensor", "Area", {
  params = {},
  inline = function(self)
    return ("args.%s.Width() * args.%s.Height()"):format(self.name, self.name)
  end,
})

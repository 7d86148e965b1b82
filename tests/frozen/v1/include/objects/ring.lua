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

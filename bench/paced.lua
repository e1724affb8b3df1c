-- The visits of visit.lua, with a random pause before each. The file `pause` has its mean, in ms.

dofile(debug.getinfo(1, "S").source:match("@(.*)paced.lua") .. "visit.lua")

local init_visits, mean = init

function init(arguments)
  init_visits(arguments)
  mean = io.open(arguments[1] .. "/pause"):read("*n")
end

function delay()
  return math.floor(2 * mean * math.random() + 0.5)
end

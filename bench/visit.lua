-- Visits: the codes come in a prepared Zipf order, and the headers are drawn at random.

local function lines(path)
  local list = {}
  for line in io.lines(path) do list[#list + 1] = line end
  return list
end

local codes, agents, referrers, addresses
local position = 0

function init(arguments)
  codes = lines(arguments[1] .. "/codes")
  agents = lines(arguments[1] .. "/agents")
  referrers = lines(arguments[1] .. "/referrers")
  addresses = lines(arguments[1] .. "/addresses")
  math.randomseed(1)
end

function request()
  position = position % #codes + 1
  return "GET /" .. codes[position] .. " HTTP/1.1\r\nHost: localhost"
    .. "\r\nUser-Agent: " .. agents[math.random(#agents)]
    .. "\r\nReferer: " .. referrers[math.random(#referrers)]
    .. "\r\nAccept-Language: en-GB,en;q=0.9"
    .. "\r\nX-Forwarded-For: " .. addresses[math.random(#addresses)] .. "\r\n\r\n"
end

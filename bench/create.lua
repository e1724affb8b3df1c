-- Creates: each request shortens a URL that the site has not seen.

local headers
local number = 0

function init(arguments)
  headers = { ["Authorization"] = "Bearer " .. arguments[1], ["Content-Type"] = "application/json" }
end

function request()
  number = number + 1
  local body = '{"url": "https://example.org/new/' .. number .. '?utm_source=bench"}'
  return wrk.format("POST", "/api/v1/links", headers, body)
end

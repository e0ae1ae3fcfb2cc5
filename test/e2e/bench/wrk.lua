-- Sends the requests of a file in turn, and prints a summary as JSON.
-- In the file, each whole HTTP request follows a line that gives its length.
--
-- There is no response function: with one, wrk copies every reply into Lua, and
-- so charges a server for the size of its answers.

local requests, position = {}, 0

function init(args)
  local file = assert(io.open(args[1], "rb"))
  for length in file:lines() do
    requests[#requests + 1] = file:read(tonumber(length))
  end
  file:close()
end

function request()
  position = position % #requests + 1
  return requests[position]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"requests":%d,"micros":%d,"p99":%d,"failures":%d}\n',
    summary.requests, summary.duration, latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end

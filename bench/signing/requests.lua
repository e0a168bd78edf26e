-- Posts the lines of a file in turn, and counts the signatures in each answer.
-- Arguments: the file, a header's name and value, and how many signatures each answer must hold.
local threads, requests, sent, expected = {}, {}, 0, 0
wrong = 0

function setup(thread) table.insert(threads, thread) end

function init(args)
  expected = tonumber(args[4])
  for body in io.lines(args[1]) do
    table.insert(requests, wrk.format("POST", nil, { [args[2]] = args[3], ["Content-Type"] = "application/json" }, body))
  end
end

function request()
  sent = sent % #requests + 1
  return requests[sent]
end

function response(status, _, body)
  local count, at = 0, 0
  while true do
    at = body:find('"signature":"', at + 1, true)
    if not at then break end
    count = count + 1
  end
  if status ~= 200 or count ~= expected then wrong = wrong + 1 end
end

function done(summary)
  local errors = summary.errors
  local failed = threads[1]:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  print(string.format('{"requests":%d,"microseconds":%d,"failed":%d}', summary.requests, summary.duration, failed))
end

-- Drops the queue entries that the ledger has recorded, if the ledger's history is this one.
-- ARGV    the ledger's cursor: seq, hash
-- Result  nil if the offer is not ready, else a reading.
local state, seq = load(), tonumber(ARGV[1])
if not state then return nil end

local entry = redis.call("XRANGE", QUEUE, seq, seq)[1]
if entry and entry[2][2] == ARGV[2] then
    redis.call("XTRIM", QUEUE, "MINID", seq + 1)
    local oldest = redis.call("XRANGE", QUEUE, "-", "+", "COUNT", 1)[1]
    state.recorded = tonumber(entry[2][4])
    state.waiting_since = oldest and tonumber(oldest[2][6])
    save(state)
end
return reading(state)

-- Lets a restarted or promoted server sell again without a rebuild, if it has lost nothing that
-- the ledger has recorded.
-- ARGV    the ledger's cursor: epoch, seq, hash
-- Result  1 once the offer is in the next epoch, or nil if this server cannot be vouched for.
local state, seq = whole(), tonumber(ARGV[2])
if not state or is_here(state) or state.epoch ~= tonumber(ARGV[1]) then return nil end

local following = redis.call("XRANGE", QUEUE, seq + 1, seq + 1)[1]
local hash = state.seq == seq and state.hash or following and following[2][8]
if hash ~= ARGV[3] then return nil end

state.epoch, state.server, state.hush_until = state.epoch + 1, server(), now + LEASE
save(state)
return 1

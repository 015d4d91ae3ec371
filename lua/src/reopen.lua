-- Ends a rebuild. The rebuilder's name is the first hash of the new epoch's chain.
-- ARGV    the rebuilder, and JSON: epoch, terms, left, orders, and server (true if it can lose writes)
-- Result  1, or nil if the offer is no longer this rebuilder's.
if not is_rebuilder(ARGV[1]) then return nil end

local state = cjson.decode(ARGV[2])
state.seq, state.hash, state.recorded = 0, ARGV[1], state.orders
state.returns, state.returning, state.server = {}, {}, state.server and server() or nil
for slot in ipairs(state.left) do state.returning[slot] = 0 end
-- Before the first epoch no edge can have refused anyone.
state.hush_until = state.epoch > 1 and now + LEASE or 0

redis.call("UNLINK", QUEUE)
save(state)
return 1

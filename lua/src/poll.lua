-- Reads an offer, and calls the workers if it needs one.
-- ARGV    the workers' channel, the offer, the least revision of its terms, and optionally the
--         first and last index of the pages of winners to read
-- Result  nil if the offer is not ready, else a reading, the pages, and how many pages exist.
local state = load()
local ready = state and state.terms.revision >= tonumber(ARGV[3])
if not ready or now - (state.waiting_since or now) > LEASE then
    redis.call("PUBLISH", ARGV[1], ARGV[2])
end
if not ready then return nil end

local pages = ARGV[4] and redis.call("LRANGE", WINNERS, ARGV[4], ARGV[5]) or {}
return { reading(state), pages, redis.call("LLEN", WINNERS) }

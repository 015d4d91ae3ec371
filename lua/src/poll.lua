-- Reads an offer, or calls the workers if it is not ready.
-- ARGV    the workers' channel, the offer, the least revision of its terms, and optionally the
--         first and last index of the pages of winners to read
-- Result  nil if the offer is not ready, else a reading, the pages, and how many pages exist.
local state = load_or_call(ARGV[3])
if not state then return nil end

local pages = ARGV[4] and redis.call("LRANGE", WINNERS, ARGV[4], ARGV[5]) or {}
return { reading(state), pages, redis.call("LLEN", WINNERS) }

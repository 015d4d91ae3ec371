-- Removes the keys of an offer that the ledger has retired.
-- ARGV    the revision that retired it
-- Result  1, or nil if Redis has later terms: the offer has been opened again.
local terms = stored().terms
if terms and terms.revision > tonumber(ARGV[1]) then return nil end

redis.call("UNLINK", STATE, BUYERS, QUEUE, WINNERS)
return 1

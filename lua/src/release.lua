-- Frees the buyers' allowances, and returns the stock, of orders that the ledger has ended.
-- ARGV    the workers' channel, the offer, buyers..., claims... (marked as ended or lapsed, with
--         the units to put back on sale as their quantity)
-- Result  nil if the offer is not ready, else 1.
-- The queue entry names every claim, even one released before: recording it clears the outbox.
local state = load_or_call(0)
if not state then return nil end

local count, known = batch(3)
local fields = {}
for index = 1, count do
    local buyer, claim = ARGV[2 + index], ARGV[2 + count + index]
    local claims = known[buyer] or ""
    local at = locate(claims, claim)
    if at and claims:byte(at + 1) == LIVE then
        local slot, units = struct.unpack(">BI4", claim, SLOT)
        give_back(state, slot + 1, units)
        local ended = claim:sub(1, TIME - 1) .. struct.pack(">I6", now + LEASE)
        known[buyer] = claims:sub(1, at) .. ended .. claims:sub(at + CLAIM + 1)
        table.insert(fields, buyer)
        table.insert(fields, known[buyer])
    end
end

enqueue(state, "releases", table.concat(ARGV, "", 3 + count), "")
if fields[1] then redis.call("HSET", BUYERS, unpack(fields)) end
save(state)
call_workers()
return 1

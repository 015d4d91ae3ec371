-- Puts a page of the ledger's orders back into a fenced offer, and shows that the rebuilder lives.
-- ARGV    the rebuilder, buyers..., claims... (perhaps none)
-- Result  1, or nil if the offer is no longer this rebuilder's.
if not is_rebuilder(ARGV[1]) then return nil end

if ARGV[2] then
    local count, known = batch(2)
    local fields = {}
    for index = 1, count do
        local buyer, claim = ARGV[1 + index], ARGV[1 + count + index]
        local claims = known[buyer] or ""
        if not locate(claims, claim) then known[buyer] = claims .. claim end
        fields[2 * index - 1], fields[2 * index] = buyer, known[buyer]
    end
    redis.call("HSET", BUYERS, unpack(fields))
    redis.call("RPUSH", WINNERS, ARGV[1] .. table.concat(ARGV, "", 2 + count))
end
hold_fence(ARGV[1])
return 1

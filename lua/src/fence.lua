-- Stops selling and gives the offer to one rebuilder. The queue stays, for it to salvage.
-- ARGV    the rebuilder, and the epoch that it found broken (0 if the offer was not ready)
-- Result  1, or nil if the offer has been mended since or another rebuilder is at work.
local ABANDONED = 2000

local state = load()
if state and state.epoch ~= tonumber(ARGV[2]) then return nil end
local touched = stored().touched
if touched and math.abs(now - touched) < ABANDONED then return nil end

save({ rebuilder = ARGV[1], touched = now })
redis.call("UNLINK", BUYERS, WINNERS)
return 1

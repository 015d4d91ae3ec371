-- Stops selling and gives the offer to one rebuilder. The queue stays, for it to salvage.
-- ARGV    the rebuilder, and the epoch that it found broken (0 if the offer was not ready)
-- Result  1, or nil if the offer has been mended since or another rebuilder is at work.
local ABANDONED = 2000

local state = load()
if state and state.epoch ~= tonumber(ARGV[2]) then return nil end
local fence = stored()
if fence.touched and is_here(fence) and math.abs(now - fence.touched) < ABANDONED then return nil end

hold_fence(ARGV[1])
redis.call("UNLINK", BUYERS, WINNERS)
return 1

-- Sends a request whose goods depend on its outcome, again and again until that outcome is certain.

local import = ...
local clock = import("client/clock")
local link = import("game/link")
local news = import("game/news")

---@class Request
---@field event Event
---@field is_repeat boolean? It may have been sent before the player joined.
---@field result Result?
---@field is_asking boolean?
---@field ask_at number?

local requests = {}

local RETRY_S, RETRY_REJECTED_S = 1, 30
-- Tollgate answers so without looking whether it has stored the event before.
local BLIND = { forbidden = true, unknown_world = true }

--- Call this in each step until the request has its `result`.
---@param request Request
function requests.pursue(request)
	if request.is_asking or news.problem() or clock.seconds() < (request.ask_at or 0) then
		return
	end
	request.is_asking = true
	link.client:publish(request.event, function(result)
		local is_blind = result and result.status == "rejected" and BLIND[result.reason] and request.is_repeat
		request.result = not is_blind and result or nil
		request.is_asking, request.is_repeat = false, true
		request.ask_at = clock.seconds() + (is_blind and RETRY_REJECTED_S or RETRY_S)
	end, math.huge)
end

return requests

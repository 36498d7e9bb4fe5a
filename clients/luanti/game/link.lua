-- The server's one client, from its start to its shutdown, and who is online.

local import = ...
local Client = import("client/client")
local Event = import("client/event")
local failures = import("game/failures")
local log = import("client/log")
local settings = import("game/settings")
local text = import("game/text")

---@class Link
---@field client Client
---@field not_taken Problem? Why the last event was turned away, if it was.
---@field dropped integer How many were turned away since the start.
local link = { dropped = 0 }

-- The engine has no sleep, so this much of a shutdown may be spent spinning.
local CLOSE_S = 2
-- A second server that is started on this world by mistake runs a step or two before it finds its port taken. It must
-- leave the first one's spool alone, so the client waits this long for its first step.
local START_S = 0.5

local online = {}

---@param event Event
---@return boolean is_taken, Problem? why_not
function link.send(event)
	local is_taken, problem = link.client:send(event)
	if problem then
		link.dropped = link.dropped + 1
		if not link.not_taken then
			log.error("%s; work is not paid until that ends", problem.message)
		end
	end
	link.not_taken = problem
	return is_taken, problem
end

local function leave(name)
	if online[name] then
		online[name] = nil
		link.send(Event.new("player.left", name))
	end
end

local function close()
	if not link.client.has_stepped then
		return
	end
	-- At shutdown the engine calls on_leaveplayer too late, if at all.
	for name in pairs(online) do
		leave(name)
	end
	local is_closed = false
	link.client:close(function()
		is_closed = true
	end, link.client:backlog().problem and 0 or CLOSE_S)
	repeat
		link.client:step()
	until is_closed
end

function link.open(http)
	if not core.request_http_api then
		error("Tollgate: this build of Luanti has no cURL, so it cannot reach the gateway.", 0)
	elseif not http then
		local advice = "Tollgate: the mod may not use HTTP. Add it to minetest.conf: secure.http_mods = tollgate"
		local listed = core.settings:get("secure.http_mods") or ""
		if listed:find("tollgate") then
			advice = "Tollgate: secure.http_mods is `%s`, where the engine does not find the mod. "
				.. "It takes names with commas between, and no quotes, comment or no-break space."
		end
		error(advice:format(listed), 0)
	elseif not settings.token then
		local advice = "Tollgate: minetest.conf has no secure.tollgate.token. "
			.. "Make one with: tollgate keys create luanti --role game --world %s"
		error(advice:format(settings.world), 0)
	end
	local is_open, client = pcall(Client.new, {
		http = http,
		url = settings.url,
		token = settings.token,
		world = settings.world,
		server = settings.server,
		buffer_bytes = settings.buffer_bytes,
		timeout_s = settings.timeout_s,
		on_failure = failures.take,
	})
	link.client = is_open and client or error(("Tollgate: %s."):format(client), 0)

	local uptime_s = 0
	core.register_globalstep(function(dtime)
		uptime_s = uptime_s + math.min(dtime, START_S / 5)
		if uptime_s < START_S then
			return
		elseif not client.has_stepped then
			log.action("started in the world %s, with %s waiting", settings.world, text.count(client:backlog().events, "event"))
		end
		client:step()
	end)
	core.register_on_joinplayer(function(player)
		local name = player:get_player_name()
		online[name] = true
		link.send(Event.new("player.joined", name, { name = name }))
	end)
	core.register_on_leaveplayer(function(player)
		leave(player:get_player_name())
	end)
	core.register_on_shutdown(close)
end

return link

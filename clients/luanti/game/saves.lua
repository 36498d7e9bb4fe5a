-- Tells when the engine has saved the map and the players, which a mod can neither ask for nor hear of.
--
-- Each save writes the map, then the players, and last env_meta.txt, which has the game's time in whole seconds. So
-- once that file has a later second than some moment had, all that was done by that moment is on disk.

local import = ...
local clock = import("client/clock")

local saves = {}

local PATH = core.get_worldpath() .. "/env_meta.txt"
local GAP_S = 0.1

-- Oldest first: `game_time` and `callback`.
local waiting = {}
local look_at = 0

local function saved_game_time()
	local file = io.open(PATH, "rb")
	if not file then
		return 0
	end
	local text = file:read("*a") or ""
	file:close()
	return tonumber(("\n" .. text):match("\ngame_time = (%d+)%s")) or 0
end

--- Calls back once all that has been done so far is on disk, unless the server stops first.
---@param callback fun()
function saves.after_next(callback)
	table.insert(waiting, { game_time = core.get_gametime(), callback = callback })
end

core.register_globalstep(function()
	if not waiting[1] or clock.seconds() < look_at then
		return
	end
	look_at = clock.seconds() + GAP_S
	local saved = saved_game_time()
	while waiting[1] and waiting[1].game_time < saved do
		table.remove(waiting, 1).callback()
	end
end)

return saves

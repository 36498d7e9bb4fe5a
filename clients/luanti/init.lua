-- The engine gives this only to a mod's top level. It goes to the client and nowhere else.
local http = core.request_http_api and core.request_http_api()

local root, modules = core.get_modpath(core.get_current_modname()), {}

--- Runs one of the mod's files once. Each gets this function as its argument, so that nothing is global.
local function import(name)
	modules[name] = modules[name] or assert(loadfile(root .. "/" .. name .. ".lua"))(import) or true
	return modules[name]
end

import("game/link").open(http)
import("game/work")
import("game/crafts")
import("game/claims")
import("game/notices")
if import("game/settings").has_hud then
	import("game/hud")
end
import("commands/admin")
import("commands/jobs")
import("commands/market")
import("commands/money")
import("commands/quests")
import("commands/receipt")
import("commands/sell")
import("commands/shop")
import("commands/trade")

tollgate = import("game/api")

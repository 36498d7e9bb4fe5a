-- The test's hands and eyes inside the game server. It takes an order from a file, and leaves its answer in another.

local NAME = "player"
local FEET, TARGET = vector.new(0, -0.5, 0), vector.new(0, 1, 2)
local world = core.get_worldpath()

local function player()
	return assert(core.get_player_by_name(NAME), "the player is not online")
end

-- `said` is since the last command, and `chat` since the start.
local said, chat, form, heard = {}, {}, "", {}
-- What to do in the very step in which the player is told some words.
local cues = {}

-- Holds the server in the middle of a step, so that it saves nothing more before the test kills it.
local halts_on_send
local function await_kill()
	core.safe_file_write(world .. "/halted", "")
	local deadline = os.time() + 180
	repeat until os.time() > deadline
	error("the test did not kill the server")
end

core.register_globalstep(function()
	if halts_on_send and tollgate.status().waiting > 0 then
		await_kill()
	end
end)

local chat_send_player, show_formspec = core.chat_send_player, core.show_formspec
function core.chat_send_player(name, message)
	table.insert(said, core.get_translated_string("en", message))
	table.insert(chat, said[#said])
	for words, act in pairs(cues) do
		if said[#said]:find(words, 1, true) then
			cues[words] = nil
			act()
		end
	end
	return chat_send_player(name, message)
end
function core.show_formspec(name, form_name, formspec)
	form = formspec
	return show_formspec(name, form_name, formspec)
end

local is_protected = core.is_protected
function core.is_protected(pos, name)
	return pos.x == 9 or is_protected(pos, name)
end

local quick = { times = { 0.05, 0.05, 0.05 }, uses = 0, maxlevel = 3 }
core.register_tool("probe:pick", {
	inventory_image = "default_tool_mesepick.png",
	tool_capabilities = { groupcaps = { cracky = quick, crumbly = quick, choppy = quick, snappy = quick } },
})

core.register_alias("probe:old_apple", "default:apple")

-- What another mod would do with the API.
tollgate.register_on_event("segment.*", function(event)
	table.insert(heard, event.type)
	error("a listener that throws must harm nothing")
end)
tollgate.register_on_failure(function(failure)
	table.insert(heard, failure.reason)
end)
tollgate.register_goods("title", {
	description = "A title",
	deliver = function(buyer)
		buyer:get_meta():set_int("titles", buyer:get_meta():get_int("titles") + 1)
		return true
	end,
})

-- Careless goods. Their calls are counted in a file, which outlasts a crash.
local function register_careless(id, finish)
	tollgate.register_goods(id, {
		description = "Careless",
		deliver = function()
			local file = assert(io.open(world .. "/delivered", "ab"))
			file:write(id, "\n")
			file:close()
			return finish()
		end,
	})
end
register_careless("silent", function() end)
register_careless("broken", error)

-- These goods never fit in the first run, and are then gone or fit at once.
local is_first_run = not io.open(world .. "/delivered", "rb")
if is_first_run then
	tollgate.register_goods("gone", { description = "Gone", deliver = function() return false end })
end
for _, id in ipairs({ "late", "refunded" }) do
	tollgate.register_goods(id, {
		description = id,
		deliver = function(buyer)
			if not is_first_run then
				buyer:get_meta():set_int(id, buyer:get_meta():get_int(id) + 1)
			end
			return not is_first_run
		end,
	})
end

local orders = {}

function orders.is_online()
	return core.get_player_by_name(NAME) ~= nil
end

-- The engine keeps the object of a player who has left for up to half a second, and refuses their name meanwhile.
local last_to_leave
core.register_on_leaveplayer(function(leaver)
	last_to_leave = leaver
end)

function orders.is_name_free()
	for _, object in pairs(core.object_refs) do
		if object == last_to_leave then
			return false
		end
	end
	return not orders.is_online()
end

--- As /remove_player does.
function orders.remove_player()
	return core.remove_player(NAME) == 0
end

--- A floor, and a wall behind the target. Neither can be dug.
function orders.build()
	core.load_area(vector.new(-16, -16, -16), vector.new(15, 15, 15))
	for x = -1, 10 do
		for z = -1, 3 do
			core.set_node(vector.new(x, z < 2 and -1 or 0, z), { name = "default:cloud" })
		end
	end
	core.set_node(vector.offset(TARGET, 0, 0, 1), { name = "default:cloud" })
end

-- There is nothing to stand on yet.
core.register_on_joinplayer(function(joined)
	joined:set_physics_override({ speed = 0, gravity = 0, jump = 0 })
end)

--- Only where it is off, since turning the player would end their idleness.
function orders.aim()
	-- Low enough to meet a crop.
	local pitch = math.atan((player():get_properties().eye_height + FEET.y - 0.66) / TARGET.z)
	if vector.distance(player():get_pos(), FEET) > 0.01 then
		player():add_velocity(-player():get_velocity())
		player():set_pos(FEET)
	end
	if math.abs(player():get_look_vertical() - pitch) > 0.005 or player():get_look_dir().z < 0.98 then
		player():set_look_horizontal(0)
		player():set_look_vertical(pitch)
	end
end

function orders.is_generated()
	return core.get_node_or_nil(TARGET) ~= nil and core.get_node_or_nil(vector.new(-1, -1, -1)) ~= nil
end

function orders.put(node, pos)
	core.set_node(pos or TARGET, { name = node })
end

function orders.node(pos)
	return core.get_node(pos or TARGET).name
end

function orders.wield(item)
	player():set_wielded_item(item)
end

function orders.fill(item)
	local inventory = player():get_inventory()
	for index = 1, inventory:get_size("main") do
		inventory:set_stack("main", index, item)
	end
end

function orders.give(item)
	player():get_inventory():add_item("main", item)
end

--- In every slot that holds `old`.
function orders.swap(old, new)
	local inventory = player():get_inventory()
	for index, stack in ipairs(inventory:get_list("main")) do
		if stack:get_name() == old then
			inventory:set_stack("main", index, new)
		end
	end
end

function orders.swap_at(words, old, new)
	cues[words] = function()
		orders.swap(old, new)
	end
end

--- With no words, it halts when the next event is in the spool and has not been sent.
function orders.halt_at(words)
	if words then
		cues[words] = await_kill
	end
	halts_on_send = not words
end

function orders.has_hand_ins()
	for key in pairs(player():get_meta():to_table().fields) do
		if key:find("^tollgate:handed_in") then
			return true
		end
	end
	return false
end

function orders.game_time()
	return core.get_gametime()
end

function orders.count(item, list)
	local count = 0
	for _, stack in ipairs(player():get_inventory():get_list(list or "main")) do
		count = count + (stack:get_name() == item and stack:get_count() or 0)
	end
	return count
end

function orders.held(key)
	return player():get_meta():get_int(key)
end

function orders.is_pressing(key)
	return player():get_player_control()[key]
end

function orders.lay_out(grid)
	player():get_inventory():set_list("craftresult", {})
	player():get_inventory():set_list("craft", grid)
end

--- The recipe's result is in the middle of the window.
function orders.show_craft()
	core.show_formspec(NAME, "probe:craft", "formspec_version[4]size[3,3]list[current_player;craftpreview;1,1;1,1]")
end

function orders.close_form()
	core.close_formspec(NAME, "")
end

local function actor(kind)
	if kind == "machine" then
		-- As a pipeworks machine does, it answers for its owner.
		return setmetatable({ is_fake_player = true }, {
			__index = function(_, method)
				return function(_, ...)
					return player()[method](player(), ...)
				end
			end,
		})
	end
	return kind == "player" and player() or nil
end

function orders.dig_as(kind, pos)
	return core.node_dig(pos, core.get_node(pos), actor(kind))
end

function orders.place_as(kind, item, pos)
	core.item_place_node(ItemStack(item), actor(kind), { type = "node", under = pos, above = pos })
end

function orders.set_creative(is_creative)
	local privileges = core.get_player_privs(NAME)
	privileges.creative = is_creative or nil
	core.set_player_privs(NAME, privileges)
end

-- The mod runs each command as a coroutine. The feed may tell of its outcome before it ends, or it may end silently.
local command

--- As the engine does with a line of chat.
function orders.say(message)
	said, form, command = {}, "", nil
	local create = coroutine.create
	rawset(coroutine, "create", function(work)
		command = create(work)
		return command
	end)
	for _, callback in ipairs(core.registered_on_chat_messages) do
		if callback(NAME, message) then
			break
		end
	end
	rawset(coroutine, "create", create)
end

function orders.has_command_ended()
	return not command or coroutine.status(command) == "dead"
end

function orders.submit(fields, form_name)
	said, form = {}, ""
	for _, callback in ipairs(core.registered_on_player_receive_fields) do
		if callback(player(), form_name or "tollgate:shop", fields) then
			break
		end
	end
end

function orders.said()
	return table.concat(said, "\n")
end

function orders.chat()
	return table.concat(chat, "\n")
end

function orders.form()
	return core.get_translated_string("en", form)
end

-- Pay shows only for a moment, so all that the HUD has shown is kept.
local shown, was_shown = {}, {}

core.register_globalstep(function()
	local online = core.get_player_by_name(NAME)
	for id = 0, online and 40 or -1 do
		local element = online:hud_get(id)
		if element and element.type == "text" and not was_shown[element.text] then
			was_shown[element.text] = true
			table.insert(shown, core.get_translated_string("en", element.text))
		end
	end
end)

function orders.forget_hud()
	shown, was_shown = {}, {}
end

function orders.hud()
	return table.concat(shown, "\n")
end

function orders.report(action, name)
	local is_taken, problem = tollgate.report(name or player(), action, TARGET)
	return is_taken or problem.reason
end

function orders.publish(event_type, data)
	tollgate.publish(tollgate.event(event_type, player(), data), function(result, problem)
		table.insert(heard, result and (result.outcome or result.status) or problem.reason)
	end)
end

function orders.read_player()
	tollgate.player(player(), function(state)
		table.insert(heard, state.name)
	end)
end

function orders.heard()
	return table.concat(heard, " ")
end

function orders.has_problem()
	return tollgate.status().problem ~= nil
end

function orders.waiting()
	return tollgate.status().waiting
end

--- Each item, with its groups, what it gives when dug, and all that it can be made from.
function orders.items()
	local items = {}
	for name, definition in pairs(core.registered_items) do
		local ingredients = {}
		for _, recipe in ipairs(name ~= "" and core.get_all_craft_recipes(name) or {}) do
			for _, ingredient in pairs(recipe.items) do
				table.insert(ingredients, core.registered_aliases[ingredient] or ingredient)
			end
		end
		local drops = definition.type == "node" and core.get_node_drops(name, "") or nil
		items[name] = { groups = definition.groups, drops = drops, ingredients = ingredients }
	end
	return items
end

loadfile(core.get_modpath("probe") .. "/load.lua")(orders, player)

core.register_globalstep(function()
	local file = io.open(world .. "/order.json", "rb")
	if file then
		local order = core.parse_json(file:read("*a"))
		file:close()
		os.remove(world .. "/order.json")
		local answer = orders[order[1]](unpack(order, 2))
		core.safe_file_write(world .. "/answer.json", core.write_json({ value = answer, is_done = true }))
	end
end)

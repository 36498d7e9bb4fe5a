local import = ...
local Event = import("client/event")
local Gateway = import("client/gateway")
local arguments = import("commands/arguments")
local book = import("game/book")
local command = import("commands/command")
local deliveries = import("game/deliveries")
local footer = import("commands/footer")
local goods = import("game/goods")
local items = import("game/items")
local news = import("game/news")
local text = import("game/text")

local FORM = "tollgate:shop"
local PAGE = 7
local MOST_COUNT, MOST_DRAWS = 1000, 100

-- By name, for each open form: its `page`, the `numbers` typed, and the `offers`, `balance` and `note`.
local forms = {}

---@class Offer
---@field id string
---@field name string
---@field label string The name, with how long it lasts and how many are left.
---@field contents string? Of a bundle.
---@field price string In words.
---@field most integer The highest count, or a booster's highest level.
---@field effect string

local function contents_of(entry)
	local parts = {}
	for item, count in pairs(entry.items or {}) do
		parts[#parts + 1] = item ~= entry.item and items.counted(item, count) or nil
	end
	table.sort(parts)
	return parts[1] and table.concat(parts, ", ")
end

local function limits_of(entry)
	if entry.effect == "slot" then
		return ""
	elseif entry.may_buy and entry.may_buy < (entry.stock or math.huge) then
		return (", %d more for you"):format(entry.may_buy)
	end
	return entry.stock and (", %d left"):format(entry.stock) or ""
end

---@param entry table Of the gateway's `/shop`.
---@return Offer? Nil for what this server could not deliver.
local function offer_of(entry)
	local id = entry.item
	if not entry.price or goods.why_hidden(id, entry) then
		return nil
	end
	local offer = { id = id, effect = entry.effect, name = text.title(id), most = MOST_COUNT }
	offer.price, offer.contents = book.money(entry.price, entry.currency), contents_of(entry)
	if entry.effect == "hook" then
		offer.name, offer.most = goods.registered[id].description, goods.registered[id].max_count or 1
	elseif entry.effect == "goods" and not offer.contents then
		offer.name = text.item(id)
	elseif entry.effect == "slot" then
		offer.name, offer.most = "One more job", 1
	elseif entry.effect == "booster" then
		offer.name, offer.most = offer.name .. " level 1", book.rules.payout.booster.max_level
	elseif entry.effect == "loot" then
		offer.name, offer.most = book.loot_name(entry.loot), MOST_DRAWS
	elseif entry.gives then
		offer.name = book.money(entry.gives.amount, entry.gives.currency)
	end
	local duration = entry.duration_s and ", for " .. text.duration(entry.duration_s) or ""
	offer.label = offer.name .. duration .. limits_of(entry)
	return offer
end

--- With the player's own prices and limits.
---@return Offer[]
local function offers_for(name)
	local offers = {}
	for _, entry in ipairs(command.read_all(("/shop?player=%s&"):format(Gateway.escape(name)), "entries")) do
		offers[#offers + 1] = offer_of(entry)
	end
	table.sort(offers, function(one, other)
		return one.id < other.id
	end)
	return offers
end

local function find(offers, id)
	for _, offer in ipairs(offers) do
		if offer.id == id then
			return offer
		end
	end
end

---@param offers Offer[]
---@param on_told? fun(words: string) Hears how an order of a hook ends.
local function buy(name, offers, id, number_word, on_told)
	local offer = find(offers, id)
	if not offer then
		return ("The shop does not sell %s. See /shop list."):format(text.plain(id or "that"))
	end
	local field = offer.effect == "booster" and "level" or "count"
	local data = { item = id, [field] = command.whole(number_word, field, offer.most) }
	if offer.effect ~= "hook" then
		for _, event in ipairs(command.request("shop.ordered", name, data).events) do
			if event.type == "item.purchased" then
				local is_counted = offer.effect == "goods" or offer.effect == "loot"
				local what = is_counted and ("%d × %s"):format(data.count, offer.name) or text.title(id)
				return ("You bought %s for %s."):format(what, book.money(event.data.price, event.data.currency))
			end
		end
	elseif deliveries.is_waiting(name, id) then
		return "Your last order of that has yet to be handed over."
	elseif core.get_player_by_name(name) and not deliveries.order(Event.new("shop.ordered", name, data), on_told) then
		return "The shop cannot take orders just now, so nothing was done."
	end
end

--- A name may have several words, and a number may follow it.
local function buy_by_name(name, words)
	local offers, all = offers_for(name), table.concat(words, " ", 2)
	local id = arguments.choice(all, offers)
	local shorter = not id and #words > 2 and arguments.choice(table.concat(words, " ", 2, #words - 1), offers)
	return buy(name, offers, id or shorter or all, shorter and words[#words] or nil)
end

local function list(name)
	local lines = { command.heading("The shop") }
	for _, offer in ipairs(offers_for(name)) do
		local contents = offer.contents and ", with " .. offer.contents or ""
		table.insert(lines, ("%s: %s (%s)%s"):format(offer.label, offer.price, text.plain(offer.id), contents))
	end
	table.insert(lines, "Buy with /shop buy <name or id> [count, or a booster's level].")
	return table.concat(lines, "\n")
end

--- A button's name holds the item itself, so that it buys what was shown even if the book has changed since.
local function key_of(id)
	return (core.encode_base64(id):gsub("=", ""))
end

local function add_row(parts, offer, y, numbers)
	local key, escape = key_of(offer.id), core.formspec_escape
	if items.exists(offer.id) then
		table.insert(parts, ("item_image[0.5,%g;0.8,0.8;%s]"):format(y, escape(offer.id)))
	end
	table.insert(parts, ("label[1.6,%g;%s]"):format(y + (offer.contents and 0.2 or 0.4), escape(offer.label)))
	if offer.contents then
		table.insert(parts, ("label[1.6,%g;%s]"):format(y + 0.65, escape(offer.contents)))
	end
	table.insert(parts, ("label[6.8,%g;%s]"):format(y + 0.4, escape(offer.price)))
	if offer.most > 1 then
		local field, what = "number_" .. key, offer.effect == "booster" and "Level" or "Count"
		table.insert(parts, ("label[9.8,%g;%s]"):format(y + 0.4, what))
		table.insert(parts, ("field[11.1,%g;1.2,0.8;%s;;%s]"):format(y, field, escape(text.plain(numbers[field] or 1))))
		table.insert(parts, ("field_close_on_enter[%s;false]"):format(field))
	end
	table.insert(parts, ("button[12.5,%g;1.5,0.8;buy_%s;Buy]"):format(y, key))
end

local function draw(name, form)
	local offers, escape = form.offers, core.formspec_escape
	local pages, rows = math.max(math.ceil(#offers / PAGE), 1), math.min(#offers, PAGE)
	local page, balance = math.min(form.page, pages), book.money(form.balance)
	local parts = {
		("formspec_version[4]size[14.5,%g]"):format(rows + 3.4),
		("label[0.5,0.7;%s]"):format(escape(command.heading("You have " .. balance))),
		("label[0.5,%g;%s]"):format(rows + 1.7, escape(form.note or "")),
	}
	for row = 1, math.min(PAGE, #offers - (page - 1) * PAGE) do
		add_row(parts, offers[(page - 1) * PAGE + row], row + 0.4, form.numbers)
	end
	local y = rows + 2.2
	table.insert(parts, footer(y, page, pages))
	core.show_formspec(name, FORM, table.concat(parts))
end

local function refresh(name, form)
	form.offers, form.balance = offers_for(name), (command.player(name) or { balance = "0" }).balance
	if forms[name] == form then
		draw(name, form)
	end
end

--- The form stays open, and shows the outcome, the new balance and the new stock unless it was closed meanwhile.
local function buy_in_form(name, form, key, number)
	local function redraw()
		if forms[name] == form then
			draw(name, form)
		end
	end
	local function show_outcome(words)
		form.note = words
		if news.problem() then
			return redraw()
		end
		command.run_unasked(function()
			refresh(name, form)
		end, redraw)
	end
	command.run(name, function()
		return buy(name, offers_for(name), core.decode_base64(key), number and number:trim(), show_outcome)
	end, show_outcome)
end

command.register("shop", {
	params = "[list | buy <name or id> [<count>]]",
	description = "See and buy what the shop sells",
	privs = { interact = true },
	run = function(name, words)
		if not words[1] then
			forms[name] = { page = 1, numbers = {} }
			return refresh(name, forms[name])
		elseif words[1] == "list" then
			return list(name)
		elseif words[1] == "buy" and words[2] then
			return buy_by_name(name, words)
		end
		return "Use /shop, /shop list or /shop buy <name or id> [count]"
	end,
})

core.register_on_player_receive_fields(function(player, form_name, fields)
	local name = player:get_player_name()
	local form = form_name == FORM and not fields.quit and core.check_player_privs(name, "interact") and forms[name]
	forms[name] = form or nil
	-- A form has no offers until it has been drawn.
	if not form or not form.offers then
		return
	end
	form.numbers = fields
	for field in pairs(fields) do
		local page, key = field:match("^page_([1-9]%d?%d?%d?)$"), field:match("^buy_(.+)$")
		if page then
			form.page, form.note = tonumber(page), nil
			draw(name, form)
			break
		elseif key then
			buy_in_form(name, form, key, fields["number_" .. key])
			break
		end
	end
	return true
end)

core.register_on_leaveplayer(function(player)
	forms[player:get_player_name()] = nil
end)

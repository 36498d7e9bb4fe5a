local import = ...
local arguments = import("commands/arguments")
local book = import("game/book")
local command = import("commands/command")
local items = import("game/items")
local stacks = import("game/stacks")
local text = import("game/text")

local function list()
	local lines = { command.heading("The shop buys") }
	for _, id in ipairs(items.all()) do
		local entry = items.entry(id)
		if entry.sell then
			table.insert(lines, ("%s: %s (%s)"):format(text.item(id), book.money(entry.sell, entry.currency), text.plain(id)))
		end
	end
	table.insert(lines, "Sell with /sell <name or id> [count or all], or /sell hand.")
	return lines[3] and table.concat(lines, "\n") or "The shop buys nothing."
end

local function count_of(name, item, item_words, count_word)
	if count_word == "all" then
		-- With none, asking for one explains what is missing.
		return math.max(stacks.count(command.online(name), item), 1)
	elseif not count_word and item_words == "hand" then
		return command.online(name):get_wielded_item():get_count()
	end
	return arguments.count(count_word)
end

command.register("sell", {
	params = "[<item> [<count> | all] | hand]",
	description = "Sell goods to the shop, or see what it buys",
	privs = { interact = true },
	run = function(name, words)
		if not words[1] then
			return list()
		end
		local ends_in_count = words[2] and (words[#words] == "all" or words[#words]:find("%d"))
		local is_name = arguments.find_item(name, table.concat(words, " "))
		local count_word = ends_in_count and not is_name and table.remove(words) or nil
		local item_words = table.concat(words, " ")
		local item = arguments.item(name, item_words)
		if not items.entry(item).sell then
			return ("The shop does not buy %s. Other players may: see /market."):format(text.item(item))
		end
		local count = count_of(name, item, item_words, count_word)
		return command.deal("sale.requested", name, { item = item, count = count }, { [item] = count })
	end,
})

//! Each way that a request is turned down. A sentence may be reworded at any time. Argument names are stored for good.

use super::{Refusal, RefusalReason};

sentences! {
    for ["request.refused"], RefusalReason => Refusal, by Refusal::new;

    unknown_profession(profession): UnknownProfession = "there is no profession `{profession}`";
    already_selected(profession): AlreadySelected = "`{profession}` is in a slot already";
    no_free_slot(slots): NoFreeSlot = "all {slots} slots are taken";
    not_selected(profession): NotSelected = "`{profession}` is in no slot";
    unknown_mastery(profession, mastery): UnknownMastery =
        "there is no {profession} mastery `{mastery}`";
    mastery_chosen(mastery): MasteryChosen = "`{mastery}` was chosen, for good";
    rank_too_low(rank): RankTooLow = "a mastery takes the rank `{rank}`";
    unknown_currency(currency): UnknownCurrency = "there is no currency `{currency}`";
    wallet_is_shared(wallet): SelfTransfer = "all players share one wallet";
    same_account(account): SelfTransfer = "`{account}` is on both sides of a move";
    two_systems(from, to): SelfTransfer = "`{from}` and `{to}` are both system accounts";
    self_transfer(): SelfTransfer = "a player cannot transfer to themselves";
    unknown_player(player): UnknownPlayer = "`{player}` has never been seen";
    other_lacks_funds(holder, amount, currency, balance): InsufficientFunds =
        "this takes {amount} {currency} from `{holder}`, who holds {balance}";
    insufficient_funds(amount, currency, balance): InsufficientFunds =
        "this takes {amount} {currency}, and the wallet holds {balance}";
    unknown_item(item): UnknownItem = "there is no item `{item}`";
    unknown_fuel(fuel): UnknownItem = "there is no fuel `{fuel}`";
    unknown_weapon(weapon): UnknownItem = "there is no weapon `{weapon}`";
    unknown_recipe(recipe): UnknownItem = "there is no recipe for `{recipe}`";
    invalid_skill_level(skill, level, lowest, highest): InvalidLevel =
        "{skill} {level} is outside the levels, {lowest} to {highest}";
    invalid_booster_level(highest): InvalidLevel = "a booster takes a `level` from 1 to {highest}";
    item_has_no_levels(item): InvalidLevel = "`{item}` has no levels";
    sold_singly(item): InvalidCount = "`{item}` is sold one at a time";
    already_owned(item): AlreadyOwned = "`{item}` is bought once";
    booster_active(level, until): BoosterActive = "a level {level} booster runs until {until}";
    timer_full(): TimerFull = "a timer cannot run for more than 10^9 seconds";
    unknown_charter(charter): UnknownCharter = "there is no charter `{charter}`";
    company_exists(company): CompanyExists = "`{company}` exists already";
    unknown_company(company): UnknownCompany = "there is no company `{company}`";
    already_employed(company, profession): AlreadyEmployed =
        "the player works for `{company}` as `{profession}` already";
    not_employed(company): NotEmployed = "the player does not work for `{company}`";
    unknown_tool(tool): UnknownTool = "there is no tool `{tool}`";
    no_profession(tool): NoProfession = "no slotted profession uses `{tool}`";
    unknown_ability(profession, ability): UnknownAbility =
        "there is no {profession} ability `{ability}`";
    unknown_worship_ability(ability): UnknownAbility = "there is no worship ability `{ability}`";
    no_abilities(profession): UnknownAbility = "`{profession}` has no abilities";
    ability_on_cooldown_with_pass(ability, wait_s, pass_until): OnCooldown =
        "`{ability}` is ready in {wait_s} s; the cooldown pass is on";
    ability_on_cooldown(ability, wait_s): OnCooldown = "`{ability}` is ready in {wait_s} s";
    job_change_on_cooldown(profession, wait_s): OnCooldown =
        "`{profession}` can be dropped in {wait_s} s";
    dodge_on_cooldown(slot, wait_s): OnCooldown = "a dodge is ready in {wait_s} s";
    search_on_cooldown(wait_s): OnCooldown = "the next search is in {wait_s} s";
    no_reveal_token(): NoRevealToken = "the player has no reveal token";
    player_frozen(player): WalletFrozen = "nothing can leave the frozen wallet of `{player}`";
    wallet_frozen(): WalletFrozen = "nothing can leave a frozen wallet";
    account_too_new(ready_at): AccountTooNew = "the player can transfer from {ready_at}";
    over_transfer_limit(limit, currency, sent): OverTransferLimit =
        "a player can transfer {limit} {currency} a day, and has sent {sent}";
    already_over(segment, until): AlreadyOver = "their time in `{segment}` would have ended at {until}";
    too_many_segments(limit): TooManySegments = "a player can be in {limit} segments at most";
    reversed_by_edition(event, edition): NotReversed =
        "{event} was reversed under edition {edition}, which did not record all that it took; grant it instead";
    not_reversed(event): NotReversed = "{event} is not reversed, so there is nothing to undo";
    player_banned(player): PlayerBanned = "`{player}` is banned";
    already_reversed(event): AlreadyReversed = "{event} has been reversed already";
    insufficient_items(holder, count, item, held): InsufficientItems =
        "this takes {count} `{item}` from `{holder}`, who holds {held}";
    not_tradable(asset): NotTradable = "`{asset}` cannot be traded";
    not_sold(item): NotForSale = "the shop does not sell `{item}`";
    not_bought(goods): NotForSale = "the shop does not buy `{goods}`";
    out_of_stock(item, left): OutOfStock = "the shop has {left} of `{item}` left";
    over_purchase_limit(item, left): OverPurchaseLimit = "the player can buy {left} more of `{item}`";
    meets_own_order(order): SelfTrade = "it would trade with the player's own order `{order}`";
    self_trade(): SelfTrade = "a player cannot trade with themselves";
    instance_not_held(instance, item, holder): UnknownInstance =
        "`{holder}` has no `{item}` with the id `{instance}`";
    unknown_instance(instance): UnknownInstance = "nobody has an instance `{instance}`";
    instance_exists(instance): InstanceExists = "there has been an instance `{instance}` already";
    instance_needed(item): InstanceNeeded = "the instances of `{item}` differ, so name one";
    instance_moved(instance, holder): InstanceMoved = "`{instance}` is now with `{holder}`";
    instance_changed(instance): InstanceChanged = "`{instance}` has changed since the offer was made";
    not_unique(item): NotUnique = "`{item}` is not unique";
    only_a_stack(stack): NotUnique =
        "the player's `{stack}` is a stack from before the item was unique, and can be traded only directly";
    unique_item(item): UniqueItem = "`{item}` is unique, and is sold by auction";
    too_many_instances(limit): TooManyInstances =
        "one request can make or move {limit} instances at most";
    unknown_order(order): UnknownOrder = "there is no open order `{order}`";
    unknown_hold(hold): UnknownHold = "there is no open hold `{hold}`";
    unknown_offer(offer): UnknownOffer = "there is no open offer `{offer}`";
    unknown_auction(auction): UnknownAuction = "there is no open auction `{auction}`";
    unknown_delivery(delivery): UnknownDelivery = "there is no waiting delivery `{delivery}`";
    already_closed(id, how): AlreadyClosed = "`{id}` is over: {how}";
    already_open(id): AlreadyOpen = "`{id}` is open already";
    not_yours(id): NotYours = "`{id}` is another player's";
    cannot_act_for(holder): NotYours = "that is for `{holder}` or the game to do";
    too_many_open(limit, kind): TooManyOpen = "there can be {limit} open {kind} at most";
    market_shut(): TooManyOpen = "the book has shut the market";
    over_hold(hold, held): OverHold = "`{hold}` holds {held}";
    hold_has_lots(hold): OverHold = "`{hold}` has several lots or instances, so it is captured whole";
    hold_has_items(item): OverHold = "`{item}` is counted in whole numbers";
    bid_under_price(price, currency): BidTooLow = "the lowest bid is {price} {currency}";
    bid_under_best(best, currency): BidTooLow = "a bid must beat {best} {currency}";
    has_bids(auction): HasBids = "`{auction}` has a bid";
    group_exists(group): GroupExists = "there is or has been a group `{group}`";
    unknown_group(group): UnknownGroup = "there is no group `{group}`";
    not_member(player, group): NotMember = "`{player}` is not in `{group}`";
    not_permitted(role, group): NotPermitted = "the role `{role}` cannot do this in `{group}`";
    instance_in_escrow(instance): NotPermitted = "`{instance}` is in escrow, and cannot be changed";
    charge_evades_limits(currency): NotPermitted =
        "the book limits transfers of {currency}, so only the game can charge one player for another";
    owner_is_fixed(): NotPermitted = "the role `owner` can do everything, and cannot be changed";
    unknown_role(role, group): UnknownRole = "`{group}` has no role `{role}`";
    last_owner(group): LastOwner = "`{group}` would have no owner";
    group_full(limit, kind): GroupFull = "there can be {limit} {kind} at most";
    group_not_empty(group): GroupNotEmpty = "`{group}` still holds something, or has a charge";
    over_withdrawal_limit(limit, asset, taken): OverWithdrawalLimit =
        "the member can withdraw {limit} {asset} a day, and has taken {taken}";
    unknown_charge(charge): UnknownCharge = "there is no running charge `{charge}`";
    not_in_book(link): NotInBook = "this takes `{link}`, which the world's rule book does not turn on";
    unknown_quest(quest): UnknownQuest = "there is no quest `{quest}`";
    quest_locked(quest, after): QuestLocked = "`{quest}` comes after `{after}`";
    already_started(quest): AlreadyStarted = "`{quest}` has been started already";
    already_completed(quest): AlreadyCompleted = "`{quest}` is complete, and is played once";
    not_started(quest): NotStarted = "`{quest}` has not been started";
    steps_left(quest, step, steps): StepsLeft = "`{quest}` is at step {step} of {steps}";
    no_sleep_points(): NoSleepPoints = "production takes a sleep point, and the player has none";
    too_many_draws(most): InvalidCount = "one order buys {most} draws at most";
    too_many_crafted(limit): InvalidCount = "one craft takes or makes {limit} of an item at most";
    not_for_towns(donation): UnknownItem = "towns have no use for `{donation}`";
    not_in_preset(preset, mechanic): NotInPreset = "the preset `{preset}` has no {mechanic}";
    unknown_skill(skill): UnknownSkill = "there is no skill `{skill}`";
    unknown_food(food): UnknownFood = "there is no food `{food}`";
    unknown_perk(perk): UnknownPerk = "there is no perk `{perk}`";
    perk_taken(perk): PerkTaken = "the player has `{perk}` already";
    choice_made(perk): ChoiceMade = "`{perk}` was chosen instead, for good";
    level_too_low(wanted, skill, needed, level): LevelTooLow =
        "`{wanted}` takes {skill} {needed}, and the player has {level}";
    no_dodge_slot(): LevelTooLow = "the player has no dodge slot yet";
    wrong_parent(perk, parent): WrongParent = "`{perk}` comes under `{parent}`";
    unknown_achievement(achievement): UnknownAchievement =
        "there is no achievement `{achievement}`";
    achievement_held(achievement): AchievementHeld = "the player has `{achievement}` already";
    tier_locked(achievement, after): TierLocked = "`{achievement}` comes after `{after}`";
    in_combat(skill, needed): InCombat = "combat cancels a run below {skill} {needed}";
    no_run_steps(needed, held): NoRunSteps = "this takes {needed} steps, and the player has {held}";
    no_worship_points(needed, held): NoWorshipPoints =
        "this takes {needed} points, and the player has {held}";
    town_exists(town): TownExists = "`{town}` exists already";
    unknown_town(town): UnknownTown = "there is no town `{town}`";
    town_fallen(town): TownFallen = "`{town}` has fallen";
    already_resident(town): AlreadyResident = "the player lives in `{town}`";
    not_yet_resident(settled_at): NotResident = "the player joined their town only at {settled_at}";
    not_resident(): NotResident = "the player lives in no town";
    died_in_town(town): ResidentDead =
        "the player died in `{town}`, and can only join another town";
    resident_dead(): ResidentDead = "the player is dead, and can only join another town";
    no_action_points(needed, held): NoActionPoints =
        "this takes {needed} AP, and the player has {held}";
    starving(): Starving = "a player at 0 hunger cannot move";
    not_adjacent(from, to): NotAdjacent = "{to} is not next to {from}";
    off_the_map(to): OffTheMap = "the map ends before {to}";
    not_at_base(hex): NotAtBase = "this is done at the base, and the player is at {hex}";
    base_is_lit(building): AtBase = "the base is lit already";
    nothing_at_base(): AtBase = "the base has nothing to find";
    no_town_food(item, larder): NoItems =
        "neither the pack nor the bank has `{item}` at hand; to eat the player's own, send `from` as `{larder}`";
    no_items(item, needed, held): NoItems = "this takes {needed} `{item}`, and there are {held}";
    no_weapon(weapon): NoItems = "the player carries no `{weapon}`";
    unknown_building(building): UnknownBuilding = "there is no building `{building}`";
    already_built(building): AlreadyBuilt = "the town has `{building}` already";
    pole_stands(hex): AlreadyBuilt = "there is a pole at {hex} already";
    needs_building(building): NeedsBuilding = "the town needs `{building}` first";
    no_sentry(): NeedsBuilding = "the book has no sentry";
    top_level(level): TopLevel = "there is no level past {level}";
    power_full(): PowerFull = "the town has all the power that it can hold";
    no_monsters(hex): NoMonsters = "there are no monsters at {hex}";
    no_relay(hex): NoRelay = "there is no corrupted relay at {hex}";
}

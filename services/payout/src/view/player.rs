use schemars::JsonSchema;
use serde::Serialize;
use tollgate_bonus::Member;
use tollgate_events::{
    Amount, Factor, Id, Map, Text, Timestamp, Zone, derived::Effect, input::Standing,
    ledger::Account,
};

use super::{
    bonuses::{self, BonusView, SegmentView},
    goals::{self, DrawsView, GoalView},
    inventory::Inventory,
};
use crate::{
    decide::trait_factor,
    state::{BoostOn, Job, Player, World},
};

/// The payout service's part of a player's state.
#[derive(Serialize, JsonSchema)]
pub struct PlayerView<'a> {
    pub world: &'a Id,
    pub player: &'a Id,
    /// In the book's own currency.
    pub balance: Amount,
    balances: Map<&'a Id, Amount>,
    /// What reversals could not take back, in the book's own currency.
    debt: Amount,
    /// The same for each currency. As `balances` does, it includes a shared wallet's.
    pub debts: Map<&'a Id, Amount>,
    frozen: bool,
    banned: bool,
    slots: Vec<SlotView<'a>>,
    professions: Map<&'a Id, JobView<'a>>,
    /// The later of the player's own time and the world's clock. Timers that ended by then are left out.
    as_of: Timestamp,
    timers: Map<Effect, TimerView>,
    cooldowns: Vec<CooldownView<'a>>,
    reveal_tokens: u64,
    clocked_in: bool,
    zone: Zone,
    earned_today: Amount,
    segments: Map<&'a Id, SegmentView>,
    /// Those that are on at `as_of`, and are for everyone or for one of the player's segments.
    bonuses: Map<&'a Id, BonusView<'a>>,
    /// By shop item, where a segment gives them another price than the shop's own.
    prices: Map<&'a Id, Amount>,
    /// When they can next drop a profession, while they have to wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    job_change_at: Option<Timestamp>,
    /// Each goal and quest, in its current period.
    goals: Map<&'a Id, GoalView<'a>>,
    /// By loot table.
    loot: Map<&'a Id, DrawsView>,
    /// Those that are on at `as_of`.
    boosts: Vec<BoostOn<'a>>,
    /// How their life in a town bears on their pay. Null where the book does not link the two.
    standing: Option<Standing>,
    /// Whether the atlas is played, so that `items` and `goals` are the whole of their inventory and quests.
    plays_atlas: bool,
    #[serde(flatten)]
    inventory: Inventory<'a>,
}

#[derive(Serialize, JsonSchema)]
struct SlotView<'a> {
    slot: usize,
    profession: Option<&'a Id>,
    locked: bool,
    /// The shop item that unlocks it, and its price.
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    price: Option<Amount>,
}

#[derive(Serialize, JsonSchema)]
struct JobView<'a> {
    xp: Amount,
    rank: Option<&'a Id>,
    slotted: bool,
    next_rank: Option<&'a Id>,
    next_rank_xp: Option<Amount>,
    mastery: Option<&'a Id>,
    masteries_on_offer: Vec<&'a Id>,
    passives: Vec<&'a Id>,
    trait_points: u64,
    trait_factor: Factor,
    traits: Map<&'a Id, u64>,
    /// What the game itself must apply for this player, by the mastery or passive that gives it.
    hooks: Map<&'a Id, &'a Text>,
    employer: Option<&'a Id>,
    /// By that employer, in the book's own currency.
    owed: Amount,
}

#[derive(Serialize, JsonSchema)]
struct TimerView {
    until: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct CooldownView<'a> {
    profession: &'a Id,
    ability: &'a Id,
    ready_at: Timestamp,
}

impl<'a> PlayerView<'a> {
    pub(super) fn new(
        world_id: &'a Id,
        world: &'a World,
        id: &'a Id,
        player: &'a Player,
        now: Option<Timestamp>,
    ) -> Self {
        let wallet = world.wallet_of(id);
        let currency = &world.rules.payout.currency;
        let balance = world.balance(&wallet, currency);
        let debts = debts(world, id);
        let as_of = player.as_of(world.clock_kind.now(world.clock, now));
        let member = world.member(id, player, as_of);
        let timers = player
            .holdings
            .timers
            .iter()
            .filter_map(|(effect, timer)| Some((effect, timer.last_after(as_of)?)));
        let cooldowns = player
            .holdings
            .cooldowns
            .iter()
            .filter_map(|(ability, cooldown)| Some((ability, cooldown.last_after(as_of)?)));
        let job =
            |(profession, job)| (profession, JobView::new(world, id, player, profession, job));
        Self {
            world: world_id,
            player: id,
            balance,
            balances: [(currency, balance)]
                .into_iter()
                .chain(world.currencies_of(&wallet))
                .collect(),
            debt: debts[currency],
            debts,
            frozen: player.frozen,
            banned: player.banned,
            slots: slots(world, player, &member),
            professions: player.jobs.iter().map(job).collect(),
            as_of,
            timers: timers
                .map(|(effect, timer)| {
                    (
                        *effect,
                        TimerView {
                            until: timer.until,
                            level: timer.level,
                        },
                    )
                })
                .collect(),
            cooldowns: cooldowns
                .map(|((profession, ability), ready_at)| CooldownView {
                    profession,
                    ability,
                    ready_at,
                })
                .collect(),
            reveal_tokens: player.holdings.reveal_tokens.count(),
            clocked_in: player.clocked_in,
            zone: player.zone,
            earned_today: player.earned.on(world.day_of(as_of)),
            segments: bonuses::segments(&member),
            bonuses: bonuses::running(world, &member),
            prices: bonuses::own_prices(world, &member),
            job_change_at: (world.rules.payout.slots.change_cooldown_s)
                .and(player.holdings.job_change.last_after(as_of)),
            goals: goals::goals(world, &player.holdings.progress, &member, as_of),
            loot: goals::draws(world, &player.holdings.progress),
            boosts: world.boosts_of(player, as_of).collect(),
            standing: world
                .rules
                .links
                .towns
                .reads_standing()
                .then_some(player.holdings.standing),
            plays_atlas: world.rules.links.atlas,
            inventory: Inventory::new(world, id, player),
        }
    }
}

/// What must be repaid before the player's income reaches a wallet, with the book's own currency first.
pub(super) fn debts<'a>(world: &'a World, player: &Id) -> Map<&'a Id, Amount> {
    let book = &world.rules.payout;
    let mut debts = Map::from_iter([(&book.currency, Amount::ZERO)]);
    let shared = book.shared_wallet.iter().filter(|wallet| *wallet != player);
    for debtor in shared.chain([player]) {
        for (currency, balance) in world.currencies_of(&Account::debt_of(debtor)) {
            *debts.entry(currency).or_default() -= balance;
        }
    }
    debts
}

/// The player's own slots, then a locked one for each slot item that they could still buy.
fn slots<'a>(world: &'a World, player: &'a Player, member: &Member) -> Vec<SlotView<'a>> {
    let open = player.slot_count(&world.rules).max(player.slots.len());
    let open = (0..open).map(|index| (player.slots.get(index), None));
    let locked = player
        .slots_for_sale(&world.rules)
        .map(|(id, item)| (None, Some((id, world.rules.price_for(member, id, item)))));
    let view = |(slot, (profession, lock)): (usize, (_, Option<_>))| {
        let (item, price) = lock.unzip();
        SlotView {
            slot,
            profession,
            locked: item.is_some(),
            item,
            price,
        }
    };
    (1..).zip(open.chain(locked)).map(view).collect()
}

impl<'a> JobView<'a> {
    fn new(world: &'a World, id: &Id, player: &Player, profession: &Id, job: &'a Job) -> Self {
        let book = &world.rules.payout;
        let ladder = world.ladder();
        let held = job.rank.as_ref();
        // A profession that the book has dropped keeps its XP and rank, and offers nothing.
        let entry = world.rules.professions.get(profession);
        let mastery = entry.and_then(|entry| job.mastery_in(entry));
        let may_choose = mastery.is_none() && ladder.is_at_least(held, &book.masteries.rank);
        let passives = || {
            entry
                .into_iter()
                .flat_map(|entry| &entry.passives)
                .filter(|(_, passive)| world.has_passive(job, passive))
        };
        let hooks = mastery.map(|(id, mastery)| (id, &mastery.hook)).into_iter();
        let hooks = hooks.chain(passives().map(|(id, passive)| (id, &passive.hook)));
        let traits = entry.into_iter().flat_map(|entry| &entry.traits);
        let next = ladder.above(held).next();
        let employer = job
            .employer
            .as_ref()
            .and_then(|company| world.companies.get(company));
        let owed =
            employer.and_then(|company| company.owed.get(&(id.clone(), book.currency.clone())));
        Self {
            xp: job.xp,
            rank: ladder.name(held),
            slotted: player.slots.contains(profession),
            next_rank: next.map(|(name, _)| name),
            next_rank_xp: next.map(|(_, rank)| rank.xp.amount()),
            mastery: mastery.map(|(id, _)| id),
            masteries_on_offer: entry
                .filter(|_| may_choose)
                .into_iter()
                .flat_map(|entry| entry.masteries.keys())
                .collect(),
            passives: passives().map(|(id, _)| id).collect(),
            trait_points: job.trait_points,
            trait_factor: trait_factor(&book.traits, job.trait_points),
            traits: traits
                .map(|(id, entry)| {
                    let own = player
                        .holdings
                        .traits
                        .get(&(profession.clone(), id.clone()));
                    let points = if entry.actions.is_empty() {
                        Some(&job.trait_points)
                    } else {
                        own
                    };
                    (id, points.copied().filter(|_| entry.fed).unwrap_or(0))
                })
                .collect(),
            hooks: hooks
                .filter_map(|(id, hook)| Some((id, hook.as_ref()?)))
                .collect(),
            employer: job.employer.as_ref(),
            owed: owed.copied().unwrap_or_default(),
        }
    }
}

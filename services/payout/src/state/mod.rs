//! What the rules remember of a world. Only `evolve` changes it.

pub(crate) mod escrow;
pub(crate) mod prefetch;

mod activity;
mod boosts;
mod charges;
mod companies;
mod days;
mod groups;
mod instances;
mod land;
mod order_book;
mod paid;
mod player;
mod progress;
mod rushes;
mod sold;
mod timer;
mod tokens;
mod window;

pub(crate) use boosts::BoostOn;
pub(crate) use charges::Charge;
pub(crate) use companies::Company;
pub(crate) use groups::{Group, MEMBER, OWNER, Rights};
pub(crate) use instances::Instance;
pub(crate) use land::Land;
pub(crate) use order_book::OrderBook;
pub(crate) use paid::Spans;
pub(crate) use player::{Job, Player};
pub(crate) use progress::{GoalProgress, Progress};
pub(crate) use sold::{Quota, Sold};

use serde::{Deserialize, Serialize};
use tollgate_bonus::{DrawKey, Member};
use tollgate_collections::{BitSet, HashMap, LazyBox, SharedDefault, place_or_new};
use tollgate_decider::{
    Dice,
    board::Boards,
    book::{HasRules, InForce},
    decision::Impossible,
    oldest_priced,
};
use tollgate_events::{
    Amount, Day, Factor, Id, Map, Set, Timestamp,
    input::{ClockKind, Record, WorldCreated},
    ledger::{Account, Asset},
};
use tollgate_gate::Sweeps;
use tollgate_ledger::{Balances, Ledger};
use uuid::Uuid;

use self::{
    charges::Charges, companies::Companies, days::Midnights, escrow::Escrow, instances::Instances,
    rushes::Rushes,
};
use crate::{
    decide::superseded,
    rules::{Ladder, Passive, Rules},
    view::Ranked,
};

#[derive(Serialize, Deserialize)]
pub(crate) struct World {
    pub rules: InForce<Rules>,
    /// 1 for the book that the world was created with.
    pub rules_version: u32,
    /// The last factor of each rank that a book has had.
    pub past_ranks: Map<Id, Factor>,
    pub dice: Dice,
    pub draw_key: DrawKey,
    /// Only reads ask for its offsets. An action has its own in the log.
    pub time_zone: Id,
    /// The latest boundary struck, or the world's creation.
    pub clock: Timestamp,
    pub created_at: Timestamp,
    pub day: u32,
    pub midnights: Midnights,
    pub sweeps: Sweeps,
    pub clock_kind: ClockKind,
    /// The latest `at` of any of its events.
    pub latest_at: Timestamp,
    pub players: Map<Id, Player>,
    /// The places of the players who have windows, which are all that a sweep looks at.
    pub active: BitSet,
    /// Each profession in which some player has a job, whether or not the book still has it.
    pub professions_held: Set<Id>,
    #[serde(skip)]
    pub boards: Boards<Ranked>,
    pub companies: Companies,
    pub ledger: Ledger,
    /// The ids of the events that stand reversed, each with whether that can be undone. Edition 1's reversals cannot.
    pub reversed: HashMap<Uuid, bool>,
    /// Everyone who has ever had a debt.
    pub debtors: Set<Id>,
    pub land: Land,
    pub rushes: Rushes,
    pub instances: LazyBox<Instances>,
    pub escrow: LazyBox<Escrow>,
    /// The `at` of the latest `clock.advanced`, whose strikes follow it.
    pub advancing_to: Timestamp,
    pub groups: Map<Id, Group>,
    pub disbanded: Set<Id>,
    pub charges: LazyBox<Charges>,
    /// By shop entry, for those with a stock.
    pub sold: Map<Id, Sold>,
}

impl HasRules for World {
    type Rules = Rules;

    fn rules(&self) -> &InForce<Rules> {
        &self.rules
    }
}

impl World {
    pub(crate) fn new(input: &Record, created: &WorldCreated) -> Result<Self, Impossible> {
        let rules = InForce::<Rules>::first(input, created)?;
        let created_at = input.event.at;
        let dice = Dice::of(&input.event.world, created);
        let mut world = Self {
            past_ranks: rank_factors(&rules).collect(),
            rules,
            rules_version: 1,
            draw_key: DrawKey::of(&dice),
            dice,
            time_zone: created.zone(),
            clock: created_at,
            created_at,
            day: 0,
            midnights: Midnights::new(&created.zone(), created_at),
            sweeps: Sweeps::default(),
            clock_kind: created.clock.unwrap_or_default(),
            latest_at: created_at,
            players: Map::default(),
            active: BitSet::default(),
            professions_held: Set::default(),
            boards: Boards::default(),
            companies: Companies::default(),
            ledger: Ledger::default(),
            reversed: HashMap::default(),
            debtors: Set::default(),
            land: Land::default(),
            rushes: Rushes::default(),
            instances: LazyBox::default(),
            escrow: LazyBox::default(),
            advancing_to: created_at,
            groups: Map::default(),
            disbanded: Set::default(),
            charges: LazyBox::default(),
            sold: Map::default(),
        };
        world.admit_shared_wallet();
        Ok(world)
    }

    /// Follows a `rules.published`, once its rules are in force.
    pub(crate) fn note_new_book(&mut self) {
        self.past_ranks.extend(rank_factors(&self.rules));
        self.rules_version += 1;
        self.admit_shared_wallet();
    }

    pub(crate) fn balance(&self, account: &Account, currency: &Id) -> Amount {
        self.ledger
            .balance(account, &Asset::Currency(currency.clone()))
    }

    /// `None` for a currency that nobody has ever held.
    pub(crate) fn balances_in(&self, currency: &Id) -> Option<&Balances> {
        self.ledger.balances(&Asset::Currency(currency.clone()))
    }

    /// Each currency that `account` has ever held.
    pub(crate) fn currencies_of(&self, account: &Account) -> impl Iterator<Item = (&Id, Amount)> {
        self.ledger.currencies_of(account)
    }

    /// What `account` has of an asset, but for any instances, which move one by one.
    pub(crate) fn loose(&self, account: &Account, asset: &Asset) -> Amount {
        let instances = match asset {
            Asset::Item(item) => self.instances.count(account, item),
            Asset::Currency(_) => 0,
        };
        self.ledger.balance(account, asset) - Amount::whole(instances as i128)
    }

    /// The account that a player spends from.
    pub(crate) fn wallet_of(&self, player: &Id) -> Account {
        Account::player(self.rules.payout.shared_wallet.as_ref().unwrap_or(player))
    }

    /// A shared wallet counts as a player, so that it can owe and be paid back as any other.
    fn admit_shared_wallet(&mut self) {
        if let Some(id) = &self.rules.payout.shared_wallet {
            self.boards.note_change(place_or_new(&mut self.players, id));
        }
    }

    /// Whether nothing may leave a wallet for this player: they are frozen or banned, or the one that they share is.
    pub(crate) fn is_frozen(&self, player: &Id) -> bool {
        let mut holders = std::iter::once(player).chain(&self.rules.payout.shared_wallet);
        holders.any(|id| self.players.get(id).is_some_and(Player::is_held))
    }

    /// Whether the boosters and rushes of an action at `at` are still known.
    pub(crate) fn remembers(&self, at: Timestamp) -> bool {
        at >= oldest_priced(self.clock) || superseded::prices_on_arrival(self)
    }

    /// The day whose earning caps an action at `at` counts against.
    pub(crate) fn day_of(&self, at: Timestamp) -> u32 {
        if !self.remembers(at) || superseded::prices_on_arrival(self) {
            return self.day;
        }
        (self.day + self.midnights.until(at, self.clock)).saturating_sub(self.midnights.since(at))
    }

    /// The day whose goals an event at `at` counts for. As with a cap, one that is too old counts for today.
    pub(crate) fn date_of(&self, at: Timestamp, utc_offset_s: i32) -> Day {
        Day::of(
            if at >= oldest_priced(self.clock) {
                at.max(self.created_at)
            } else {
                self.clock
            },
            utc_offset_s,
        )
    }

    pub(crate) fn player(&self, id: &Id) -> &Player {
        self.players
            .get(id)
            .unwrap_or_else(|| Player::shared_default())
    }

    /// Which segments a player is in at `at`.
    pub(crate) fn member<'a>(
        &'a self,
        id: &'a Id,
        player: &'a Player,
        at: Timestamp,
    ) -> Member<'a> {
        let audiences = &self.rules.audiences;
        player.memberships.of(id, audiences, self.draw_key, at)
    }

    pub(crate) fn has_passive(&self, job: &Job, passive: &Passive) -> bool {
        let from = passive
            .rank
            .as_ref()
            .unwrap_or(&self.rules.payout.passives.rank);
        self.ladder().is_at_least(job.rank.as_ref(), from)
    }

    pub(crate) fn ladder(&self) -> Ladder<'_> {
        Ladder {
            ranks: &self.rules.ranks,
            retired: &self.past_ranks,
        }
    }
}

fn rank_factors(rules: &Rules) -> impl Iterator<Item = (Id, Factor)> {
    rules
        .ranks
        .iter()
        .map(|(name, rank)| (name.clone(), rank.factor))
}

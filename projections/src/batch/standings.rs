//! The rows that change: balances, players, jobs, skills and holdings.
//!
//! Each is written once a batch, however often it moved.

use tokio_postgres::Transaction;
use tollgate_events::{
    Amount, Few, Id, Map, Timestamp,
    derived::{Derived, Effect, Gauges, JobsImported, Outcome, Purchase},
    input::{Event, Input},
    ledger::{Account, AccountKind, Move},
    limits,
    prefetch::{self, fetch},
};
use tollgate_runtime::Names;

use super::{execute_by_column, system_time, work::Work};
use crate::Error;

/// An import fills several slots, and cannot list more than this.
const SLOTS_AN_EVENT: i64 = limits::EVENT_BYTES as i64 / 4;

#[derive(Default)]
pub(super) struct Standings {
    /// Of companies and system accounts, by world, account and currency.
    accounts: Map<(Id, Account, Id), Amount>,
    /// By world and player.
    players: Map<(Id, Id), PlayerChange>,
    /// The last one looked up. An input's events are mostly for the player who sent it.
    latest: usize,
    erased: Vec<(Id, Id)>,
}

/// `None` leaves a column as it was.
#[derive(Default)]
struct PlayerChange {
    first_seen: Option<Timestamp>,
    last_seen: Option<Timestamp>,
    /// Or was imported, which can also give a name.
    joined: bool,
    name: Option<String>,
    sim: Option<bool>,
    clocked_in: Option<bool>,
    reveal_tokens: i64,
    work: Work,
    gauges: Gauges,
    /// Of the event that set the energy.
    energy_position: Option<i64>,
    /// By currency.
    wallet: Few<Id, Amount>,
    jobs: Few<Id, JobChange>,
    /// With the XP gained and the level reached.
    skills: Few<Id, (Amount, Option<u32>)>,
    holdings: Few<Holding, Terms>,
}

/// A level and an end, where a holding has them.
type Terms = (Option<u32>, Option<Timestamp>);

#[derive(Default)]
struct JobChange {
    xp: Amount,
    trait_points: i64,
    rank: Option<Id>,
    mastery: Option<Id>,
    /// Empty for none.
    employer: Option<String>,
    /// Rises with the position of the event that filled the slot, and so orders the slots. It is 0 for none.
    slotted_at: Option<i64>,
}

#[derive(Clone, PartialEq)]
struct Holding {
    kind: &'static str,
    profession: Option<Id>,
    name: Id,
}

impl Standings {
    pub(super) fn prefetch(&self, events: &[&Event]) {
        let asked =
            events.iter().filter_map(|event| Some((&self.players, (&event.world, event.player.as_ref()?))));
        for ((_, player), change) in prefetch::entries(asked) {
            fetch(player.as_str());
            change.wallet.prefetch();
            change.jobs.prefetch();
            change.skills.prefetch();
        }
    }

    pub(super) fn add_input(&mut self, Event { world, player, at, body, .. }: &Event) {
        if let Input::PlayerErased(erasure) = body {
            self.erased.push((world.clone(), erasure.player.clone()));
        }
        let Some(player) = player else { return };
        let change = self.player(world, player);
        (change.first_seen, change.last_seen) =
            (change.first_seen.or(Some(*at)), change.last_seen.max(Some(*at)));
        change.joined |= matches!(body, Input::PlayerImported(_));
        if let Input::PlayerJoined(joined) = body {
            (change.joined, change.sim) = (true, joined.sim.or(change.sim));
        }
    }

    pub(super) fn add_derived(&mut self, position: i64, derived: &Derived) {
        let world = &derived.world;
        for Move { from, to, currency, amount, .. } in derived.moves() {
            for (account, change) in [(from, -amount), (to, amount)] {
                let other;
                let player = match derived.player.as_ref() {
                    _ if account.kind != AccountKind::Player => None,
                    Some(own) if account.owner == own.as_str() => Some(own),
                    _ => {
                        other = account.owner.parse().ok();
                        other.as_ref()
                    }
                };
                *match player {
                    Some(player) => self.player(world, player).wallet.or_default(&currency),
                    None => self.accounts.entry((world.clone(), account, currency.clone())).or_default(),
                } += change;
            }
        }
        // A night's energy is read from its own row, so that a night does not rewrite every player's.
        let is_night = matches!(derived.body, Outcome::PlayerSlept(_) | Outcome::PlayerPassedOut(_));
        if let Some(player) = derived.player.as_ref().filter(|_| !is_night) {
            let change = self.player(world, player);
            change.work.add(derived);
            change.add(position, &derived.body);
        }
    }

    /// The log holds no names, only the joins that may have changed one.
    pub(super) async fn look_up_names(&mut self, names: &Names) -> Result<(), Error> {
        let joined = self.players.iter_mut().filter(|(_, change)| change.joined);
        let (players, changes): (Vec<_>, Vec<_>) =
            joined.map(|((world, player), change)| ((world, player), change)).unzip();
        changes.into_iter().zip(names.get(&players).await?).for_each(|(change, name)| change.name = name);
        Ok(())
    }

    pub(super) async fn write(mut self, transaction: &Transaction<'_>) -> Result<(), tokio_postgres::Error> {
        // First, since a name in this batch was looked up after the erasure, and is from a later join.
        execute_by_column!(transaction, "../sql/erase_names.sql", self.erased, |(world, player)| [
            world.as_str(),
            player.as_str()
        ]);
        // In the order of the tables' keys, so that each row's place in the index is near the last one's.
        self.players.sort_unstable_by(|(_, first), _, (_, second), _| first.cmp(second));
        let wallets = self
            .each(|player| &player.wallet)
            .into_iter()
            .map(|(world, owner, currency, change)| (world, "player", owner, currency, change));
        let others = self.accounts.iter().map(|((world, account, currency), change)| {
            (world.as_str(), account.kind.as_str(), account.owner.as_str(), currency, change)
        });
        let balances: Vec<_> = wallets.chain(others).collect();
        execute_by_column!(transaction, "../sql/upsert_balances.sql", balances, |(
            world,
            kind,
            owner,
            currency,
            change,
        )| [
            *world,
            *kind,
            *owner,
            currency.as_str(),
            change.to_string(),
        ]);
        // Anything else in a player's row changes only with an input of their own.
        let changed = self
            .players
            .iter()
            .filter(|(_, change)| change.last_seen.is_some() || change.gauges != Gauges::default());
        let changed: Vec<_> = changed.collect();
        execute_by_column!(transaction, "../sql/upsert_players.sql", changed, |((world, player), change)| [
            world.as_str(),
            player.as_str(),
            change.first_seen.map(system_time),
            change.last_seen.map(system_time),
            change.name.as_deref(),
            change.sim,
            change.clocked_in,
            change.reveal_tokens,
            change.gauges.energy.map(|energy| energy.to_string()),
            change.energy_position,
            change.gauges.sleep_points.map(|points| points as i64),
            change.work.actions,
            change.work.afk,
            change.work.placed,
            change.work.same_block,
            change.work.last_at.map(system_time),
        ]);
        let skills = self.each(|player| &player.skills);
        execute_by_column!(transaction, "../sql/upsert_skills.sql", skills, |(
            world,
            player,
            skill,
            (xp, level),
        )| [
            *world,
            *player,
            skill.as_str(),
            xp.to_string(),
            level.map(|level| level as i32),
        ]);
        let jobs = self.each(|player| &player.jobs);
        execute_by_column!(transaction, "../sql/upsert_jobs.sql", jobs, |(
            world,
            player,
            profession,
            change,
        )| [
            *world,
            *player,
            profession.as_str(),
            change.xp.to_string(),
            change.trait_points,
            change.rank.as_deref(),
            change.mastery.as_deref(),
            change.employer.as_deref(),
            change.slotted_at,
        ]);
        let holdings = self.each(|player| &player.holdings);
        execute_by_column!(transaction, "../sql/upsert_holdings.sql", holdings, |(
            world,
            player,
            holding,
            (level, until),
        )| [
            *world,
            *player,
            holding.kind,
            holding.profession.as_deref().unwrap_or_default(),
            holding.name.as_str(),
            level.map(|level| level as i32),
            until.map(system_time),
        ]);
        Ok(())
    }

    fn player(&mut self, world: &Id, player: &Id) -> &mut PlayerChange {
        if self
            .players
            .get_index(self.latest)
            .is_none_or(|(latest, _)| (&latest.0, &latest.1) != (world, player))
        {
            let entry = self.players.entry((world.clone(), player.clone()));
            self.latest = entry.index();
            entry.or_default();
        }
        &mut self.players[self.latest]
    }

    /// One of every player's lists, as rows that start with the world and the player.
    fn each<K, V>(&self, list: impl Fn(&PlayerChange) -> &Few<K, V>) -> Vec<(&str, &str, &K, &V)> {
        let rows = self.players.iter().flat_map(|((world, player), change)| {
            list(change).iter().map(move |(key, value)| (world.as_str(), player.as_str(), key, value))
        });
        rows.collect()
    }
}

impl PlayerChange {
    fn add(&mut self, position: i64, outcome: &Outcome) {
        let gauges = outcome.gauges();
        self.gauges = self.gauges.with(gauges);
        self.energy_position = gauges.energy.map(|_| position).or(self.energy_position);
        for gained in outcome.skill_xp() {
            self.skills.or_default(&gained.skill).0 += gained.amount;
        }
        for reached in outcome.skill_levels() {
            self.skills.or_default(&reached.skill).1 = Some(reached.level);
        }
        let jobs = &mut self.jobs;
        match outcome {
            Outcome::JobsImported(imported) => self.add_import(position, imported),
            Outcome::PayoutIssued(receipt) => {
                let job = jobs.or_default(&receipt.profession);
                job.xp += receipt.xp;
                job.trait_points += receipt.trait_gain as i64;
            }
            Outcome::XpGained(gained) => jobs.or_default(&gained.profession).xp += gained.amount,
            Outcome::RankReached(reached) | Outcome::RankKept(reached) | Outcome::RankLost(reached) => {
                jobs.or_default(&reached.profession).rank = Some(reached.rank.clone())
            }
            Outcome::ReversalApplied(applied) => {
                applied.xp.iter().for_each(|xp| jobs.or_default(&xp.profession).xp -= xp.amount)
            }
            Outcome::SlotFilled(slot) => {
                jobs.or_default(&slot.profession).slotted_at = Some(position * SLOTS_AN_EVENT)
            }
            Outcome::SlotEmptied(slot) => jobs.or_default(&slot.profession).slotted_at = Some(0),
            Outcome::MasteryGained(gained) => {
                jobs.or_default(&gained.profession).mastery = Some(gained.mastery.clone())
            }
            Outcome::EmploymentBegan(post) => {
                jobs.or_default(&post.profession).employer = Some(post.company.to_string())
            }
            Outcome::EmploymentEnded(post) => {
                jobs.or_default(&post.profession).employer = Some(String::new())
            }
            Outcome::ShiftChanged(shift) => self.clocked_in = Some(shift.clocked_in),
            Outcome::ZonesRevealed(_) => self.reveal_tokens -= 1,
            Outcome::ItemPurchased(purchase) => self.add_purchase(purchase),
            Outcome::AbilityUsed(used) if used.ready_at.is_some() => {
                let holding = Holding {
                    kind: "cooldown",
                    profession: Some(used.profession.clone()),
                    name: used.ability.clone(),
                };
                *self.holdings.or_default(&holding) = (None, used.ready_at);
            }
            // The rest show in the history alone.
            _ => {}
        }
    }

    fn add_import(&mut self, position: i64, JobsImported { bought, slotted, jobs }: &JobsImported) {
        for name in bought.iter().cloned() {
            self.holdings.or_default(&Holding { kind: "slot", profession: None, name });
        }
        for (place, profession) in (position * SLOTS_AN_EVENT..).zip(slotted) {
            self.jobs.or_default(profession).slotted_at = Some(place);
        }
        for imported in jobs {
            let job = self.jobs.or_default(&imported.profession);
            job.xp += imported.xp;
            job.rank = imported.rank.clone().or(job.rank.take());
            job.mastery = imported.mastery.clone().or(job.mastery.take());
        }
    }

    fn add_purchase(&mut self, Purchase { item, effect, level, until, .. }: &Purchase) {
        let (kind, name) = match effect {
            Effect::Slot => ("slot", item.clone()),
            Effect::Booster | Effect::CooldownPass | Effect::TraitBoost => {
                ("timer", Id::literal(effect.as_str()))
            }
            Effect::RevealToken => return self.reveal_tokens += 1,
            Effect::Exchange | Effect::Hook => return,
        };
        *self.holdings.or_default(&Holding { kind, profession: None, name }) = (*level, *until);
    }
}

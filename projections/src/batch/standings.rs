//! The rows that change: balances, players, jobs, skills and holdings.
//!
//! Each is written once a batch, however often it moved.

use tokio_postgres::Transaction;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, Effect, Gauges, Outcome, Purchase},
    input::{Event, Input},
    ledger::Account,
};
use tollgate_runtime::Names;

use super::{execute_by_column, system_time};
use crate::Error;

#[derive(Default)]
pub(super) struct Standings {
    /// By world, account and currency.
    balances: Map<(Id, Account, Id), Amount>,
    players: Map<WorldPlayer, PlayerChange>,
    jobs: Map<(WorldPlayer, Id), JobChange>,
    /// With the XP gained and the level reached.
    skills: Map<(WorldPlayer, Id), (Amount, Option<u32>)>,
    /// With a level and an end, where they have one.
    holdings: Map<(WorldPlayer, Holding), (Option<u32>, Option<Timestamp>)>,
}

type WorldPlayer = (Id, Id);

/// `None` leaves a column as it was.
#[derive(Default)]
struct PlayerChange {
    first_seen: Option<Timestamp>,
    last_seen: Option<Timestamp>,
    joined: bool,
    name: Option<String>,
    sim: Option<bool>,
    clocked_in: Option<bool>,
    reveal_tokens: i64,
    gauges: Gauges,
}

#[derive(Default)]
struct JobChange {
    xp: Amount,
    trait_points: i64,
    rank: Option<Id>,
    mastery: Option<Id>,
    /// Empty for none.
    employer: Option<String>,
    /// The position of the event that filled the slot, which orders the slots, or 0 for none.
    slotted_at: Option<i64>,
}

#[derive(PartialEq, Eq, Hash)]
struct Holding {
    kind: &'static str,
    profession: Option<Id>,
    name: Id,
}

impl Standings {
    pub(super) fn add_input(&mut self, Event { world, player, at, body, .. }: &Event) {
        let Some(player) = player else { return };
        let change = self.players.entry((world.clone(), player.clone())).or_default();
        (change.first_seen, change.last_seen) =
            (change.first_seen.or(Some(*at)), change.last_seen.max(Some(*at)));
        if let Input::PlayerJoined(joined) = body {
            (change.joined, change.sim) = (true, joined.sim.or(change.sim));
        }
    }

    pub(super) fn add_derived(&mut self, position: i64, derived: &Derived) {
        let world = &derived.world;
        for entry in derived.moves() {
            *self.balances.entry((world.clone(), entry.from, entry.currency.clone())).or_default() -=
                entry.amount;
            *self.balances.entry((world.clone(), entry.to, entry.currency)).or_default() += entry.amount;
        }
        let Some(player) = &derived.player else { return };
        let who = (world.clone(), player.clone());
        for gained in derived.body.skill_xp() {
            self.skills.entry((who.clone(), gained.skill.clone())).or_default().0 += gained.amount;
        }
        let gauges = derived.body.gauges();
        if gauges != Gauges::default() {
            self.change_player(who.clone(), |player| player.gauges = player.gauges.with(gauges));
        }
        match &derived.body {
            Outcome::LevelReached(reached) => {
                self.skills.entry((who, reached.skill.clone())).or_default().1 = Some(reached.level)
            }
            Outcome::PayoutIssued(receipt) => {
                let job = self.job(who, &receipt.profession);
                job.xp += receipt.xp;
                job.trait_points += receipt.trait_gain as i64;
            }
            Outcome::XpGained(gained) => self.job(who, &gained.profession).xp += gained.amount,
            Outcome::RankReached(reached) | Outcome::RankKept(reached) => {
                self.job(who, &reached.profession).rank = Some(reached.rank.clone())
            }
            Outcome::SlotFilled(slot) => self.job(who, &slot.profession).slotted_at = Some(position),
            Outcome::SlotEmptied(slot) => self.job(who, &slot.profession).slotted_at = Some(0),
            Outcome::MasteryGained(gained) => {
                self.job(who, &gained.profession).mastery = Some(gained.mastery.clone())
            }
            Outcome::EmploymentBegan(post) => {
                self.job(who, &post.profession).employer = Some(post.company.to_string())
            }
            Outcome::EmploymentEnded(post) => self.job(who, &post.profession).employer = Some(String::new()),
            Outcome::ShiftChanged(shift) => {
                self.change_player(who, |player| player.clocked_in = Some(shift.clocked_in))
            }
            Outcome::ZonesRevealed(_) => self.change_player(who, |player| player.reveal_tokens -= 1),
            Outcome::ItemPurchased(purchase) => self.add_purchase(who, purchase),
            Outcome::AbilityUsed(used) => {
                let holding = Holding {
                    kind: "cooldown",
                    profession: Some(used.profession.clone()),
                    name: used.ability.clone(),
                };
                self.holdings.extend(used.ready_at.map(|ready_at| ((who, holding), (None, Some(ready_at)))));
            }
            // The rest show in the history alone.
            _ => {}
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

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), tokio_postgres::Error> {
        execute_by_column!(transaction, "../sql/upsert_balances.sql", self.balances, |(
            (world, account, currency),
            change,
        )| [
            world.as_str(),
            account.kind.as_str(),
            account.owner.as_str(),
            currency.as_str(),
            change.to_string(),
        ]);
        execute_by_column!(transaction, "../sql/upsert_players.sql", self.players, |(
            (world, player),
            change,
        )| [
            world.as_str(),
            player.as_str(),
            change.first_seen.map(system_time),
            change.last_seen.map(system_time),
            change.name.as_deref(),
            change.sim,
            change.clocked_in,
            change.reveal_tokens,
            change.gauges.energy.map(|energy| energy.to_string()),
            change.gauges.sleep_points.map(|points| points as i64),
        ]);
        execute_by_column!(transaction, "../sql/upsert_skills.sql", self.skills, |(
            ((world, player), skill),
            (xp, level),
        )| [
            world.as_str(),
            player.as_str(),
            skill.as_str(),
            xp.to_string(),
            level.map(|level| level as i32),
        ]);
        execute_by_column!(transaction, "../sql/upsert_jobs.sql", self.jobs, |(
            ((world, player), profession),
            change,
        )| [
            world.as_str(),
            player.as_str(),
            profession.as_str(),
            change.xp.to_string(),
            change.trait_points,
            change.rank.as_deref(),
            change.mastery.as_deref(),
            change.employer.as_deref(),
            change.slotted_at,
        ]);
        execute_by_column!(transaction, "../sql/upsert_holdings.sql", self.holdings, |(
            ((world, player), holding),
            (level, until),
        )| [
            world.as_str(),
            player.as_str(),
            holding.kind,
            holding.profession.as_deref().unwrap_or_default(),
            holding.name.as_str(),
            level.map(|level| level as i32),
            until.map(system_time),
        ]);
        Ok(())
    }

    fn add_purchase(&mut self, who: WorldPlayer, Purchase { item, effect, level, until, .. }: &Purchase) {
        let (kind, name) = match effect {
            Effect::Slot => ("slot", item.clone()),
            Effect::Booster | Effect::CooldownPass | Effect::TraitBoost => {
                ("timer", Id::literal(effect.as_str()))
            }
            Effect::RevealToken => return self.change_player(who, |player| player.reveal_tokens += 1),
            Effect::Exchange | Effect::Hook => return,
        };
        self.holdings.insert((who, Holding { kind, profession: None, name }), (*level, *until));
    }

    fn job(&mut self, who: WorldPlayer, profession: &Id) -> &mut JobChange {
        self.jobs.entry((who, profession.clone())).or_default()
    }

    fn change_player(&mut self, who: WorldPlayer, change: impl FnOnce(&mut PlayerChange)) {
        change(self.players.entry(who).or_default());
    }
}

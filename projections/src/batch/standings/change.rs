//! What one batch changes about one player.

use tollgate_collections::VecMap;
use tollgate_events::{
    Amount, Count, Id, Timestamp, Zone,
    derived::{DerivedBody, Effect, Gauges, JobsImported, Purchase, Revocation},
    limits,
};

use crate::batch::{holder::Money, work::Work};

/// More slots than one event can fill. An import fills several, and each gets a number of its own.
const MAX_SLOTS_PER_EVENT: i64 = limits::EVENT_BYTES as i64 / 4;

/// `None` leaves a column as it was.
#[derive(Default)]
pub(super) struct PlayerChange {
    pub first_seen: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
    /// The `at` of the input that arrived last, or of a later `revoked_at` that followed it.
    pub arrived_at: Option<Timestamp>,
    /// When a reversal last cut a timer short.
    pub revoked_at: Option<Timestamp>,
    pub is_imported: bool,
    /// A transaction can give to a player who has had no event.
    pub is_granted_to: bool,
    pub name: Option<String>,
    pub sim: Option<bool>,
    pub clocked_in: Option<bool>,
    pub reveal_tokens: i64,
    pub work: Work,
    pub gauges: Gauges,
    /// The position of the event that set the energy.
    pub energy_position: Option<i64>,
    /// The same for the health.
    pub health_position: Option<i64>,
    /// When the run steps were set.
    pub ran_at: Option<Timestamp>,
    pub zone: Option<Zone>,
    /// By currency.
    pub money: VecMap<Id, Money>,
    pub jobs: VecMap<Id, JobChange>,
    /// For each skill, the XP gained and the level reached.
    pub skills: VecMap<Id, (Amount, Option<u32>)>,
    /// `None` for one that was taken away.
    pub holdings: VecMap<Holding, Option<Terms>>,
}

/// A level and an end, where a holding has them.
pub(super) type Terms = (Option<u32>, Option<Timestamp>);

#[derive(Default)]
pub(super) struct JobChange {
    pub xp: Amount,
    pub trait_points: i64,
    pub rank: Option<Id>,
    /// Empty for none.
    pub mastery: Option<String>,
    /// Empty for none.
    pub employer: Option<String>,
    /// Rises with the position of the event that filled the slot, and so orders the slots. It is 0 for none.
    pub slotted_at: Option<i64>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Holding {
    pub kind: &'static str,
    pub profession: Option<Id>,
    pub name: Id,
}

impl PlayerChange {
    pub(super) fn add(&mut self, position: i64, body: &DerivedBody) {
        let gauges = body.gauges();
        self.gauges = self.gauges.with(gauges);
        self.energy_position = gauges.energy.map(|_| position).or(self.energy_position);
        self.health_position = gauges.health.map(|_| position).or(self.health_position);
        for gained in body.skill_xp() {
            self.skills.or_default(&gained.skill).0 += gained.amount;
        }
        for reached in body.skill_levels() {
            self.skills.or_default(&reached.skill).1 = Some(reached.level);
        }
        let jobs = &mut self.jobs;
        match body {
            DerivedBody::JobsImported(imported) => self.add_import(position, imported),
            DerivedBody::PayoutIssued(receipt) => {
                let job = jobs.or_default(&receipt.profession);
                job.xp += receipt.xp;
                job.trait_points += receipt.trait_gain as i64;
            }
            DerivedBody::XpGained(gained) => {
                jobs.or_default(&gained.profession).xp += gained.amount
            }
            DerivedBody::RankReached(reached)
            | DerivedBody::RankKept(reached)
            | DerivedBody::RankLost(reached) => {
                jobs.or_default(&reached.profession).rank = Some(reached.rank.clone())
            }
            DerivedBody::ReversalApplied(applied) => {
                if let Some(xp) = &applied.xp {
                    let job = jobs.or_default(&xp.profession);
                    job.xp -= xp.amount;
                    job.trait_points -= applied.trait_points as i64;
                }
            }
            DerivedBody::ReversalLifted(lifted) => {
                if let Some(xp) = &lifted.xp {
                    let job = jobs.or_default(&xp.profession);
                    job.xp += xp.amount;
                    job.trait_points += lifted.trait_points as i64;
                }
            }
            DerivedBody::SkillUntrained(lost) => {
                self.skills.or_default(&lost.skill).0 -= lost.amount
            }
            DerivedBody::SlotFilled(slot) => {
                jobs.or_default(&slot.profession).slotted_at = Some(position * MAX_SLOTS_PER_EVENT)
            }
            DerivedBody::SlotEmptied(slot) => {
                jobs.or_default(&slot.profession).slotted_at = Some(0)
            }
            DerivedBody::MasteryGained(gained) => {
                jobs.or_default(&gained.profession).mastery = Some(gained.mastery.to_string())
            }
            DerivedBody::MasteryLost(lost) => {
                jobs.or_default(&lost.profession).mastery = Some(String::new())
            }
            DerivedBody::EmploymentBegan(post) => {
                jobs.or_default(&post.profession).employer = Some(post.company.to_string())
            }
            DerivedBody::EmploymentEnded(post) => {
                jobs.or_default(&post.profession).employer = Some(String::new())
            }
            DerivedBody::ShiftChanged(shift) => self.clocked_in = Some(shift.clocked_in),
            DerivedBody::ZoneEntered(entered) => self.zone = Some(entered.zone),
            DerivedBody::ZonesRevealed(_) => self.reveal_tokens -= 1,
            // What is backdated gives way to the timer or the cooldown that is held.
            DerivedBody::ItemPurchased(purchase) if !purchase.backdated => {
                self.add_purchase(purchase)
            }
            DerivedBody::ItemRevoked(revocation) => self.add_revocation(revocation),
            DerivedBody::AbilityUsed(used) if used.ready_at.is_some() && !used.backdated => {
                self.set_cooldown(&used.profession, &used.ability, used.ready_at)
            }
            DerivedBody::CooldownShortened(cut) if !cut.backdated => {
                self.set_cooldown(&cut.profession, &cut.ability, Some(cut.ready_at))
            }
            DerivedBody::SegmentEntered(entered) if !entered.backdated => {
                self.set_segment(&entered.segment, Some((None, entered.until)), None)
            }
            DerivedBody::SegmentExited(exited) if !exited.backdated => self.set_segment(
                &exited.segment,
                None,
                exited.opted_out.then_some((None, None)),
            ),
            // Other events change no standing.
            _ => {}
        }
    }

    fn add_import(
        &mut self,
        position: i64,
        JobsImported {
            bought,
            slotted,
            jobs,
        }: &JobsImported,
    ) {
        for name in bought.iter().cloned() {
            *self.holdings.or_default(&Holding {
                kind: "slot",
                profession: None,
                name,
            }) = Some((None, None));
        }
        for (place, profession) in (position * MAX_SLOTS_PER_EVENT..).zip(slotted) {
            self.jobs.or_default(profession).slotted_at = Some(place);
        }
        for imported in jobs {
            let job = self.jobs.or_default(&imported.profession);
            job.xp += imported.xp;
            job.rank = imported.rank.clone().or(job.rank.take());
            job.mastery = imported
                .mastery
                .as_ref()
                .map(Id::to_string)
                .or(job.mastery.take());
        }
    }

    fn add_purchase(&mut self, purchase: &Purchase) {
        self.reveal_tokens += tokens(purchase.effect, purchase.count);
        if let Some(holding) = Holding::of_item(&purchase.item, purchase.effect) {
            *self.holdings.or_default(&holding) = Some((purchase.level, purchase.until));
        }
    }

    /// Other purchases may keep a timer running.
    fn add_revocation(&mut self, revoked: &Revocation) {
        self.reveal_tokens -= tokens(revoked.effect, revoked.count);
        if let Some(holding) = Holding::of_item(&revoked.item, revoked.effect) {
            *self.holdings.or_default(&holding) =
                revoked.until.map(|_| (revoked.level, revoked.until));
        }
    }

    fn set_segment(&mut self, segment: &Id, joined: Option<Terms>, opted_out: Option<Terms>) {
        for (kind, terms) in [("segment", joined), ("opt_out", opted_out)] {
            let holding = Holding {
                kind,
                profession: None,
                name: segment.clone(),
            };
            *self.holdings.or_default(&holding) = terms;
        }
    }

    fn set_cooldown(&mut self, profession: &Id, ability: &Id, ready_at: Option<Timestamp>) {
        let holding = Holding {
            kind: "cooldown",
            profession: Some(profession.clone()),
            name: ability.clone(),
        };
        *self.holdings.or_default(&holding) = Some((None, ready_at));
    }
}

fn tokens(effect: Effect, count: Option<Count>) -> i64 {
    i64::from(effect == Effect::RevealToken) * i64::from(Count::or_one(count))
}

impl Holding {
    fn of_item(item: &Id, effect: Effect) -> Option<Self> {
        let (kind, name) = match effect {
            Effect::Slot => ("slot", item.clone()),
            Effect::Booster | Effect::CooldownPass | Effect::TraitBoost => {
                ("timer", Id::literal(effect.as_str()))
            }
            Effect::RevealToken
            | Effect::Exchange
            | Effect::Goods
            | Effect::Loot
            | Effect::Hook => return None,
        };
        Some(Self {
            kind,
            profession: None,
            name,
        })
    }
}

//! An honest player of one profession. A farmer is one whose session is set by its bedtime.

use tollgate_events::{
    Amount, Count, Id, Measure,
    derived::{DerivedBody, Effect},
    input::{AbilityTrigger, Action, CompanyChoice, Empty, Founding, Input, MasteryChoice, Order},
};

use super::{
    Environment, Schedule, is_dark,
    knowledge::{Knowledge, Task},
};
use crate::{HOUR_S, MINUTE_S, Seconds, link::action_at, numbered, rng::Rng};

const MEALS_PER_SESSION: u32 = 2;
/// The price of each point of energy that a meal gives.
const FOOD_PRICE: u32 = 1;
/// What a worker pays in repairs for each action of a session.
const REPAIR_PRICE: Amount = Amount::whole(2);
/// A luxury is bought only with this many times its price in the wallet.
const SAVINGS_FACTOR: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bedtime {
    /// Is still up when the night ends.
    Never,
    Early,
    /// At about one in the morning.
    Late,
}

pub(super) struct Worker {
    pub id: Id,
    profession: Id,
    schedule: Schedule,
    bedtime: Option<Bedtime>,
    likes_companies: bool,
    tasks: Vec<Task>,
    /// The worker's tool, with the energy that a swing costs.
    tool: Option<(Id, Amount)>,
    session: Option<Session>,
    /// The energy that the results last reported.
    energy: Option<Amount>,
    is_worn_out: bool,
    is_employed: bool,
    /// A rank that it has just reached.
    promoted_to: Option<Id>,
}

struct Session {
    until: Seconds,
    at: (i64, i64),
    task: usize,
    left_in_run: u32,
    actions: u32,
    meals: u32,
}

impl Bedtime {
    pub(super) const ALL: [Self; 3] = [Self::Never, Self::Early, Self::Late];

    pub(super) fn schedule(self, rng: &mut Rng) -> Schedule {
        let starts_s = match self {
            Self::Never => rng.between(HOUR_S + 36 * MINUTE_S, HOUR_S + 40 * MINUTE_S),
            Self::Early => rng.between(17 * HOUR_S, 22 * HOUR_S),
            Self::Late => rng.between(30 * MINUTE_S, HOUR_S),
        };
        Schedule {
            starts_s,
            lasts_s: 25 * MINUTE_S,
        }
    }
}

impl Worker {
    pub(super) fn new(
        id: Id,
        profession: Id,
        schedule: Schedule,
        bedtime: Option<Bedtime>,
        likes_companies: bool,
        knowledge: &Knowledge,
    ) -> Self {
        Self {
            tasks: knowledge.tasks(&profession),
            tool: knowledge.tiring_tool(&profession),
            energy: knowledge
                .preset
                .energy
                .as_ref()
                .map(|energy| energy.max.amount()),
            id,
            profession,
            schedule,
            bedtime,
            likes_companies,
            session: None,
            is_worn_out: false,
            is_employed: false,
            promoted_to: None,
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.session.is_some()
    }

    pub(super) fn observe(&mut self, outcome: &DerivedBody) {
        let gauges = outcome.gauges();
        self.energy = gauges.energy.or(self.energy);
        self.is_worn_out |= gauges.sleep_points == Some(0);
        match outcome {
            DerivedBody::EffortRefused(_) => self.is_worn_out = true,
            DerivedBody::EmploymentBegan(_) => self.is_employed = true,
            DerivedBody::RankReached(reached) => self.promoted_to = Some(reached.rank.clone()),
            _ => {}
        }
    }

    pub(super) fn act(&mut self, env: &mut Environment) -> Seconds {
        let now = env.link.now();
        let mut session = match self.session.take() {
            Some(session) if now >= session.until => return self.finish(&session, env),
            Some(session) => session,
            None => return self.begin(env),
        };
        let lacks_energy = self
            .tool
            .as_ref()
            .zip(self.energy)
            .is_some_and(|((_, cost), energy)| energy < *cost);
        let carries_on = match (self.is_worn_out, lacks_energy) {
            (true, _) => false,
            (false, true) => self.eat(&mut session, env),
            (false, false) => self.work(&mut session, env),
        };
        if !carries_on && self.bedtime != Some(Bedtime::Never) {
            return self.finish(&session, env);
        }
        self.session = Some(session);
        now + env.rng.between(5, 13)
    }

    fn begin(&mut self, env: &mut Environment) -> Seconds {
        let now = env.link.now();
        self.is_worn_out = false;
        env.link.log_in(&self.id);
        // A worker makes at most one large purchase here, since it learns its balance only from the
        // results.
        let company = self.seek_company(env);
        let is_founding = matches!(company, Some(Input::CompanyFounded(_)));
        let shift =
            (self.is_employed || company.is_some()).then_some(Input::ShiftStarted(Empty {}));
        let purchase = if is_founding { None } else { self.shop(env) };
        for request in [company, shift, purchase, self.use_ability(&env.knowledge)]
            .into_iter()
            .flatten()
        {
            env.link.send(&self.id, request);
        }
        let at = (
            env.rng.between(-50_000, 50_000),
            env.rng.between(-50_000, 50_000),
        );
        self.session = Some(Session {
            until: now + self.schedule.lasts_s,
            at,
            task: 0,
            left_in_run: 0,
            actions: 0,
            meals: 0,
        });
        now + 2
    }

    fn seek_company(
        &self,
        Environment {
            link, knowledge, ..
        }: &mut Environment,
    ) -> Option<Input> {
        let companies = &knowledge.payout.payout.companies;
        let entry = knowledge.payout.professions.get(&self.profession)?;
        if !self.likes_companies || self.is_employed || !companies.enabled || !entry.earns_coins {
            return None;
        }
        if let Some(company) = knowledge.companies.get(&self.profession) {
            return Some(Input::CompanyJoined(CompanyChoice {
                company: company.clone(),
            }));
        }
        let charter = entry
            .charters
            .as_ref()
            .map_or(Some(&self.profession), |charters| charters.first())?
            .clone();
        let can_found = link.balance(&self.id) >= companies.founding_cost.amount();
        (can_found && knowledge.chartered.insert(self.profession.clone())).then(|| {
            Input::CompanyFounded(Founding {
                company: numbered(&self.id, "and-co"),
                charter,
            })
        })
    }

    /// Mostly buys the lowest booster, which repays itself in a session, and now and then another
    /// item.
    fn shop(
        &self,
        Environment {
            link,
            knowledge,
            rng,
            ..
        }: &mut Environment,
    ) -> Option<Input> {
        let earns_coins = knowledge
            .payout
            .professions
            .get(&self.profession)?
            .earns_coins;
        let wish = match rng.below(10) {
            0..=2 if earns_coins => Effect::Booster,
            3 => Effect::TraitBoost,
            4 => Effect::CooldownPass,
            5 => Effect::RevealToken,
            _ => return None,
        };
        let (item, _) = knowledge.payout.shop.iter().find(|(_, item)| {
            item.effect == wish
                && item
                    .currency
                    .as_ref()
                    .is_none_or(|currency| currency == link.currency())
                && item.price.amount().times(SAVINGS_FACTOR) <= link.balance(&self.id)
        })?;
        Some(Input::ShopOrdered(Order {
            item: item.clone(),
            level: (wish == Effect::Booster).then_some(Count(1)),
            count: None,
        }))
    }

    fn use_ability(&self, knowledge: &Knowledge) -> Option<Input> {
        let entry = knowledge
            .payout
            .professions
            .get(&self.profession)
            .filter(|entry| !entry.abilities.is_empty())?;
        Some(Input::AbilityTriggered(AbilityTrigger {
            tool: entry.tools.first()?.clone(),
            ability: None,
            found: None,
        }))
    }

    /// Performs one action, and returns whether there was any work to do.
    fn work(
        &mut self,
        session: &mut Session,
        Environment {
            link,
            rng,
            knowledge,
            ..
        }: &mut Environment,
    ) -> bool {
        if self.promoted_to.take().as_ref() == Some(&knowledge.payout.payout.masteries.rank)
            && let Some(entry) = knowledge.payout.professions.get(&self.profession)
            && let Some(mastery) = entry.masteries.keys().next().cloned()
        {
            link.send(
                &self.id,
                Input::MasterySelected(MasteryChoice {
                    profession: self.profession.clone(),
                    mastery,
                }),
            );
        }
        if session.left_in_run == 0 {
            let places: Vec<_> = (0..self.tasks.len()).collect();
            let Some(&task) = rng.weighted(&places, |place| self.tasks[*place].weight) else {
                return false;
            };
            session.task = task;
            session.left_in_run = 1 + rng.below(self.tasks[task].longest_run);
        }
        let task = &self.tasks[session.task];
        let stride = if task.once_per_chunk {
            16
        } else {
            rng.between(1, 3)
        };
        session.at = (session.at.0 + stride, session.at.1 + rng.between(-2, 2));
        session.left_in_run -= 1;
        session.actions += 1;
        let tool = self.tool.as_ref().map(|(tool, _)| tool.clone());
        let action = Action {
            night: is_dark(link.now()),
            health: rng.percent(2).then_some(Measure::from_millionths(250_000)),
            failed: (tool.is_some() && rng.percent(3)).then_some(true),
            tool,
            ..action_at(task.action.clone(), session.at.0, session.at.1)
        };
        link.act(&self.id, action);
        true
    }

    /// Buys and eats the most filling meal that it can afford, and returns whether it did.
    fn eat(
        &self,
        session: &mut Session,
        Environment {
            link, knowledge, ..
        }: &mut Environment,
    ) -> bool {
        if session.meals >= MEALS_PER_SESSION {
            return false;
        }
        let menu = knowledge
            .preset
            .foods
            .iter()
            .map(|(item, food)| (item, food.energy.amount().times(FOOD_PRICE)));
        let affordable =
            menu.filter(|(_, price)| price.times(SAVINGS_FACTOR) <= link.balance(&self.id));
        let Some((item, price)) = affordable.max_by_key(|(_, price)| *price) else {
            return false;
        };
        if !link.spend(&self.id, price, "food") {
            return false;
        }
        session.meals += 1;
        link.send(
            &self.id,
            Input::FoodConsumed(tollgate_events::input::Meal {
                item: item.clone(),
                from: None,
            }),
        );
        true
    }

    fn finish(&mut self, session: &Session, Environment { link, .. }: &mut Environment) -> Seconds {
        link.spend(
            &self.id,
            REPAIR_PRICE
                .times(session.actions)
                .min(link.balance(&self.id)),
            "repairs",
        );
        if self.is_employed {
            link.send(&self.id, Input::ShiftEnded(Empty {}));
        }
        link.send(&self.id, Input::BedEntered(Empty {}));
        // Energy comes back only to those who are connected and in bed when the night ends.
        if self.tool.is_none() {
            link.log_out(&self.id);
        }
        self.schedule.next_after(link.now())
    }
}

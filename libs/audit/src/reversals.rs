//! Checks that each stored reversal undoes what the event that it names really gave.

use serde_json::json;
use tollgate_engine::reversal;
use tollgate_events::{
    Edition, Id, Map, Service,
    derived::{BareDerived, Derived, DerivedBody},
    input::{Event, Record, Reversal, Reversed, Undone},
};
use tollgate_host::history::History;
use tollgate_log::{LogError, Logs, Partition};
use uuid::Uuid;

use crate::{Report, Scope};

/// What a reversal in the log says that it undoes, and what the logs turn out to say.
#[derive(Debug)]
pub(crate) struct Claim {
    world: Id,
    cause: Id,
    position: u64,
    order: Reversal,
    found: Found,
}

#[derive(Debug)]
enum Found {
    /// By the gateway, and then by the audit.
    Undone(Option<Box<Undone>>, Option<Undone>),
    /// Edition 1 stored only the order's own `of`.
    Reversed(Option<Reversed>),
}

#[derive(PartialEq, Eq, Hash)]
enum Name {
    Input(Id),
    Derived(Uuid),
}

impl Claim {
    /// `paid` is what payout recorded for `input`.
    pub(crate) fn of(
        position: u64,
        input: &Record,
        edition: impl FnOnce() -> Edition,
        paid: &[BareDerived],
    ) -> Option<Self> {
        let order = input.event.body.reversal()?;
        let is_applied =
            |event: &BareDerived| matches!(event.body, DerivedBody::ReversalApplied(_));
        let found = if reversal::is_checked(&input.event.body, edition()) {
            Found::Undone(input.undoes.clone(), None)
        } else {
            paid.iter()
                .any(is_applied)
                .then_some(Found::Reversed(None))?
        };
        Some(Self {
            world: input.event.world.clone(),
            cause: input.event.origin().clone(),
            position,
            order: order.clone(),
            found,
        })
    }

    fn name(&self) -> Option<Name> {
        let derived = self.order.of.as_ref().map(|of| Name::Derived(of.event));
        derived.or_else(|| self.order.event.clone().map(Name::Input))
    }

    /// A later event with the same id takes the place of an earlier one.
    fn meet(&mut self, named: &Event, caused: &[Derived]) {
        match &mut self.found {
            Found::Undone(_, logged) => {
                *logged = reversal::resolve(&self.order, named, caused).ok()
            }
            Found::Reversed(logged) => {
                let id = self.order.of.as_ref().map(|of| of.event);
                let mut results = reversal::parts(&named.id, caused)
                    .into_iter()
                    .map(|part| part.of);
                *logged = results.find(|of| Some(of.event) == id);
            }
        }
    }

    fn report(&self, scope: &Scope, report: &mut Report) {
        let of = self.order.of.as_ref();
        let (key, player, logged, claimed) = match &self.found {
            Found::Undone(stored, logged) => {
                let first = stored.as_ref().and_then(|undone| undone.parts.first());
                let player = first.map(|part| &part.of).or(of).map(|of| &of.player);
                // With nothing stored either, the order itself is what the logs do not bear out.
                let claimed = stored
                    .as_ref()
                    .map_or(json!(self.order), |stored| json!(stored));
                ("undoes", player, json!(logged), claimed)
            }
            Found::Reversed(logged) => ("of", of.map(|of| &of.player), json!(logged), json!(of)),
        };
        let side = |value| json!({ "world": self.world, "cause": self.cause, "player": player, key: value });
        let id = of.map(|of| Id::from(of.event)).or(self.order.event.clone());
        let subject = format!("the reversal of {}", id.as_deref().unwrap_or_default());
        report.compare(scope, "payout", &subject, &side(logged), &side(claimed));
    }
}

/// Memory follows the reversals and not history: the check of the logs gathered them, and here they are looked for.
pub(crate) async fn verify(
    logs: &impl Logs,
    partition: Partition,
    scope: &Scope,
    report: &mut Report,
) -> Result<(), LogError> {
    let mut claims = std::mem::take(&mut report.claims);
    let Some(last) = claims.iter().map(|claim| claim.position).max() else {
        return Ok(());
    };
    let mut by_name = Map::<Name, Vec<usize>>::default();
    for (place, claim) in claims.iter().enumerate() {
        if let Some(name) = claim.name() {
            by_name.entry(name).or_default().push(place);
        }
    }
    let services = [Service::Progression, Service::Payout];
    let mut history = History::open(logs, partition, scope.world.as_ref(), &services).await?;
    while history.position() < last
        && let Some(commit) = history.next().await?
    {
        for mut answered in commit {
            let caused = answered.take_results();
            let event = &answered.input.event;
            let derived = caused.iter().map(|event| Name::Derived(event.id));
            for name in derived.chain([Name::Input(event.id.clone())]) {
                for place in by_name.get(&name).into_iter().flatten() {
                    let claim = &mut claims[*place];
                    if claim.world == event.world && answered.position < claim.position {
                        claim.meet(event, &caused);
                    }
                }
            }
        }
    }
    claims.iter().for_each(|claim| claim.report(scope, report));
    Ok(())
}

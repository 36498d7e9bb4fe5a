//! Reads what a reversal would undo from the log, and checks that those in the log undid what they say.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use tollgate_engine::Economy;
use tollgate_events::{
    Amount, Id, Map, Service, Set,
    derived::{Derived, DerivedBody},
    input::{Record, Reversed},
    ledger::{Account, AccountKind},
};
use tollgate_host::{
    join::{EVERYTHING, Recorded},
    replay::Replay,
};
use tollgate_log::{Broker, LogError, Logs, Partition};
use uuid::Uuid;

use crate::{Report, Scope};

/// Which events to reverse: those in the scope, narrowed by whichever of the rest are given.
pub struct Selection {
    pub scope: Scope,
    /// The id of an input, or of a derived event.
    pub id: Option<Id>,
    /// The key that sent the input.
    pub key: Option<Id>,
}

#[derive(Default, Serialize)]
pub struct Plan {
    /// Newest first, so that coins come back along the way that they went.
    pub reversals: Vec<Reversed>,
    pub already_reversed: u64,
    /// What each account that was paid has paid out since, by currency and recipient.
    pub went_next: Vec<Onward>,
}

#[derive(Serialize)]
pub struct Onward {
    pub from: Account,
    pub to: Account,
    pub currency: Id,
    pub amount: Amount,
}

/// What a reversal in the log says that it undid.
#[derive(Debug)]
pub(crate) struct Claim {
    pub world: Id,
    pub cause: Id,
    pub of: Reversed,
}

pub async fn plan(
    broker: &Broker,
    world: &Id,
    Selection { scope, id, key }: &Selection,
) -> Result<Plan> {
    let mut chosen = Map::<Uuid, Option<Reversed>>::default();
    let mut already_reversed = 0;
    let mut paid = Set::default();
    let mut onward = Map::<(Account, Account, Id), Amount>::default();
    for_each_payout_event(
        broker,
        crate::partition_of(broker, world).await?,
        |input, event| {
            if event.world != *world {
                return;
            }
            for entry in event
                .coin_moves()
                .filter(|entry| paid.contains(&entry.from))
            {
                *onward
                    .entry((entry.from, entry.to, entry.currency))
                    .or_default() += entry.amount;
            }
            if let DerivedBody::ReversalApplied(applied) = &event.body {
                already_reversed += u64::from(
                    chosen
                        .get_mut(&applied.event)
                        .and_then(Option::take)
                        .is_some(),
                );
            }
            let is_chosen = scope.holds(Some(world), event.player.as_deref(), Some(event.at))
                && id
                    .as_ref()
                    .is_none_or(|id| *id == input.event.id || *id == Id::from(event.id))
                && key
                    .as_ref()
                    .is_none_or(|key| input.key.as_ref() == Some(key));
            if let Some(reversed) = is_chosen.then(|| Reversed::of(event)).flatten() {
                paid.extend(
                    reversed
                        .moves
                        .iter()
                        .map(|entry| entry.to.clone())
                        .filter(|to| to.kind != AccountKind::System),
                );
                chosen.insert(event.id, Some(reversed));
            }
        },
    )
    .await?;
    let went_next = onward
        .into_iter()
        .map(|((from, to, currency), amount)| Onward {
            from,
            to,
            currency,
            amount,
        });
    Ok(Plan {
        reversals: chosen.into_values().flatten().rev().collect(),
        already_reversed,
        went_next: went_next.collect(),
    })
}

/// Memory follows the reversals and not history: the check of the logs gathered them, and here they are looked for.
pub(crate) async fn verify(
    logs: &impl Logs,
    partition: Partition,
    scope: &Scope,
    report: &mut Report,
) -> Result<(), LogError> {
    let by_event = |claim: Claim| ((claim.world.clone(), claim.of.event), (claim, None));
    let mut claims: Map<_, _> = report.claims.drain(..).map(by_event).collect();
    if claims.is_empty() {
        return Ok(());
    }
    for_each_payout_event(logs, partition, |_, event| {
        if let Some((_, logged)) = claims.get_mut(&(event.world.clone(), event.id)) {
            *logged = Reversed::of(event);
        }
    })
    .await?;
    for (
        (_, id),
        (
            Claim {
                world,
                cause,
                of: claimed,
            },
            logged,
        ),
    ) in claims
    {
        let side = |of: Option<&Reversed>| json!({ "world": world, "cause": cause, "player": claimed.player, "of": of });
        report.compare(
            scope,
            "payout",
            &format!("the reversal of {id}"),
            &side(logged.as_ref()),
            &side(Some(&claimed)),
        );
    }
    Ok(())
}

async fn for_each_payout_event(
    logs: &impl Logs,
    partition: Partition,
    mut take: impl FnMut(&Record, &Derived),
) -> Result<(), LogError> {
    let mut replay = Replay::open::<Economy>(logs, partition).await?;
    replay.stop_at_tip().await?;
    while let Some((span, output)) = replay.next_stored(true).await? {
        Recorded::new(Service::Payout, [&output.body[..]], EVERYTHING)?.join(
            &span.inputs,
            EVERYTHING,
            |input, events| events.iter().for_each(|event| take(input, event)),
        )?;
    }
    Ok(())
}

//! Under other rules an event gives something else, and that is what its reversal takes back.

use std::borrow::Cow;

use anyhow::Result;
use tollgate_engine::reversal;
use tollgate_events::{
    Id, Map, Set,
    derived::Derived,
    input::{Part, Record, Reversal},
    ledger::AccountKind,
};
use tollgate_log::{Broker, Partition};
use uuid::Uuid;

use crate::replay::InputReader;

/// The derived events that a world's reversals name, so that only those are remembered.
pub(super) struct Named {
    events: Set<Uuid>,
    /// The input position up to which this is whole.
    pub through: u64,
}

/// What the inputs that are reversed later gave on one side, by the id of each real result.
#[derive(Default)]
pub(super) struct Given(Map<Uuid, Sides>);

struct Sides {
    real: Part,
    own: Vec<Part>,
}

impl Named {
    pub(super) async fn read(broker: &Broker, partition: Partition, world: &Id) -> Result<Self> {
        let mut events = Set::default();
        let mut inputs = InputReader::open(broker, partition).await?;
        while let Some(commit) = inputs.next(|name| name.starts_with("reversal.")).await? {
            let own = commit
                .iter()
                .filter(|(_, input)| input.event.world == *world);
            events.extend(own.filter_map(|(_, input)| named_by(input)));
        }
        Ok(Self {
            events,
            through: inputs.position(),
        })
    }

    /// Those among the real results of one input.
    pub(super) fn among(&self, input: &Id, happened: &[Derived]) -> Vec<Part> {
        if !happened.iter().any(|event| self.events.contains(&event.id)) {
            return Vec::new();
        }
        let mut parts = reversal::parts(input, happened);
        parts.retain(|part| self.events.contains(&part.of.event));
        parts
    }
}

impl Given {
    /// `named` are real results of the input that has `caused` these on this side.
    pub(super) fn note(&mut self, input: &Id, named: &[Part], caused: &[Derived]) {
        for real in named {
            let player = Some(&real.of.player);
            let own = reversal::parts(
                input,
                caused
                    .iter()
                    .filter(|event| event.player.as_ref() == player),
            );
            let real = real.clone();
            self.0.insert(real.of.event, Sides { real, own });
        }
    }

    /// `input` as this side takes it. `None` for a reversal of what gave nothing here.
    pub(super) fn adapt<'a>(&self, input: &'a Record) -> Option<Cow<'a, Record>> {
        let sides = named_by(input).and_then(|event| self.0.get(&event));
        let (Some(order), Some(Sides { real, own })) = (input.event.body.reversal(), sides) else {
            return Some(Cow::Borrowed(input));
        };
        let of = match &order.of {
            // Edition 1 took any amount at its word, and such a one has no counterpart.
            Some(of) if *of != real.of => return Some(Cow::Borrowed(input)),
            Some(_) => Some(counterpart(real, own)?.of.clone()),
            None => None,
        };
        let order = Reversal {
            of,
            ..order.clone()
        };
        let mut adapted = input.clone();
        if let Some(undone) = &mut adapted.undoes {
            **undone = reversal::select(&order, &undone.event, own.clone()).ok()?;
        }
        *adapted.event.body.reversal_mut()? = order;
        Some(Cow::Owned(adapted))
    }
}

/// One result of the input that a reversal names.
fn named_by(input: &Record) -> Option<Uuid> {
    let order = input.event.body.reversal()?;
    let first = || Some(&input.undoes.as_ref()?.parts.first()?.of);
    order.of.as_ref().or_else(first).map(|of| of.event)
}

/// Ids follow the order of an input's results, which other rules may change. So results are matched by what they are for.
fn counterpart<'a>(real: &Part, own: &'a [Part]) -> Option<&'a Part> {
    let currency = |part: &Part| part.of.moves.first().map(|entry| entry.currency.clone());
    // One order can trade with many players, and one import can bring many items.
    let goods = |part: &Part| {
        let first = part.of.goods.first().filter(|_| part.bought.is_none());
        first.map(|entry| {
            (
                entry.from.clone(),
                entry.to.clone(),
                entry.item.clone(),
                entry.instance.clone(),
            )
        })
    };
    let is_alike = |part: &&Part| {
        purpose(part) == purpose(real)
            && goods(part) == goods(real)
            && part.opened == real.opened
            && part.privilege == real.privilege
    };
    let mut alike = own.iter().filter(is_alike);
    match purpose(real) {
        // An import moves each currency for the same reason, and so does pooling.
        Some((reason, _)) if ["import", "shared"].contains(&reason.as_str()) => {
            alike.find(|part| currency(part) == currency(real))
        }
        _ if real.is_deal => alike
            .clone()
            .find(|part| part.of.moves == real.of.moves)
            .or_else(|| alike.next()),
        _ => alike.next(),
    }
}

/// Why it moved coins, and whether from a faucet. `None` for an input's main result: a payout, XP or a purchase.
fn purpose(part: &Part) -> Option<(&Id, bool)> {
    let is_main = part.of.xp.is_some() || part.bought.is_some();
    let entry = part.of.moves.first().filter(|_| !is_main)?;
    Some((&entry.reason, entry.from.kind == AccountKind::System))
}

//! What the tracer is fed: the moves of each input, and which of them are sources.

use tollgate_engine::reversal::{is_income, plan::Selection};
use tollgate_events::{
    Amount, Id, Set,
    derived::{Derived, DerivedBody},
    input::{FollowUp, Lot, Part},
    ledger::{Account, AccountKind, Asset, CLAWBACK, CoinMove, GoodsMove, RESTORED, REVERSAL},
};

/// A currency, a stack's item, or one instance.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stuff {
    pub asset: Asset,
    pub instance: Option<Id>,
}

impl Stuff {
    pub fn is_item(&self) -> bool {
        matches!(self.asset, Asset::Item(_))
    }

    pub(super) fn lot(&self, amount: Amount) -> Lot {
        let id = self.asset.id();
        Lot {
            amount,
            item: self.is_item().then(|| id.clone()),
            currency: (!self.is_item()).then(|| id.clone()),
            instance: self.instance.clone(),
        }
    }
}

/// One move.
#[derive(Debug, Clone, PartialEq)]
pub struct Leg {
    /// The same for the moves of one derived event, and for no other of that input.
    pub event: u64,
    pub cause: Id,
    /// The event's player. Only a move of wages needs it.
    pub player: Option<Id>,
    pub from: Account,
    pub to: Account,
    pub stuff: Stuff,
    pub amount: Amount,
    pub why: Why,
    /// For a move of a reversal or of its undoing: the derived event that was reversed.
    pub part: Option<Id>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Why {
    Source,
    Plain,
    /// To or from a wallet that all players share.
    Pooling,
    Clawback,
    /// With the id of the event that it undoes, where that is known.
    Reversal(Option<Id>),
    /// The clawback with this id is undone.
    Returned(Id),
    /// A reversal is undone.
    Restored,
}

impl Why {
    /// A game chooses its own reasons, so the types decide whether a reason means what it says.
    ///
    /// `undone` is the id of the input that a reversal names, and whether that was a clawback.
    pub fn of(
        reason: &str,
        event_type: &str,
        input_type: &str,
        undone: Option<(&Id, bool)>,
    ) -> Self {
        match (reason, input_type) {
            (CLAWBACK, "clawback.ordered") => Self::Clawback,
            (REVERSAL, "reversal.ordered") => match undone {
                Some((id, true)) => Self::Returned(id.clone()),
                // A follow-up's moves go by the id of the event that raised it, which a reversal does not record.
                Some((id, false)) if !FollowUp::reserves(id) => Self::Reversal(Some(id.clone())),
                _ => Self::Reversal(None),
            },
            (RESTORED, "reversal.undone") => Self::Restored,
            ("shared", _) if event_type == "coins.moved" => Self::Pooling,
            _ => Self::Plain,
        }
    }

    /// Whether staff caused the move.
    pub(super) fn is_correction(&self) -> bool {
        !matches!(self, Self::Source | Self::Plain | Self::Pooling)
    }
}

/// Those of `chosen`, the parts of one input that `selection` matches, which are followed.
///
/// A player's purchases are refunded only while they still hold them, which leaves nothing to follow.
pub fn source_parts<'a>(selection: &Selection, chosen: &'a [Part]) -> &'a [Part] {
    match (&selection.id, &selection.player) {
        (None, Some(player)) if !is_income(player, chosen) => &[],
        _ => chosen,
    }
}

impl Leg {
    /// The moves of all that one input caused. Each one's `event` is its event's place in `caused`.
    ///
    /// `clawbacks` has the ids of those before it.
    pub fn all_of(
        input_type: &str,
        caused: &[Derived],
        sources: &[Part],
        clawbacks: &Set<Id>,
    ) -> Vec<Self> {
        let mut undone = None;
        let mut part = None;
        let mut legs = Vec::new();
        for (place, event) in (0..).zip(caused) {
            // Each comes before the moves that it accounts for.
            if let DerivedBody::ReversalApplied(of) | DerivedBody::ReversalLifted(of) = &event.body
            {
                undone = of.input.as_ref().map(|id| (id, clawbacks.contains(id)));
                part = Some(Id::from(of.event));
            }
            let coins = event.coin_moves().map(of_coins);
            for (from, to, stuff, amount, reason) in
                coins.chain(event.goods_moves().into_iter().map(of_goods))
            {
                legs.push(Self {
                    event: place,
                    cause: event.cause.clone(),
                    player: event.player.clone(),
                    from,
                    to,
                    stuff,
                    amount,
                    why: Why::of(&reason, event.body.type_name(), input_type, undone),
                    part: part.clone(),
                });
            }
        }
        for part in sources {
            // A part has the moves of its own event, and for a sale or a purchase those of the next few.
            let first = caused.iter().position(|event| event.id == part.of.event);
            let first = first.unwrap_or_default() as u64;
            let mut rest = legs.partition_point(|leg| leg.event < first);
            let coins = part.of.moves.iter().cloned().map(of_coins);
            for (from, to, stuff, amount, _) in
                coins.chain(part.of.goods.iter().cloned().map(of_goods))
            {
                let is_it = |leg: &Self| {
                    (&leg.stuff, leg.amount, &leg.to) == (&stuff, amount, &to)
                        && leg.from.owner == from.owner
                };
                if let Some(place) = legs[rest..].iter().position(is_it) {
                    legs[rest + place].why = Why::Source;
                    rest += place + 1;
                }
            }
        }
        legs
    }

    pub(super) fn giver(&self) -> Account {
        self.holder(&self.from)
    }

    pub(super) fn taker(&self) -> Account {
        self.holder(&self.to)
    }

    /// Escrow and wages are their player's. So is a debt, in the moves that staff cause.
    fn holder(&self, account: &Account) -> Account {
        let by_staff = self.why.is_correction();
        match (account.kind, &self.player) {
            (AccountKind::Escrow, _) => Account {
                kind: AccountKind::Player,
                owner: account.owner.clone(),
            },
            (AccountKind::Company, Some(player)) => Account::player(player),
            _ => match by_staff.then(|| account.debtor()).flatten() {
                Some(debtor) => Account::player(&debtor),
                None => account.clone(),
            },
        }
    }
}

/// Whether it is a player or a group, and not a faucet or a sink.
pub(super) fn is_holder(account: &Account) -> bool {
    matches!(account.kind, AccountKind::Player | AccountKind::Group)
}

/// Whether it is the system account with this prefix, such as `fee:`.
pub(super) fn is_of_family(account: &Account, prefix: &str) -> bool {
    account.kind == AccountKind::System && account.owner.starts_with(prefix)
}

type Moved = (Account, Account, Stuff, Amount, Id);

fn of_coins(entry: CoinMove) -> Moved {
    let stuff = Stuff {
        asset: Asset::Currency(entry.currency),
        instance: None,
    };
    (entry.from, entry.to, stuff, entry.amount, entry.reason)
}

fn of_goods(entry: GoodsMove) -> Moved {
    let stuff = Stuff {
        asset: Asset::Item(entry.item),
        instance: entry.instance,
    };
    let count = entry.count.into();
    (entry.from, entry.to, stuff, count, entry.reason)
}

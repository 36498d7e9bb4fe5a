//! The words of double entry: every change of coins or items is a move of an asset between two accounts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use crate::{Amount, Count, Hex, Id, input::Lot};

codes! {
    #[derive(JsonSchema)]
    pub enum AccountKind {
        Player = "player",
        Company = "company",
        /// A guild's, or any other that players share.
        Group = "group",
        /// What a player has on hold, on offer, on the market, or waiting to be delivered.
        Escrow = "escrow",
        /// A town's common store.
        Bank = "bank",
        /// What a town's resident carries.
        Pack = "pack",
        /// What lies on one tile of a town's map.
        Ground = "ground",
        /// A town's loaded ammunition.
        Sentry = "sentry",
        /// A faucet or a sink. Only these go below zero.
        System = "system",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    pub kind: AccountKind,
    /// A player, a company, a group, a hex as `q,r`, or the name of a faucet or a sink. Empty for the bank and the sentry.
    #[schemars(with = "String")]
    pub owner: SmolStr,
}

/// The faucet that pays for actions.
pub const LABOUR: &str = "labour";
/// Where imported balances come from. They were earned elsewhere, so it is no faucet.
pub const OPENING: &str = "opening";
/// The sink of step 16.
pub const TAX: &str = "tax";
/// Where goods that the game keeps come from when a player hands them in, and go when they are delivered.
pub const GAME: &str = "game";
/// Where donated goods go, to come out of the town's own `donations`.
pub const TOWN: &str = "town";
/// Where food goes when it is eaten.
pub const MEALS: &str = "meals";

/// The reason of a reversal's moves.
pub const REVERSAL: &str = "reversal";
/// The reason of the moves that undo a reversal.
pub const RESTORED: &str = "restored";
/// The reason of the moves that take traced coins or goods from their holder.
pub const CLAWBACK: &str = "clawback";

codes! {
    #[derive(JsonSchema)]
    pub enum PartyKind {
        Player = "player",
        Group = "group",
        /// One of the game's own faucets or sinks.
        System = "system",
    }
}

requests! {
    /// An account, as a request names it.
    pub struct Party {
        pub kind: PartyKind,
        pub owner: Id,
    }
}

impl Party {
    /// The account that it gives from. A system's is `grant:OWNER`.
    pub fn source(&self) -> Account {
        self.account("grant")
    }

    /// The account that it receives into. A system's is `spend:OWNER`.
    pub fn target(&self) -> Account {
        self.account("spend")
    }

    fn account(&self, family: &'static str) -> Account {
        match (self.kind, self.owner.split_once(':')) {
            (PartyKind::Player, _) => Account::player(&self.owner),
            (PartyKind::Group, _) => Account::group(&self.owner),
            (PartyKind::System, Some((given, name))) if given == family && !name.is_empty() => {
                Account {
                    kind: AccountKind::System,
                    owner: self.owner.text(),
                }
            }
            (PartyKind::System, _) => Account::system_for(family, &self.owner),
        }
    }
}

impl Account {
    pub const BANK: Self = Self {
        kind: AccountKind::Bank,
        owner: SmolStr::new_inline(""),
    };
    pub const SENTRY: Self = Self {
        kind: AccountKind::Sentry,
        owner: SmolStr::new_inline(""),
    };

    pub fn pack(player: &Id) -> Self {
        Self {
            kind: AccountKind::Pack,
            owner: player.text(),
        }
    }

    pub fn ground(hex: Hex) -> Self {
        Self {
            kind: AccountKind::Ground,
            owner: hex.to_smolstr(),
        }
    }

    pub fn player(id: &Id) -> Self {
        Self {
            kind: AccountKind::Player,
            owner: id.text(),
        }
    }

    pub fn company(id: &Id) -> Self {
        Self {
            kind: AccountKind::Company,
            owner: id.text(),
        }
    }

    pub fn group(id: &Id) -> Self {
        Self {
            kind: AccountKind::Group,
            owner: id.text(),
        }
    }

    pub fn escrow(player: &Id) -> Self {
        Self {
            kind: AccountKind::Escrow,
            owner: player.text(),
        }
    }

    /// The player, if it is a wallet or an inventory.
    pub fn as_player(&self) -> Option<Id> {
        (self.kind == AccountKind::Player).then(|| self.owner.parse().ok())?
    }

    /// Whose debt it is, if it is one.
    pub fn debtor(&self) -> Option<Id> {
        let name = self.owner.strip_prefix("debt:");
        name.filter(|_| self.kind == AccountKind::System)?
            .parse()
            .ok()
    }

    /// `name` has 23 bytes at most.
    pub const fn system(name: &'static str) -> Self {
        Self {
            kind: AccountKind::System,
            owner: SmolStr::new_inline(name),
        }
    }

    /// What a player owes after a reversal shows as this account's balance, below zero.
    pub fn debt_of(player: &Id) -> Self {
        Self::system_for("debt", player)
    }

    /// One of a family, such as `grant:quest`. The prefix keeps a sender's words out of other accounts.
    pub fn system_for(family: &'static str, name: &Id) -> Self {
        Self {
            kind: AccountKind::System,
            owner: format_smolstr!("{family}:{name}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Asset {
    Currency(Id),
    /// Its amounts are whole.
    Item(Id),
}

impl Asset {
    pub fn id(&self) -> &Id {
        let (Self::Currency(id) | Self::Item(id)) = self;
        id
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub from: Account,
    pub to: Account,
    pub asset: Asset,
    pub amount: Amount,
    pub reason: Id,
}

/// One event's moves, which are applied whole or not at all. A payout's two take no allocation.
pub type Moves = SmallVec<[Move; 2]>;

/// The data of an event that moves coins or items.
pub trait HasMoves {
    /// `player` is the event's.
    fn moves(&self, player: Option<&Id>) -> Moves;
}

/// A move of a currency, as events and SQL spell it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Move")]
pub struct CoinMove {
    pub from: Account,
    pub to: Account,
    pub currency: Id,
    pub amount: Amount,
    pub reason: Id,
}

/// A move of an inventory's items, as events and SQL spell it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct GoodsMove {
    pub from: Account,
    pub to: Account,
    pub item: Id,
    pub count: Count,
    /// For a unique item, whose `count` is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instance: Option<Id>,
    pub reason: Id,
}

/// One event's moves of currencies and of items.
#[derive(Debug, Clone, Default)]
pub struct Postings {
    pub moves: Vec<CoinMove>,
    pub goods: Vec<GoodsMove>,
}

impl Postings {
    /// Each of `lots` names its item or its currency.
    pub fn of(from: &Account, to: &Account, lots: &[Lot], reason: &Id) -> Self {
        let mut postings = Self::default();
        postings.add(from, to, lots, reason);
        postings
    }

    pub fn add(&mut self, from: &Account, to: &Account, lots: &[Lot], reason: &Id) {
        for lot in lots.iter().filter(|lot| lot.amount != Amount::ZERO) {
            if let Some(item) = &lot.item {
                self.goods.push(GoodsMove {
                    from: from.clone(),
                    to: to.clone(),
                    item: item.clone(),
                    count: lot.amount.to_count(),
                    instance: lot.instance.clone(),
                    reason: reason.clone(),
                });
            } else if let Some(currency) = &lot.currency {
                self.moves.push(CoinMove {
                    from: from.clone(),
                    to: to.clone(),
                    currency: currency.clone(),
                    amount: lot.amount,
                    reason: reason.clone(),
                });
            }
        }
    }

    pub fn into_moves(self) -> Moves {
        let coins = self.moves.into_iter().map(Move::from);
        coins
            .chain(self.goods.into_iter().map(Move::from))
            .collect()
    }
}

impl From<CoinMove> for Move {
    fn from(entry: CoinMove) -> Self {
        Self {
            from: entry.from,
            to: entry.to,
            asset: Asset::Currency(entry.currency),
            amount: entry.amount,
            reason: entry.reason,
        }
    }
}

impl From<GoodsMove> for Move {
    fn from(entry: GoodsMove) -> Self {
        Self {
            from: entry.from,
            to: entry.to,
            asset: Asset::Item(entry.item),
            amount: entry.count.into(),
            reason: entry.reason,
        }
    }
}

impl Move {
    #[inline]
    pub fn into_coins(self) -> Option<CoinMove> {
        let Asset::Currency(currency) = self.asset else {
            return None;
        };
        Some(CoinMove {
            from: self.from,
            to: self.to,
            currency,
            amount: self.amount,
            reason: self.reason,
        })
    }
}

impl HasMoves for CoinMove {
    fn moves(&self, _: Option<&Id>) -> Moves {
        smallvec![self.clone().into()]
    }
}

impl HasMoves for GoodsMove {
    fn moves(&self, _: Option<&Id>) -> Moves {
        smallvec![self.clone().into()]
    }
}

//! What a game reads to draw its menus.

mod bonuses;
mod holdings;
mod leaderboard;
mod player;
mod professions;

pub use holdings::Holdings;
pub use leaderboard::Board;
pub(crate) use leaderboard::Ranked;
pub use player::PlayerView;
pub use professions::ProfessionsPage;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};
use tollgate_decider::board::BoardPage;
use tollgate_events::{
    Amount, Edition, Id, Timestamp, diagnose::quote, input::ClockKind, ledger::Account,
};

use crate::Economy;

pub type Query = tollgate_decider::Query<Topic>;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// With the real time, where there is one.
    Player(Id, Option<Timestamp>),
    /// With the real time.
    Holdings(Id, Timestamp),
    Professions {
        page: u32,
    },
    Leaderboard(Board, BoardPage),
    Rules,
    IsSharedWalletEmpty,
}

/// A world's current rule book.
#[derive(Serialize, JsonSchema)]
pub struct RulesView<'a> {
    world: &'a Id,
    clock: ClockKind,
    latest_at: Timestamp,
    version: u32,
    edition: Edition,
    /// `tollgate rules schema` describes it.
    #[schemars(with = "serde_json::Map<String, Value>")]
    rules: &'a RawValue,
}

impl Economy {
    /// The error says what does not exist.
    pub(crate) fn view(&self, query: &Query) -> Result<Value, String> {
        let id = &query.world;
        let world = query.world_in(&self.worlds)?;
        match &query.topic {
            Topic::Player(player, now) => match world.players.get(player) {
                Some(state) => Ok(json!(PlayerView::new(id, world, player, state, *now))),
                None => Err(format!("player {} has never been seen", quote(player))),
            },
            Topic::Holdings(player, now) => Ok(json!(Holdings::new(world, player, *now))),
            Topic::Professions { page } => Ok(json!(ProfessionsPage::new(&world.rules, *page))),
            Topic::Leaderboard(kind, page) => Ok(json!(leaderboard::page(world, kind, page)?)),
            Topic::IsSharedWalletEmpty => Ok(json!(self.is_shared_wallet_empty(id))),
            Topic::Rules => Ok(json!(RulesView {
                world: id,
                clock: world.clock_kind,
                latest_at: world.latest_at,
                version: world.rules_version,
                edition: world.rules.edition(),
                rules: world.rules.book(),
            })),
        }
    }

    /// The one that its book pays in.
    pub fn currency_of(&self, world: &Id) -> Option<&Id> {
        Some(&self.worlds.get(world)?.rules.payout.currency)
    }

    /// Whether it holds nothing and owes nothing, in any currency. One that does not exist is empty.
    pub fn is_shared_wallet_empty(&self, world: &Id) -> bool {
        self.worlds.get(world).is_none_or(|world| {
            let shared = world.rules.payout.shared_wallet.iter();
            shared
                .flat_map(|id| [Account::player(id), Account::debt_of(id)])
                .all(|account| {
                    world
                        .currencies_of(&account)
                        .all(|(_, held)| held == Amount::ZERO)
                })
        })
    }

    /// Every player of every world, in the order that they were first seen.
    pub fn players(&self) -> impl Iterator<Item = PlayerView<'_>> {
        self.worlds.iter().flat_map(|(id, world)| {
            world
                .players
                .iter()
                .map(move |(player, state)| PlayerView::new(id, world, player, state, None))
        })
    }
}

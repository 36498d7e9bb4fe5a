//! What a game reads to draw its menus.

mod bonuses;
mod goals;
mod groups;
mod holdings;
mod inventory;
mod leaderboard;
mod market;
mod page;
mod player;
mod professions;
mod shop;

pub use groups::GroupView;
pub use holdings::Holdings;
pub use inventory::{InstancesPage, Provenance};
pub use leaderboard::Board;
pub(crate) use leaderboard::Ranked;
pub use market::{AuctionsPage, Depth, MarketPage};
pub use player::PlayerView;
pub use professions::ProfessionsPage;
pub use shop::ShopPage;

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
    Shop {
        player: Option<Id>,
        real_time: Timestamp,
        page: u32,
    },
    Market {
        page: u32,
    },
    Depth {
        item: Id,
        currency: Option<Id>,
    },
    Auctions {
        item: Option<Id>,
        page: u32,
    },
    Group(Id),
    Instance(Id),
    Instances {
        player: Id,
        page: u32,
    },
    /// Of all the partition's `wall` worlds, by the real time. The query's own world means nothing.
    Overdue(Timestamp),
    /// Those that are due, in all the partition's worlds. The query's own world means nothing.
    FollowUps,
}

/// A `wall` world in which something has reached its deadline.
#[derive(Serialize, Deserialize)]
pub struct Overdue {
    pub world: Id,
    /// The latest deadline that has passed.
    pub deadline: Timestamp,
    /// It rises with all that opens, and so tells apart two answers with one deadline.
    pub serial: u64,
}

/// The rest are in the next answer.
const MAX_OVERDUE: usize = 1000;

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
        match query.topic {
            Topic::Overdue(now) => return Ok(json!(self.overdue(now))),
            Topic::FollowUps => return Ok(json!(self.follow_ups.due())),
            _ => {}
        }
        let world = query.world_in(&self.worlds)?;
        let known = |player: &Id| {
            let unknown = || format!("player {} has never been seen", quote(player));
            world.players.get(player).ok_or_else(unknown)
        };
        match &query.topic {
            Topic::Player(player, now) => Ok(json!(PlayerView::new(
                id,
                world,
                player,
                known(player)?,
                *now
            ))),
            Topic::Shop {
                player,
                real_time,
                page,
            } => Ok(json!(ShopPage::new(
                world,
                player.as_ref(),
                *real_time,
                *page
            ))),
            Topic::Market { page } => Ok(json!(MarketPage::new(world, *page))),
            Topic::Depth { item, currency } => {
                Ok(json!(Depth::new(world, item, currency.as_ref())?))
            }
            Topic::Auctions { item, page } => {
                Ok(json!(AuctionsPage::new(world, item.as_ref(), *page)))
            }
            Topic::Group(group) => Ok(json!(GroupView::new(world, group)?)),
            Topic::Instance(instance) => Ok(json!(Provenance::new(world, instance)?)),
            Topic::Instances { player, page } => {
                known(player).map(|_| json!(InstancesPage::new(world, player, *page)))
            }
            Topic::Overdue(_) | Topic::FollowUps => unreachable!("it is about no one world"),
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

    fn overdue(&self, now: Timestamp) -> Vec<Overdue> {
        let walls = self
            .worlds
            .iter()
            .filter(|(_, world)| world.clock_kind == ClockKind::Wall);
        let overdue = walls.filter_map(|(id, world)| {
            Some(Overdue {
                world: id.clone(),
                deadline: world.escrow.due(now).next_back()?.1.until?,
                serial: world.escrow.serial(),
            })
        });
        overdue.take(MAX_OVERDUE).collect()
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

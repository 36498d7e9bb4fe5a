//! Feeds the tracer from SQL: it reads the moves of each account that is reached, until no new one is.

use serde::Deserialize;
use tokio::task::yield_now;
use tollgate_engine::reversal::plan::Selection;
use tollgate_events::{
    Amount, Id, Map, Set,
    ledger::{Account, AccountKind, Asset},
};
use tollgate_support::trace::{
    BookPrice, Leg, MAX_MOVES, PRICE_TRADES, Prices, Stuff, Trace, Tracer, Undoings, Why,
};

use super::sources::{self, Legs, MAX_ROWS, strike_types};
use crate::{error::PageError, request::PageRequest};

/// The most moves that the tracer takes in all the rounds of one page. Each hop is a round.
const MAX_WORK: usize = 10 * MAX_MOVES;
/// A round's queries count as this many moves.
const ROUND_WORK: usize = 1000;

#[derive(Deserialize)]
struct MoveRow {
    position: u64,
    is_item: bool,
    leg: u32,
    cause: Id,
    from_kind: AccountKind,
    from_owner: String,
    to_kind: AccountKind,
    to_owner: String,
    asset: Id,
    instance: Option<Id>,
    amount: Amount,
    reason: String,
    /// These are looked up only for a reason that the tracer reads.
    player: Option<Id>,
    event_type: Option<String>,
    input_type: Option<String>,
    part: Option<Id>,
    undone: Option<Id>,
    is_of_a_clawback: Option<bool>,
}

#[derive(Deserialize)]
struct Book {
    currency: Id,
    is_wallet_shared: bool,
    items: Map<Id, BookPrice>,
}

struct Feed<'a> {
    request: &'a PageRequest,
    legs: Legs,
    /// The position of the first source.
    start: i64,
    prices: Prices,
    /// The items, each with a currency, whose trades are in `prices`.
    priced: Set<(Id, Id)>,
    currencies: Set<Id>,
}

/// `None` where SQL's indexes cannot answer, and the logs must.
pub(super) async fn trace(
    request: &PageRequest,
    selection: &Selection,
    charge: &[Id],
) -> Result<Option<Trace>, PageError> {
    let has_times = selection.from.is_some() || selection.to.is_some();
    if selection.key.is_some()
        || (selection.id.is_some() && (selection.player.is_some() || has_times))
    {
        return Ok(None);
    }
    let Some(legs) = sources::read(request, selection).await? else {
        return Ok(None);
    };
    let Some(((start, ..), _)) = legs.first_key_value() else {
        return Ok(Some(Trace::default()));
    };
    let sql = "SELECT currency, shared_wallet IS NOT NULL AS is_wallet_shared,
        (SELECT coalesce(json_object_agg(name, definition), '{}') FROM entries
         WHERE (world, section) = ($1, 'items')) AS items
        FROM worlds WHERE world = $1";
    let book = request.db.row(sql, &[&request.world.id.as_str()]).await?;
    let book: Book = book.ok_or_else(PageError::no_page)?;
    let mut feed = Feed {
        request,
        start: *start as i64,
        prices: Prices::new(book.currency.clone(), book.items),
        priced: Set::default(),
        currencies: Set::from_iter([book.currency]),
        legs,
    };
    let mut read = Set::<Account>::default();
    let mut work = 0;
    while feed.legs.len() <= MAX_MOVES && work <= MAX_WORK {
        let legs = feed.merged();
        let mut tracer = Tracer::new(feed.prices.clone());
        let mut undoings = Undoings::default();
        undoings.take(&legs);
        let mut eraser = undoings.finish();
        let mut inputs = legs.chunk_by(|a, b| a.cause == b.cause);
        if inputs.any(|legs| tracer.take(&eraser.erase(legs)).is_err()) {
            break;
        }
        let reached = tracer
            .reached()
            .filter(|account| read.insert((*account).clone()));
        let reached = Vec::from_iter(reached);
        if reached.is_empty() {
            let is_whole = !feed.may_join_an_earlier_trace(&read).await?;
            return Ok(is_whole.then(|| tracer.finish(charge, book.is_wallet_shared)));
        }
        work += legs.len() + ROUND_WORK;
        feed.read_moves(&reached).await?;
        feed.read_prices().await?;
        yield_now().await;
    }
    Ok(None)
}

impl Feed<'_> {
    /// The legs, with each run of like sources as one. A bot's day is thousands of payouts, and each round takes them all.
    fn merged(&self) -> Vec<Leg> {
        let undone = self.legs.values().filter_map(|leg| match &leg.why {
            Why::Reversal(undone) => undone.as_ref(),
            _ => None,
        });
        // The tracer must still know these by their ids.
        let undone = Set::from_iter(undone);
        let mut merged = Vec::<Leg>::new();
        for leg in self.legs.values() {
            match merged.last_mut() {
                Some(last)
                    if [&last.why, &leg.why] == [&Why::Source; 2]
                        && (&last.from, &last.to, &last.stuff, &last.player)
                            == (&leg.from, &leg.to, &leg.stuff, &leg.player)
                        && !undone.contains(&leg.cause) =>
                {
                    last.amount += leg.amount;
                }
                _ => merged.push(leg.clone()),
            }
        }
        merged
    }

    /// Whether an order has followed other events through the same accounts. Only the logs say which those were.
    async fn may_join_an_earlier_trace(&self, reached: &Set<Account>) -> Result<bool, PageError> {
        #[derive(Deserialize)]
        struct Reversed {
            event: Option<Id>,
        }
        let mut players = Set::from_iter(reached.iter().map(|account| account.owner.as_str()));
        let mut own = Set::default();
        let mut corrections = Vec::new();
        for leg in self.legs.values() {
            match leg.why {
                Why::Source => drop(own.insert(&leg.cause)),
                Why::Reversal(_) => corrections.push(leg.cause.as_str()),
                Why::Clawback => drop(players.insert(leg.to.owner.as_str())),
                _ => {}
            }
        }
        let first = own.first().map(|cause| cause.as_str());
        let players = Vec::from_iter(players);
        let world = self.request.world.id.as_str();
        let sql = include_str!("followed.sql");
        let db = &self.request.db;
        let reversed: Vec<Reversed> = db
            .rows(sql, &[&world, &players, &corrections, &first])
            .await?;
        let mut reversed = reversed.iter().filter_map(|row| row.event.as_ref());
        Ok(reversed.any(|event| !own.contains(event)))
    }

    async fn read_moves(&mut self, accounts: &[&Account]) -> Result<(), PageError> {
        let names =
            |account: &&Account| [account.owner.to_string(), format!("debt:{}", account.owner)];
        let owners = Vec::from_iter(accounts.iter().flat_map(names));
        let wages = self
            .legs
            .values()
            .filter(|leg| leg.to.kind == AccountKind::Company);
        let employees = Set::from_iter(wages.filter_map(|leg| leg.player.as_deref()));
        let employees = Vec::from_iter(
            owners
                .iter()
                .filter(|owner| employees.contains(owner.as_str())),
        );
        let world = self.request.world.id.as_str();
        let sql = include_str!("moves.sql");
        let db = &self.request.db;
        let rows: Vec<MoveRow> = db
            .rows(
                sql,
                &[
                    &world,
                    &owners,
                    &self.start,
                    &employees,
                    &MAX_ROWS,
                    &strike_types(),
                ],
            )
            .await?;
        for row in rows {
            let place = (row.position, row.is_item, row.leg);
            self.legs.entry(place).or_insert_with(|| row.into_leg());
        }
        Ok(())
    }

    async fn read_prices(&mut self) -> Result<(), PageError> {
        #[derive(Deserialize)]
        struct Trade {
            item: Id,
            currency: Id,
            price: Amount,
        }
        let mut items = Set::default();
        for leg in self.legs.values() {
            let is_traded = ![leg.from.kind, leg.to.kind].contains(&AccountKind::System);
            match &leg.stuff.asset {
                Asset::Item(item) if is_traded => items.insert(item),
                Asset::Currency(currency) if is_traded => self.currencies.insert(currency.clone()),
                _ => false,
            };
        }
        let mut wanted = (Vec::new(), Vec::new());
        for item in items {
            for currency in &self.currencies {
                if self.priced.insert((item.clone(), currency.clone())) {
                    wanted.extend([(item.as_str(), currency.as_str())]);
                }
            }
        }
        if wanted.0.is_empty() {
            return Ok(());
        }
        let world = self.request.world.id.as_str();
        let most = PRICE_TRADES as i64;
        let sql = include_str!("prices.sql");
        let db = &self.request.db;
        let trades: Vec<Trade> = db
            .rows(sql, &[&world, &wanted.0, &wanted.1, &self.start, &most])
            .await?;
        for trade in trades {
            self.prices
                .note_trade(&trade.item, &trade.currency, trade.price);
        }
        Ok(())
    }
}

impl MoveRow {
    fn into_leg(self) -> Leg {
        let types =
            [&self.event_type, &self.input_type].map(|name| name.as_deref().unwrap_or_default());
        let is_of_a_clawback = self.is_of_a_clawback == Some(true);
        let undone = self.undone.as_ref().map(|id| (id, is_of_a_clawback));
        Leg {
            why: Why::of(&self.reason, types[0], types[1], undone),
            part: self.part,
            event: self.position,
            cause: self.cause,
            player: self.player,
            from: Account {
                kind: self.from_kind,
                owner: self.from_owner.into(),
            },
            to: Account {
                kind: self.to_kind,
                owner: self.to_owner.into(),
            },
            stuff: Stuff {
                asset: match self.is_item {
                    true => Asset::Item(self.asset),
                    false => Asset::Currency(self.asset),
                },
                instance: self.instance,
            },
            amount: self.amount,
        }
    }
}

//! Leaderboards.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_decider::board::{BoardPage, Leaderboard, RankedPlayer};
use tollgate_log::Unavailable;
use tollgate_payout::view::{self as payout, Board};
use tollgate_progression::view as progression;

use super::{paging::page_number, reader::WorldReader};
use crate::{
    extract::{Query, parse_id},
    problem::Problem,
    state::Gateway,
};

const DEFAULT_PAGE_SIZE: u32 = 10;
const MAX_PAGE_SIZE: u32 = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoardParameters {
    #[schemars(range(min = 1))]
    page: Option<u32>,
    #[schemars(range(min = 1, max = MAX_PAGE_SIZE))]
    size: Option<u32>,
    /// The `next` of the page before, in place of `page`.
    after: Option<String>,
    /// Adds this player's own entry as `me`.
    player: Option<String>,
    /// Only for wealth.
    currency: Option<String>,
    /// `without` by default.
    sims: Option<Sims>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Sims {
    With,
    Without,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct NamedPlayer {
    #[serde(flatten)]
    ranked: RankedPlayer,
    name: Option<String>,
}

pub(crate) async fn wealth(
    State(gateway): State<Arc<Gateway>>,
    Path(world): Path<String>,
    Query(parameters): Query<BoardParameters>,
) -> Result<Json<Leaderboard<NamedPlayer>>, Problem> {
    let reader = WorldReader::new(&gateway, &world).await?;
    let currency = parameters
        .currency
        .as_deref()
        .map(|currency| parse_id("currency", currency));
    let topic =
        payout::Topic::Leaderboard(Board::Wealth(currency.transpose()?), parameters.page()?);
    with_names(&reader, reader.ask(topic).await?)
        .await
        .map(Json)
}

/// A profession's or a skill's.
pub(crate) async fn by_xp(
    State(gateway): State<Arc<Gateway>>,
    Path((world, kind, subject)): Path<(String, String, String)>,
    Query(parameters): Query<BoardParameters>,
) -> Result<Json<Leaderboard<NamedPlayer>>, Problem> {
    if parameters.currency.is_some() {
        return Err(Problem::bad_request(
            "this leaderboard is by XP, and takes no `currency`",
        ));
    }
    let reader = WorldReader::new(&gateway, &world).await?;
    let subject = parse_id(&kind, &subject)?;
    let page = parameters.page()?;
    let board = match kind.as_str() {
        "professions" => {
            let topic = payout::Topic::Leaderboard(Board::Profession(subject), page);
            reader.ask(topic).await?
        }
        "skills" => {
            let topic = progression::Topic::Leaderboard(subject, page);
            reader.ask(topic).await?
        }
        _ => {
            return Err(Problem::not_found(
                "the leaderboards are `wealth`, `professions/ID` and `skills/ID`",
            ));
        }
    };
    with_names(&reader, board).await.map(Json)
}

async fn with_names(
    reader: &WorldReader<'_>,
    answer: Value,
) -> Result<Leaderboard<NamedPlayer>, Problem> {
    let board: Leaderboard = serde_json::from_value(answer)
        .map_err(|error| Unavailable(format!("cannot read the leaderboard: {error}")))?;
    let players: Vec<_> = board.entries.iter().map(|entry| &entry.player).collect();
    let names = reader.names(&players).await?;
    let entries = board.entries.into_iter().zip(names);
    Ok(Leaderboard {
        total: board.total,
        pages: board.pages,
        entries: entries
            .map(|(ranked, name)| NamedPlayer { ranked, name })
            .collect(),
        next: board.next,
        me: board.me,
    })
}

impl BoardParameters {
    fn page(&self) -> Result<BoardPage, Problem> {
        let size = self.size.unwrap_or(DEFAULT_PAGE_SIZE);
        if !(1..=MAX_PAGE_SIZE).contains(&size) {
            return Err(Problem::bad_request(format!(
                "`size` is from 1 to {MAX_PAGE_SIZE}"
            )));
        }
        let after = self.after.as_deref().map(|after| {
            let parsed = after
                .split_once(':')
                .and_then(|(score, player)| Some((score.parse().ok()?, player.parse().ok()?)));
            parsed.filter(|_| self.page.is_none()).ok_or_else(|| {
                Problem::bad_request("`after` is a page's `next`, given in place of `page`")
            })
        });
        let player = self
            .player
            .as_deref()
            .map(|player| parse_id("player", player));
        Ok(BoardPage {
            size,
            page: page_number(self.page)?,
            after: after.transpose()?,
            player: player.transpose()?,
            with_sims: self.sims == Some(Sims::With),
        })
    }
}

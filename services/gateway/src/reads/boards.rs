//! Leaderboards.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tollgate_decider::board::BoardPage;
use tollgate_payout::view::{self as payout, Board};
use tollgate_progression::view as progression;

use super::{Parameters, Reader, Reply, Segments, id, page_number};
use crate::{Gateway, problem::Problem};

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
}

pub(crate) async fn wealth(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<String>,
    parameters: Parameters<BoardParameters>,
) -> Reply {
    let reader = Reader::new(&gateway, &path?).await?;
    let parameters = parameters?;
    let currency = parameters
        .currency
        .as_deref()
        .map(|currency| id("currency", currency))
        .transpose()?;
    named(
        &reader,
        reader
            .payout(payout::Topic::Leaderboard(
                Board::Wealth(currency),
                parameters.page()?,
            ))
            .await?,
    )
    .await
}

/// A profession's or a skill's.
pub(crate) async fn by_xp(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<(String, String, String)>,
    parameters: Parameters<BoardParameters>,
) -> Reply {
    let Path((world, kind, subject)) = path?;
    let parameters = parameters?;
    if parameters.currency.is_some() {
        return Err(Problem::bad_request(
            "this leaderboard is by XP, and takes no `currency`",
        ));
    }
    let reader = Reader::new(&gateway, &world).await?;
    let subject = id(&kind, &subject)?;
    let page = parameters.page()?;
    let page = match kind.as_str() {
        "professions" => {
            reader
                .payout(payout::Topic::Leaderboard(Board::Profession(subject), page))
                .await?
        }
        "skills" => {
            reader
                .progression(progression::Topic::Leaderboard(subject, page))
                .await?
        }
        _ => {
            return Err(Problem::not_found(
                "the leaderboards are `wealth`, `professions/ID` and `skills/ID`",
            ));
        }
    };
    named(&reader, page).await
}

async fn named(reader: &Reader<'_>, mut page: Value) -> Reply {
    if let Some(entries) = page["entries"].as_array_mut() {
        reader.name(entries).await?;
    }
    Ok(Json(page))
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
        let player = self.player.as_deref().map(|player| id("player", player));
        Ok(BoardPage {
            size,
            page: page_number(self.page)?,
            after: after.transpose()?,
            player: player.transpose()?,
        })
    }
}

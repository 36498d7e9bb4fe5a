//! State reads. The payout service answers them, from state that includes every event accepted before.

use std::sync::Arc;

use axum::{
    Json,
    extract::{
        self, Path, State,
        rejection::{PathRejection, QueryRejection},
    },
};
use serde::Deserialize;
use serde_json::{Value, json};
use tollgate_engine::{Decider, Economy};
use tollgate_events::{Id, answer::Rejection};
use tollgate_payout::view::{Board, BoardPage, Query, Topic};

use crate::{Gateway, problem::Problem};

const DEFAULT_PAGE_SIZE: u32 = 10;
const LARGEST_PAGE_SIZE: u32 = 100;

type Reply = Result<Json<Value>, Problem>;
type Segments<T> = Result<Path<T>, PathRejection>;
type Parameters<T> = Result<extract::Query<T>, QueryRejection>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PageParameters {
    page: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoardParameters {
    page: Option<u32>,
    size: Option<u32>,
    after: Option<String>,
    player: Option<String>,
    currency: Option<String>,
}

pub(crate) async fn player(State(gateway): State<Arc<Gateway>>, path: Segments<(String, String)>) -> Reply {
    let Path((world, player)) = path?;
    let (world, player) = (id("world", &world)?, id("player", &player)?);
    let mut state = ask(&gateway, &world, Topic::Player(player.clone())).await?;
    state["name"] = json!(gateway.names.get(&[(&world, &player)]).await?.pop().flatten());
    Ok(Json(state))
}

pub(crate) async fn professions(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<String>,
    parameters: Parameters<PageParameters>,
) -> Reply {
    let topic = Topic::Professions { page: page_number(parameters?.page)? };
    ask(&gateway, &id("world", &path?)?, topic).await.map(Json)
}

pub(crate) async fn rules(State(gateway): State<Arc<Gateway>>, path: Segments<String>) -> Reply {
    ask(&gateway, &id("world", &path?)?, Topic::Rules).await.map(Json)
}

pub(crate) async fn wealth_board(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<String>,
    parameters: Parameters<BoardParameters>,
) -> Reply {
    let parameters = parameters?;
    let currency = parameters.currency.as_deref().map(|currency| id("currency", currency)).transpose()?;
    board(&gateway, &path?, Board::Wealth(currency), &parameters).await
}

pub(crate) async fn profession_board(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<(String, String)>,
    parameters: Parameters<BoardParameters>,
) -> Reply {
    let (Path((world, profession)), parameters) = (path?, parameters?);
    if parameters.currency.is_some() {
        return Err(Problem::bad_request("a profession's leaderboard is by XP, and takes no `currency`"));
    }
    board(&gateway, &world, Board::Profession(id("profession", &profession)?), &parameters).await
}

async fn board(gateway: &Gateway, world: &str, board: Board, parameters: &BoardParameters) -> Reply {
    let world = id("world", world)?;
    let mut page = ask(gateway, &world, Topic::Leaderboard(board, parameters.page()?)).await?;
    if let Some(entries) = page["entries"].as_array_mut() {
        let players: Vec<Id> =
            entries.iter().filter_map(|entry| entry["player"].as_str()?.parse().ok()).collect();
        let names =
            gateway.names.get(&players.iter().map(|player| (&world, player)).collect::<Vec<_>>()).await?;
        entries.iter_mut().zip(names).for_each(|(entry, name)| entry["name"] = json!(name));
    }
    Ok(Json(page))
}

impl BoardParameters {
    fn page(&self) -> Result<BoardPage, Problem> {
        let size = self.size.unwrap_or(DEFAULT_PAGE_SIZE);
        if !(1..=LARGEST_PAGE_SIZE).contains(&size) {
            return Err(Problem::bad_request(format!("`size` is from 1 to {LARGEST_PAGE_SIZE}")));
        }
        let after = self.after.as_deref().map(|after| {
            let parsed = after
                .split_once(':')
                .and_then(|(score, player)| Some((score.parse().ok()?, player.parse().ok()?)));
            parsed
                .filter(|_| self.page.is_none())
                .ok_or_else(|| Problem::bad_request("`after` is a page's `next`, given in place of `page`"))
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

async fn ask(gateway: &Gateway, world: &Id, topic: Topic) -> Result<Value, Problem> {
    if gateway.control.partition_of(world).is_none() {
        gateway.control.catch_up().await?;
    }
    let unknown = || Problem::not_found(Rejection::unknown_world(world).message);
    let partition = gateway.control.partition_of(world).ok_or_else(unknown)?;
    let tip = gateway.writers.tip(partition).await?;
    let query = Query { world: world.clone(), topic };
    gateway
        .broker
        .ask_state(partition, Economy::NAME, tip.position, &query)
        .await?
        .map_err(Problem::not_found)
}

fn id(kind: &str, text: &str) -> Result<Id, Problem> {
    text.parse().map_err(|fault| Problem::bad_request(format!("{kind}: {fault}")))
}

fn page_number(page: Option<u32>) -> Result<u32, Problem> {
    Some(page.unwrap_or(1)).filter(|page| *page > 0).ok_or_else(|| Problem::bad_request("pages count from 1"))
}

//! One player: their wallet and statement, their goods, and what they have done lately.

mod desk;
mod effects;
mod gauges;
mod goals;
mod inventory;
mod money;
mod progress;

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, diagnose::quote, input::Standing};
use tollgate_support::suspects::Sign;

use self::{
    money::{Money, statement},
    progress::PlayerProgress,
};
use crate::{
    error::PageError,
    format::{LocalTime, count, exact, humanize},
    layout::{Page, render},
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{Column::*, Pagination, badge, card, empty_state, table},
};

const ROWS: usize = 12;

#[derive(Deserialize)]
struct Player {
    #[serde(flatten)]
    who: PlayerRef,
    first_seen: Option<LocalTime>,
    last_seen: Option<LocalTime>,
    clocked_in: Option<bool>,
    /// Whether this is a shared wallet, now or under an earlier book.
    shared: bool,
    money: Money,
    frozen: Option<bool>,
    evidence: Option<Vec<Sign>>,
    segments: Vec<String>,
    town: Option<String>,
    standing: Option<Standing>,
    /// For a sim, once it has reported one.
    sim_level: Option<u64>,
    sim_deaths: Option<u64>,
}

#[derive(Deserialize)]
struct Action {
    at: LocalTime,
    cause: String,
    action: String,
    multiplier: Option<f64>,
    net: Option<Amount>,
    skipped: Option<String>,
    reversed: bool,
    party: Option<bool>,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let id = request.path_id("player")?;
    let world = request.world.id.as_str();
    let player = request
        .db
        .row(include_str!("../sql/player.sql"), &[&world, &id.as_str()])
        .await?;
    let player: Player = player
        .ok_or_else(|| PageError::not_found(format!("this world has no player {}", quote(&id))))?;
    let progress = PlayerProgress::read(&request, &id).await?;
    let (tiles, chart) = player.money.draw(&request).await?;
    let statement = statement(&request, &id).await?;
    let is_frozen = player.frozen == Some(true);
    let restrictions = desk::restrictions(&request, &id, is_frozen).await?;
    let body = html! {
        (desk::draw(&request, &id, is_frozen, &restrictions))
        dl.tiles { (tiles) (gauges::tiles(&request, &id).await?) }
        (chart)
        (inventory::cards(&request, &id).await?)
        @if player.first_seen.is_some() {
            (goals::cards(&request, &id).await?)
            (effects::draw(&request, &id).await?)
            div.pair { (progress.professions()) (progress.skills()) }
            div.pair { (actions(&request, &id).await?) (statement) }
        } @else {
            (statement)
        }
    };
    let lead = lead(&request, &player);
    render(
        request,
        Page {
            section: "/players",
            title: player.who.label().into(),
            lead,
            body,
        },
    )
}

fn lead(request: &PageRequest, player: &Player) -> Markup {
    html! {
        code { (player.who.player) }
        @if let Some((first, last)) = player.first_seen.as_ref().zip(player.last_seen.as_ref()) {
            " · seen from " (first) " to " (last)
        }
        @if let Some(town) = &player.town {
            " · of " a href=(request.url_of("towns", town)) { bdi { (town) } }
        }
        @if let Some(level) = player.sim_level { " · level " (level) }
        @match player.sim_deaths {
            Some(1) => " · 1 death",
            Some(deaths @ 2..) => { " · " (count(deaths)) " deaths" },
            _ => {},
        }
        @if player.money.wallet != player.who.player {
            " · the money is that of the shared wallet "
            a href=(request.url_of("players", &player.money.wallet)) { bdi { (player.money.wallet) } }
        }
        @if player.shared { " " (badge("accent", "shared wallet")) }
        @if player.who.sim == Some(true) { " " (badge("", "sim")) }
        @if player.clocked_in == Some(true) { " " (badge("accent", "clocked in")) }
        @for segment in &player.segments { " " (badge("", segment)) }
        @match player.standing {
            Some(Standing::Starving) => { " " (badge("warn", "starving")) },
            Some(Standing::Dead) => { " " (badge("bad", "dead")) },
            _ => {},
        }
        @if player.frozen == Some(true) { " " (badge("bad", "wallet frozen")) }
        @if let Some(evidence) = &player.evidence {
            @let signs = Vec::from_iter(evidence.iter().map(Sign::label)).join(", ");
            " " a href=(request.url("/farmers")) { (badge("warn", format!("suspected farmer: {signs}"))) }
        }
    }
}

async fn actions(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let pagination = Pagination::of(&request.params, "actions", ROWS)?;
    let world = request.world.id.as_str();
    let mut actions: Vec<Action> = request
        .db
        .rows(
            include_str!("../sql/actions.sql"),
            &[&world, &player, &pagination.limit, &pagination.offset],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut actions);
    let rows = actions.iter().map(|row| {
        [
            html! {
                a href=(request.url_of("actions", &row.cause)) { bdi { (row.action) } }
                @if row.reversed { " " (badge("bad", "reversed")) }
                @if row.party == Some(true) { " " (badge("", "party's")) }
                small.under { (row.at) }
            },
            html! { @if let Some(multiplier) = row.multiplier { (format!("×{multiplier:.2}")) } },
            row.skipped.as_ref().map_or_else(
                || exact(row.net.unwrap_or_default()),
                |reason| badge("warn", humanize(reason)),
            ),
        ]
    });
    let when_empty = empty_state(
        "No actions",
        "Each action shows here with a link to its receipt.",
    );
    let list = table(
        [Text("Action"), Number("Multiplier"), Number("Net")],
        rows,
        when_empty,
    );
    Ok(html! { div #actions { (card("Recent actions", html! { (list) (pager) })) } })
}

//! One town: its map, its residents' vitals, and its nights so far.

mod map;

use std::time::Duration;

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;
use tollgate_engine::Towns;
use tollgate_events::{Amount, Id, diagnose::quote};
use tollgate_host::requests;
use tollgate_town::view::{Query, Topic};

use crate::{
    charts::{Axis, Chart, Series, Shape},
    error::PageError,
    format::{count, humanize, rounded, share, whole},
    layout::{Page, render},
    queries::{PlayerRef, TOWN_SUMMARIES, TownSummary},
    request::{PageRequest, PageResult},
    widgets::{
        Column::*, Pagination, badge, card, cell, empty_state, meter, table, tile, town_status,
    },
};

const ROWS: usize = 8;
/// The page does without the forecast rather than wait for a service that is busy or away.
const FORECAST_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Deserialize)]
struct Resident {
    #[serde(flatten)]
    who: PlayerRef,
    hunger: Amount,
    thirst: Amount,
    ap: u64,
    full: Amount,
    died_of: Option<String>,
}

#[derive(Deserialize)]
struct Night {
    night: u64,
    attack: u64,
    defence: u64,
    breached: u64,
    power: Amount,
}

#[derive(Deserialize)]
struct Holding {
    name: String,
    /// `None` for a building.
    count: Option<u64>,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let id = request.path_id("town")?;
    let world = request.world.id.as_str();
    let town = request
        .db
        .row(
            &format!("{TOWN_SUMMARIES} AND town = $2"),
            &[&world, &id.as_str()],
        )
        .await?;
    let town: TownSummary =
        town.ok_or_else(|| PageError::not_found(format!("this world has no town {}", quote(&id))))?;
    let body = html! {
        dl.tiles {
            (tile(
                "power",
                "Power",
                rounded(town.power),
                html! {
                    "of " (rounded(town.capacity)) (meter("warn", share(town.power, town.capacity)))
                },
            ))
            (tile("defence", "Defence", count(town.defence), "without the sentry"))
            (tile("living", "Residents", count(town.living), "alive"))
            (tile("nights", "Nights", count(town.nights), "so far"))
            @if let Some(tonight) = forecast(&request, &id).await {
                (tile("tonight", "Tonight's attack", tonight["attack"].to_string(), html! {
                    "against " (tonight["defence"]) " "
                    @if tonight["falls"] == true { (badge("bad", "would fall")) }
                    @else if tonight["breached"] == 0 { (badge("good", "would hold")) }
                    @else { (badge("warn", format!("{} would get in", tonight["breached"]))) }
                }))
            }
        }
        div.pair {
            (map::draw(&request, &id).await?)
            div { (residents(&request, &id).await?) (holdings(&request, &id).await?) }
        }
        (nights(&request, &id).await?)
    };
    let lead = html! { "A town of level " (town.level) " " (town_status(&town)) };
    render(
        request,
        Page {
            section: "/towns",
            title: town.town,
            lead,
            body,
        },
    )
}

async fn forecast(request: &PageRequest, town: &Id) -> Option<Value> {
    let query = Query {
        world: request.world.id.clone(),
        topic: Topic::Forecast(town.clone()),
    };
    let asked =
        requests::ask_state::<Towns>(&request.console.broker, request.world.partition, 0, &query);
    let Ok(Ok(Ok(tonight))) = tokio::time::timeout(FORECAST_TIMEOUT, asked).await else {
        return None;
    };
    tonight["attack"].is_number().then_some(tonight)
}

async fn residents(request: &PageRequest, town: &str) -> Result<Markup, PageError> {
    let pagination = Pagination::of(&request.params, "residents", ROWS)?;
    let world = request.world.id.as_str();
    let sql = "SELECT player, name, sim, hunger, thirst, ap,
        CASE WHEN NOT alive THEN died_of END AS died_of,
        (SELECT book #> '{town,vitals,full}' FROM rule_books WHERE world = $1
        ORDER BY version DESC LIMIT 1) AS \"full\"
        FROM tollgate.town_residents LEFT JOIN players USING (world, player)
        WHERE (world, town) = ($1, $2)
        ORDER BY alive DESC, least(hunger, thirst), player LIMIT $3 OFFSET $4";
    let mut residents: Vec<Resident> = request
        .db
        .rows(sql, &[&world, &town, &pagination.limit, &pagination.offset])
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut residents);
    let rows = residents.iter().map(|resident| {
        let gauge = |left: Amount| {
            let share = share(left, resident.full);
            html! { (rounded(left)) (meter(if share < 0.25 { "bad" } else { "good" }, share)) }
        };
        match &resident.died_of {
            Some(cause) => [
                html! {
                    (resident.who.link(request)) " " (badge("bad", format!("died of {cause}")))
                },
                cell(""),
                cell(""),
                cell(""),
            ],
            None => [
                resident.who.link(request),
                gauge(resident.hunger),
                gauge(resident.thirst),
                count(resident.ap),
            ],
        }
    });
    let when_empty = empty_state(
        "Nobody has joined",
        "Residents show here with their vitals, the weakest first.",
    );
    let list = table(
        [
            Text("Resident"),
            Number("Hunger"),
            Number("Thirst"),
            Number("AP"),
        ],
        rows,
        when_empty,
    );
    Ok(html! { div #residents { (card("Vitals", html! { (list) (pager) })) } })
}

async fn nights(request: &PageRequest, town: &str) -> Result<Markup, PageError> {
    let sql = "SELECT night, attack, defence, breached, power FROM tollgate.town_nights
        WHERE world = $1 AND town = $2 ORDER BY position";
    let nights: Vec<Night> = request
        .db
        .rows(sql, &[&request.world.id.as_str(), &town])
        .await?;
    let axis = Axis::named("Night", "night", nights.iter().map(|night| night.night));
    let each = |figure: fn(&Night) -> Amount| nights.iter().map(figure);
    let sieges = Chart {
        name: "nights",
        title: "The nights so far",
        note: "What the defence does not stop gets in.",
        shape: Shape::Columns,
        axis: &axis,
        unit: "strength",
        series: vec![
            Series::new("Attack", "warn", each(|night| whole(night.attack))),
            Series::new("Defence", "accent", each(|night| whole(night.defence))),
            Series::new("Breached", "bad", each(|night| whole(night.breached))),
        ],
        when_empty: "The first siege comes at the world's next midnight.",
    };
    let series = vec![Series::new("Power", "warn", each(|night| night.power))];
    let power = Chart {
        name: "power",
        title: "Power",
        note: "What was left after each night.",
        unit: "power",
        series,
        ..sieges
    };
    Ok(html! { div.pair { (sieges.draw(request)) (power.draw(request)) } })
}

async fn holdings(request: &PageRequest, town: &str) -> Result<Markup, PageError> {
    let sql = "SELECT item AS name, count FROM tollgate.town_bank WHERE (world, town) = ($1, $2)
        UNION ALL
        SELECT building, NULL FROM tollgate.town_buildings WHERE (world, town) = ($1, $2)
        AND (q, r) = (0, 0)
        ORDER BY 2 DESC, 1";
    let holdings: Vec<Holding> = request
        .db
        .rows(sql, &[&request.world.id.as_str(), &town])
        .await?;
    let (items, buildings): (Vec<_>, Vec<_>) =
        holdings.iter().partition(|holding| holding.count.is_some());
    let list = |title, holdings: Vec<&Holding>, when_empty: &str| {
        let body = html! {
            @if holdings.is_empty() { p.muted { (when_empty) } }
            ul.chips {
                @for holding in holdings {
                    li {
                        (humanize(&holding.name))
                        @if let Some(held) = holding.count { " " strong { (count(held)) } }
                    }
                }
            }
        };
        card(title, body)
    };
    Ok(html! {
        (list("Buildings", buildings, "Nothing has been built."))
        (list("Bank", items, "The bank is empty."))
    })
}

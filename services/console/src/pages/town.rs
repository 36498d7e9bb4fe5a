//! One town: its map, its residents' vitals, and its nights so far.

use std::time::Duration;

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;
use tollgate_engine::Towns;
use tollgate_events::{Amount, Id, diagnose::quote};
use tollgate_host::requests;
use tollgate_town::view::{Query, Topic};

use super::{
    map,
    towns::{TOWNS, Town},
};
use crate::{
    charts::{Axis, Chart, Series, Shape},
    format::{count, rounded, share, whole, words},
    layout::Page,
    trouble::Trouble,
    visit::{Reply, Visit},
    widgets::{Column::*, Paging, Who, badge, card, cell, empty, meter, table, tile},
};

const ROWS: usize = 8;
/// The page does without the forecast rather than wait for a service that is busy or away.
const WAIT_FOR_FORECAST: Duration = Duration::from_millis(200);

#[derive(Deserialize)]
struct Resident {
    #[serde(flatten)]
    who: Who,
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
    /// None for a building.
    count: Option<u64>,
}

pub(crate) async fn page(visit: Visit) -> Reply {
    let id = visit.subject("town")?;
    let world = visit.world.id.as_str();
    let town = visit
        .store
        .row(&format!("{TOWNS} AND town = $2"), &[&world, &id.as_str()])
        .await?;
    let town: Town =
        town.ok_or_else(|| Trouble::not_found(format!("this world has no town {}", quote(&id))))?;
    let body = html! {
        dl.tiles {
            (tile("power", "Power", rounded(town.power), html! { "of " (rounded(town.capacity)) (meter("warn", share(town.power, town.capacity))) }))
            (tile("defence", "Defence", count(town.defence), "without the sentry"))
            (tile("living", "Residents", count(town.living), "alive"))
            (tile("nights", "Nights", count(town.nights), "so far"))
            @if let Some(tonight) = forecast(&visit, &id).await {
                (tile("tonight", "Tonight's attack", tonight["attack"].to_string(), html! {
                    "against " (tonight["defence"]) " "
                    @if tonight["falls"] == true { (badge("bad", "would fall")) }
                    @else if tonight["breached"] == 0 { (badge("good", "would hold")) }
                    @else { (badge("warn", format!("{} would get in", tonight["breached"]))) }
                }))
            }
        }
        div.pair {
            (map::draw(&visit, &id).await?)
            div { (residents(&visit, &id).await?) (holdings(&visit, &id).await?) }
        }
        (nights(&visit, &id).await?)
    };
    let lead = html! { "A town of level " (town.level) " " (town.fate()) };
    visit.show(Page {
        section: "/towns",
        title: town.town,
        lead,
        body,
    })
}

async fn forecast(visit: &Visit, town: &Id) -> Option<Value> {
    let query = Query {
        world: visit.world.id.clone(),
        topic: Topic::Forecast(town.clone()),
    };
    let asked =
        requests::ask_state::<Towns>(&visit.console.broker, visit.world.partition, 0, &query);
    tokio::time::timeout(WAIT_FOR_FORECAST, asked)
        .await
        .ok()?
        .ok()?
        .ok()
        .filter(|tonight| tonight["attack"].is_number())
}

async fn residents(visit: &Visit, town: &str) -> Result<Markup, Trouble> {
    let paging = Paging::of(&visit.params, "residents", ROWS)?;
    let world = visit.world.id.as_str();
    let sql = "SELECT player, name, sim, hunger, thirst, ap, CASE WHEN NOT alive THEN died_of END AS died_of,
                      (SELECT book #> '{town,vitals,full}' FROM rule_books WHERE world = $1 ORDER BY version DESC LIMIT 1) AS \"full\"
               FROM tollgate.town_residents LEFT JOIN players USING (world, player)
               WHERE (world, town) = ($1, $2) ORDER BY alive DESC, least(hunger, thirst), player LIMIT $3 OFFSET $4";
    let mut residents: Vec<Resident> = visit
        .store
        .rows(sql, &[&world, &town, &paging.limit, &paging.offset])
        .await?;
    let pager = paging.cut(&visit.params, &mut residents);
    let rows = residents.iter().map(|resident| {
        let gauge = |left: Amount| {
            let share = share(left, resident.full);
            html! { (rounded(left)) (meter(if share < 0.25 { "bad" } else { "good" }, share)) }
        };
        match &resident.died_of {
            Some(cause) => [
                html! { (resident.who.link(visit)) " " (badge("bad", format!("died of {cause}"))) },
                cell(""),
                cell(""),
                cell(""),
            ],
            None => [
                resident.who.link(visit),
                gauge(resident.hunger),
                gauge(resident.thirst),
                count(resident.ap),
            ],
        }
    });
    let otherwise = empty(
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
        otherwise,
    );
    Ok(html! { div #residents { (card("Vitals", html! { (list) (pager) })) } })
}

async fn nights(visit: &Visit, town: &str) -> Result<Markup, Trouble> {
    let sql = "SELECT night, attack, defence, breached, power FROM tollgate.town_nights WHERE world = $1 AND town = $2 ORDER BY position";
    let nights: Vec<Night> = visit
        .store
        .rows(sql, &[&visit.world.id.as_str(), &town])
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
    Ok(html! { div.pair { (sieges.draw(visit)) (power.draw(visit)) } })
}

async fn holdings(visit: &Visit, town: &str) -> Result<Markup, Trouble> {
    let sql = "SELECT item AS name, count FROM tollgate.town_bank WHERE (world, town) = ($1, $2)
               UNION ALL
               SELECT building, NULL FROM tollgate.town_buildings WHERE (world, town) = ($1, $2) AND (q, r) = (0, 0)
               ORDER BY 2 DESC, 1";
    let holdings: Vec<Holding> = visit
        .store
        .rows(sql, &[&visit.world.id.as_str(), &town])
        .await?;
    let (items, buildings): (Vec<_>, Vec<_>) =
        holdings.iter().partition(|holding| holding.count.is_some());
    let list = |title, holdings: Vec<&Holding>, otherwise: &str| {
        let body = html! {
            @if holdings.is_empty() { p.muted { (otherwise) } }
            ul.chips { @for holding in holdings { li { (words(&holding.name)) @if let Some(held) = holding.count { " " strong { (count(held)) } } } } }
        };
        card(title, body)
    };
    Ok(
        html! { (list("Buildings", buildings, "Nothing has been built.")) (list("Bank", items, "The bank is empty.")) },
    )
}

//! A world's towns.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    format::{count, rounded, share, words},
    layout::Page,
    visit::{Reply, Visit},
    widgets::{Column::*, PAGE_ROWS, Paging, badge, card, empty, meter, table},
};

pub(super) const TOWNS: &str = "SELECT *, (SELECT count(*) FROM tollgate.town_residents AS resident
                                           WHERE (resident.world, resident.town) = (towns.world, towns.town) AND alive) AS living
                                FROM tollgate.towns WHERE world = $1";

#[derive(Deserialize)]
pub(super) struct Town {
    pub town: String,
    pub level: u64,
    pub power: Amount,
    pub capacity: Amount,
    pub defence: u64,
    pub nights: u64,
    pub living: u64,
    pub fell_by: Option<String>,
}

impl Town {
    pub(super) fn fate(&self) -> Markup {
        match &self.fell_by {
            Some(reason) => badge("bad", format!("Fell: {}", words(reason).to_lowercase())),
            None => badge("good", "Standing"),
        }
    }
}

pub(crate) async fn page(visit: Visit) -> Reply {
    let paging = Paging::of(&visit.params, "page", PAGE_ROWS)?;
    let sql = format!("{TOWNS} ORDER BY fallen, nights DESC, town LIMIT $2 OFFSET $3");
    let mut towns: Vec<Town> = visit
        .store
        .rows(
            &sql,
            &[&visit.world.id.as_str(), &paging.limit, &paging.offset],
        )
        .await?;
    let pager = paging.cut(&visit.params, &mut towns);
    let rows = towns.iter().map(|town| {
        [
            html! { a href=(visit.address_of("towns", &town.town)) { bdi { (town.town) } } },
            town.fate(),
            count(town.nights),
            count(town.living),
            count(town.level),
            count(town.defence),
            html! { (rounded(town.power)) (meter("warn", share(town.power, town.capacity))) },
        ]
    });
    let columns = [
        Text("Town"),
        Text("State"),
        Number("Nights"),
        Number("Living"),
        ExtraNumber("Level"),
        ExtraNumber("Defence"),
        ExtraNumber("Power"),
    ];
    let otherwise = empty(
        "No towns yet",
        html! { "A game founds one with a " code { "town.founded" } " event." },
    );
    let body = card(
        "All towns",
        html! { (table(columns, rows, otherwise)) (pager) },
    );
    visit.show(Page {
        section: "/towns",
        title: "Towns".into(),
        lead: html! { "Each lives from one midnight to the next." },
        body,
    })
}

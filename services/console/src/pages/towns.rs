//! A world's towns.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    format::{count, humanize, rounded, share},
    layout::Page,
    request::{PageRequest, PageResult},
    widgets::{Column::*, Pagination, ROWS_PER_PAGE, badge, card, empty_state, meter, table},
};

pub(super) const TOWN_SUMMARIES: &str = "SELECT *, (SELECT count(*) FROM tollgate.town_residents AS resident
                                           WHERE (resident.world, resident.town) = (towns.world, towns.town) AND alive) AS living
                                FROM tollgate.towns WHERE world = $1";

#[derive(Deserialize)]
pub(super) struct TownSummary {
    pub town: String,
    pub level: u64,
    pub power: Amount,
    pub capacity: Amount,
    pub defence: u64,
    pub nights: u64,
    pub living: u64,
    pub fell_by: Option<String>,
}

impl TownSummary {
    pub(super) fn status_badge(&self) -> Markup {
        match &self.fell_by {
            Some(reason) => badge("bad", format!("Fell: {}", humanize(reason).to_lowercase())),
            None => badge("good", "Standing"),
        }
    }
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let pagination = Pagination::of(&request.params, "page", ROWS_PER_PAGE)?;
    let sql = format!("{TOWN_SUMMARIES} ORDER BY fallen, nights DESC, town LIMIT $2 OFFSET $3");
    let mut towns: Vec<TownSummary> = request
        .db
        .rows(
            &sql,
            &[
                &request.world.id.as_str(),
                &pagination.limit,
                &pagination.offset,
            ],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut towns);
    let rows = towns.iter().map(|town| {
        [
            html! { a href=(request.url_of("towns", &town.town)) { bdi { (town.town) } } },
            town.status_badge(),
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
    let when_empty = empty_state(
        "No towns yet",
        html! { "A game founds one with a " code { "town.founded" } " event." },
    );
    let body = card(
        "All towns",
        html! { (table(columns, rows, when_empty)) (pager) },
    );
    request.show(Page {
        section: "/towns",
        title: "Towns".into(),
        lead: html! { "Each lives from one midnight to the next." },
        body,
    })
}

//! A world's towns.

use maud::html;

use crate::{
    format::{count, rounded, share},
    layout::{Page, render},
    queries::{TOWN_SUMMARIES, TownSummary},
    request::{PageRequest, PageResult},
    widgets::{Column::*, Pagination, ROWS_PER_PAGE, card, empty_state, meter, table, town_status},
};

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
            town_status(town),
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
    render(
        request,
        Page {
            section: "/towns",
            title: "Towns".into(),
            lead: html! { "Each lives from one midnight to the next." },
            body,
        },
    )
}

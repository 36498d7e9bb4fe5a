//! Players whose actions look automated.

use maud::html;
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    csv_table::{CsvCell, CsvTable},
    format::{LocalTime, count, float, percent},
    layout::{Page, render},
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{
        Column::*, Pagination, ROWS_PER_PAGE, card_with, cell, empty_state, meter, sims_filter,
        table,
    },
};

#[derive(Deserialize)]
struct Suspect {
    #[serde(flatten)]
    who: PlayerRef,
    actions: u64,
    afk: u64,
    placed: u64,
    same_block: u64,
    share: Amount,
    last_at: LocalTime,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let pagination = Pagination::of(&request.params, "page", ROWS_PER_PAGE)?;
    let sims = request.params.with_sims()?;
    let sql = "SELECT * FROM tollgate.suspected_farmers WHERE world = $1 AND ($2 OR NOT sim)
               ORDER BY share DESC, actions DESC, player LIMIT $3 OFFSET $4";
    let mut suspects: Vec<Suspect> = request
        .db
        .rows(
            sql,
            &[
                &request.world.id.as_str(),
                &sims,
                &pagination.limit,
                &pagination.offset,
            ],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut suspects);
    let rows = suspects.iter().map(|row| {
        let share = html! { (percent(float(row.share))) (meter("warn", float(row.share))) };
        [
            row.who.link(&request),
            cell(&row.last_at),
            count(row.actions),
            count(row.afk),
            count(row.placed),
            count(row.same_block),
            share,
        ]
    });
    let columns = [
        Text("Player"),
        ExtraText("Last action"),
        Number("Actions"),
        ExtraNumber("Idle"),
        ExtraNumber("Placed block"),
        ExtraNumber("Same block"),
        Number("Suspect"),
    ];
    let list = table(
        columns,
        rows,
        empty_state(
            "Nobody looks like a farmer",
            "A player is listed once half of 50 or more actions show a sign.",
        ),
    );
    let csv = request.csv_link("farmers", "Suspects", || {
        let row = |row: &Suspect| {
            let [actions, afk, placed, same] =
                [row.actions, row.afk, row.placed, row.same_block].map(CsvCell::number);
            let name = CsvCell::text(row.who.name.as_deref().unwrap_or_default());
            [
                CsvCell::text(&row.who.player),
                name,
                actions,
                afk,
                placed,
                same,
                CsvCell::number(row.share),
            ]
        };
        CsvTable::new(
            [
                "player",
                "name",
                "actions",
                "afk",
                "placed",
                "same_block",
                "share",
            ],
            suspects.iter().map(row),
        )
    });
    let note = "The signs are working while idle, on a block that a player placed, \
        or on a block that had just paid.";
    let body = html! {
        form.filters { (sims_filter(&request.params)) button { "Apply" } }
        div #suspects { (card_with("Suspects", note, csv, html! { (list) (pager) })) }
    };
    let lead = html! { "A reason to look at a player's receipts, and not a verdict." };
    render(
        request,
        Page {
            section: "/farmers",
            title: "Suspected farmers".into(),
            lead,
            body,
        },
    )
}

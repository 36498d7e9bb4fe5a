//! Players whose actions look automated.

use maud::html;
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    charts::{Cell, Sheet},
    format::{Local, count, float, percent},
    layout::Page,
    visit::{Reply, Visit},
    widgets::{
        Column::*, PAGE_ROWS, Paging, Who, card_with, cell, empty, meter, sims_choice, table,
    },
};

#[derive(Deserialize)]
struct Suspect {
    #[serde(flatten)]
    who: Who,
    actions: u64,
    afk: u64,
    placed: u64,
    same_block: u64,
    share: Amount,
    last_at: Local,
}

pub(crate) async fn page(visit: Visit) -> Reply {
    let paging = Paging::of(&visit.params, "page", PAGE_ROWS)?;
    let sims = visit.params.with_sims()?;
    let sql = "SELECT * FROM tollgate.suspected_farmers WHERE world = $1 AND ($2 OR NOT sim)
               ORDER BY share DESC, actions DESC, player LIMIT $3 OFFSET $4";
    let mut suspects: Vec<Suspect> = visit
        .store
        .rows(
            sql,
            &[
                &visit.world.id.as_str(),
                &sims,
                &paging.limit,
                &paging.offset,
            ],
        )
        .await?;
    let pager = paging.cut(&visit.params, &mut suspects);
    let rows = suspects.iter().map(|row| {
        let share = html! { (percent(float(row.share))) (meter("warn", float(row.share))) };
        [
            row.who.link(&visit),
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
        empty(
            "Nobody looks like a farmer",
            "A player is listed once half of 50 or more actions show a sign.",
        ),
    );
    let csv = visit.csv_link("farmers", "Suspects", || {
        let row = |row: &Suspect| {
            let [actions, afk, placed, same] =
                [row.actions, row.afk, row.placed, row.same_block].map(Cell::number);
            let name = Cell::text(row.who.name.as_deref().unwrap_or_default());
            [
                Cell::text(&row.who.player),
                name,
                actions,
                afk,
                placed,
                same,
                Cell::number(row.share),
            ]
        };
        Sheet::new(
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
    let note = "The signs are working while idle, on a block that a player placed, or on a block that had just paid.";
    let body = html! {
        form.filters { (sims_choice(&visit.params)) button { "Apply" } }
        div #suspects { (card_with("Suspects", note, csv, html! { (list) (pager) })) }
    };
    let lead = html! { "A reason to look at a player's receipts, and not a verdict." };
    visit.show(Page {
        section: "/farmers",
        title: "Suspected farmers".into(),
        lead,
        body,
    })
}

//! All that is held about one player, as one JSON file for an access request.

mod own_moves;
mod views;

use maud::html;
use serde::Deserialize;
use serde_json::json;
use tollgate_events::{Role, diagnose::quote, to_json};
use tollgate_host::real_time;
use tollgate_projections::Snapshot;

use self::views::{DERIVED, EXPORTED, View};
use super::{
    download::{self, Out},
    subject::Subject,
};
use crate::{
    error::PageError,
    request::{PageRequest, PageResult},
    widgets::{card, card_with},
};

#[derive(Deserialize)]
struct Column {
    name: String,
}

pub(super) async fn page(request: PageRequest) -> PageResult {
    let subject = Subject::of(&request).await?;
    let link = html! {
        @if may_export(&request) {
            a #download.button.primary href=(subject.url(&request, "export.json", &[])) { "Download JSON" }
        }
    };
    let about = html! {
        @if !may_export(&request) { p.notice { "Only a support or an admin key may take it." } }
        p {
            "It has the player's display name, and their rows from each view below. Other players appear only by id: "
            "their names, their meta, their balances and the moves between them are left out."
        }
        p.muted.late {
            "It includes staff's reasons and any evidence of cheating, so read it before you hand it over. "
            "It covers this world alone."
        }
    };
    let content = html! {
        (card_with("All that is held about this player", "For an access request.", link, about))
        (card("The views", html! { ul.chips { @for view in EXPORTED { li { code { (view.name) } } } } }))
    };
    subject.render(request, "export", content)
}

pub(super) async fn file(request: PageRequest) -> PageResult {
    if !may_export(&request) {
        return Err(PageError::forbidden(format!(
            "the {} key {} cannot export a player; that takes a support or an admin key",
            request.key.role,
            quote(&request.key.name)
        )));
    }
    request.params.only(&[])?;
    let subject = Subject::of(&request).await?;
    let name = format!("player-{}.json", subject.id);
    download::start(&name, "application/json", move |out| async move {
        write(&request, &subject, &out).await
    })
}

fn may_export(request: &PageRequest) -> bool {
    matches!(request.key.role, Role::Support | Role::Admin)
}

async fn write(request: &PageRequest, subject: &Subject, out: &Out) -> Result<(), PageError> {
    let snapshot = request.db.snapshot().await?;
    let head = to_json(&json!({
        "world": request.world.id,
        "player": subject.id,
        "name": subject.who.name,
        "exported_at": real_time(),
        "left_out": serde_json::Map::from_iter(DERIVED.map(|(view, why)| (view.into(), why.into()))),
    }));
    let head = head.strip_suffix('}').expect("it is an object");
    out.write(format!("{head},\"views\":{{")).await?;
    for (nth, view) in EXPORTED.iter().enumerate() {
        let comma = if nth == 0 { "" } else { "," };
        out.write(format!("{comma}\n\"{}\":[", view.name)).await?;
        let sql = query(&snapshot, view).await?;
        snapshot
            .open(&sql, &[&request.world.id.as_str(), &subject.id.as_str()])
            .await?;
        let mut comma = "";
        while let Some(rows) = snapshot.next_texts().await? {
            out.write(format!("{comma}\n{}", rows.join(",\n"))).await?;
            comma = ",";
        }
        out.write("]").await?;
    }
    out.write("\n}}\n").await
}

/// The view's columns are read from Postgres, so that a new one is exported too.
async fn query(snapshot: &Snapshot<'_>, view: &View) -> Result<String, PageError> {
    let sql = "SELECT quote_ident(attname) AS name FROM pg_attribute
               WHERE attrelid = ('tollgate.' || $1)::regclass AND attnum > 0 ORDER BY attnum";
    let columns: Vec<Column> = snapshot.all(sql, &[&view.name]).await?;
    let names = Vec::from_iter(columns.iter().map(|column| column.name.as_str()));
    let shown = Vec::from_iter(names.iter().filter_map(|name| view.column(name)));
    let order = Vec::from_iter(
        ["\"position\"", "leg"]
            .into_iter()
            .filter(|name| names.contains(name)),
    );
    let order = match order.is_empty() {
        true => String::new(),
        false => format!("ORDER BY {}", order.join(", ")),
    };
    Ok(format!(
        "SELECT {} FROM tollgate.{} WHERE world = $1 AND ({}) {order}",
        shown.join(", "),
        view.name,
        view.condition()
    ))
}

//! What is happening now.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    format::{Local, exact, signed, words},
    layout::Page,
    visit::{Reply, Visit},
    widgets::{Column::*, Who, badge, card_with, cell, empty, fields, sims_choice, table},
};

#[derive(Deserialize)]
struct Happening {
    #[serde(flatten)]
    who: Who,
    at: Local,
    cause: String,
    #[serde(rename = "type")]
    type_name: String,
    data: Value,
}

pub(crate) async fn page(visit: Visit) -> Reply {
    let latest: Vec<Happening> = visit
        .store
        .rows(
            include_str!("sql/feed.sql"),
            &[&visit.world.id.as_str(), &visit.params.with_sims()?],
        )
        .await?;
    let rows = latest.iter().map(|event| {
        let (what, details) = event.in_words();
        let what =
            html! { a href=(visit.address_of("actions", &event.cause)) { (what) } " " (details) };
        [cell(&event.at), event.who.link(&visit), what, event.net()]
    });
    let otherwise = empty(
        "Nothing yet",
        "Events show here a moment after a game sends them.",
    );
    let list = html! { div #feed data-refresh="2000" { (table([ExtraText("Time"), Text("Player"), Text("Event"), Number("Net")], rows, otherwise)) } };
    let pause = html! { button #pause type="button" aria-pressed="false" { "Pause" } };
    let body = html! {
        form.filters { (sims_choice(&visit.params)) button { "Apply" } }
        (card_with("Latest", "", pause, list))
    };
    let lead = html! { "Up to 40 results of the last 40 events from players and sims, renewed every two seconds." };
    visit.show(Page {
        section: "/feed",
        title: "Live feed".into(),
        lead,
        body,
    })
}

impl Happening {
    fn net(&self) -> Markup {
        let net = self.data["net"].as_str().and_then(|net| net.parse().ok());
        net.map(|net| signed(net, exact)).unwrap_or_default()
    }

    fn in_words(&self) -> (String, Markup) {
        let text = |key: &str| self.data[key].as_str().unwrap_or_default();
        match self.type_name.as_str() {
            "payout.issued" => (
                text("action").into(),
                html! { small { "as " bdi { (text("profession")) } ", for " (text("xp")) " XP" } },
            ),
            "payout.skipped" => (text("action").into(), badge("warn", words(text("reason")))),
            "request.refused" => (
                "Refused".into(),
                html! { (badge("bad", words(text("reason")))) " " small { bdi { (text("message")) } } },
            ),
            other => (words(other), fields(&self.data)),
        }
    }
}

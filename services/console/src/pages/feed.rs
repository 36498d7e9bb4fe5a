//! What is happening now.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;
use tollgate_events::derived::DerivedBody;

use crate::{
    format::{LocalTime, exact, humanize, signed},
    layout::{Page, render},
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{
        Column::*, badge, card_with, cell, empty_state, event_details, event_fields, sims_filter,
        table,
    },
};

#[derive(Deserialize)]
struct FeedEvent {
    #[serde(flatten)]
    who: PlayerRef,
    at: LocalTime,
    cause: String,
    #[serde(rename = "type")]
    type_name: String,
    data: Value,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let latest: Vec<FeedEvent> = request
        .db
        .rows(
            include_str!("sql/feed.sql"),
            &[&request.world.id.as_str(), &request.params.with_sims()?],
        )
        .await?;
    let rows = latest.iter().map(|event| {
        let (what, details) = event.describe(&request);
        let what =
            html! { a href=(request.url_of("actions", &event.cause)) { (what) } " " (details) };
        [cell(&event.at), event.who.link(&request), what, event.net()]
    });
    let when_empty = empty_state(
        "Nothing yet",
        "Events show here a moment after a game sends them.",
    );
    let list = html! {
        div #feed data-refresh="2000" {
            (table(
                [ExtraText("Time"), Text("Player"), Text("Event"), Number("Net")],
                rows,
                when_empty,
            ))
        }
    };
    let pause = html! { button #pause type="button" aria-pressed="false" { "Pause" } };
    let body = html! {
        form.filters { (sims_filter(&request.params)) button { "Apply" } }
        (card_with("Latest", "", pause, list))
    };
    let lead = html! {
        "Up to 40 results of the last 40 events from players and sims, renewed every two seconds."
    };
    render(
        request,
        Page {
            section: "/feed",
            title: "Live feed".into(),
            lead,
            body,
        },
    )
}

impl FeedEvent {
    fn net(&self) -> Markup {
        let net = self.data["net"].as_str().and_then(|net| net.parse().ok());
        net.map(|net| signed(net, exact)).unwrap_or_default()
    }

    fn describe(&self, request: &PageRequest) -> (String, Markup) {
        let text = |key: &str| self.data[key].as_str().unwrap_or_default();
        match self.type_name.as_str() {
            "payout.issued" => (
                text("action").into(),
                html! { small { "as " bdi { (text("profession")) } ", for " (text("xp")) " XP" } },
            ),
            "payout.skipped" => (
                text("action").into(),
                badge("warn", humanize(text("reason"))),
            ),
            "request.refused" => (
                "Refused".into(),
                html! {
                    (badge("bad", humanize(text("reason")))) " " small { bdi { (text("message")) } }
                },
            ),
            other => (humanize(other), self.details(request)),
        }
    }

    fn details(&self, request: &PageRequest) -> Markup {
        match DerivedBody::parse(&self.type_name, &self.data.to_string()) {
            Some(Ok(event)) => event_details(request, &event),
            _ => event_fields(&self.data),
        }
    }
}

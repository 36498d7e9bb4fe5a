//! The list of alerts, and the keys that are paused.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_support::{alerts::PausedKey, order::Action};

use super::{
    act::{Form, lag_notice},
    read, words,
};
use crate::{
    error::PageError,
    format::{count, rounded, sentence},
    layout::{Page, render},
    request::{PageRequest, PageResult},
    widgets::{Column::*, Pagination, ROWS_PER_PAGE, card, empty_state, select_field, table},
};

const STATUSES: [(&str, &str); 3] = [("open", "Open"), ("closed", "Closed"), ("all", "All")];
const KINDS: [(&str, &str); 5] = [
    ("", "Anything"),
    ("total", "All faucets"),
    ("faucet", "A faucet"),
    ("key", "A key"),
    ("player", "A player"),
];

#[derive(Deserialize)]
struct Undelivered {
    waiting: u64,
    abandoned: u64,
    problem: String,
}

pub(super) async fn page(request: PageRequest) -> PageResult {
    let params = &request.params;
    let pagination = Pagination::of(params, "page", ROWS_PER_PAGE)?;
    let mut alerts = read::list(&request, pagination.limit, pagination.offset).await?;
    let pager = pagination.trim_and_link(params, &mut alerts);
    let rows = alerts.iter().map(|alert| {
        [
            html! {
                a href=(request.url_of("alerts", &alert.id)) { bdi { (words::title(alert)) } }
                small.under { (words::why(alert)) }
            },
            html! { time { (alert.day) } },
            html! { (rounded(alert.amount)) small.under { bdi { (alert.currency) } } },
            words::status(alert),
        ]
    });
    let columns = [
        Text("About"),
        Text("Day"),
        Number("Amount"),
        ExtraText("Status"),
    ];
    let nothing = empty_state(
        "No such alerts",
        "One is raised when a faucet, a key or a player is far above its own history, or past a limit in the rule book.",
    );
    let body = html! {
        (lag_notice(&request))
        (webhook_notice(&request).await?)
        (paused_keys(&request).await?)
        form.filters {
            (select_field("Status", "status", params.get("status").unwrap_or("open"), STATUSES))
            (select_field("About", "kind", params.get("kind").unwrap_or_default(), KINDS))
            label { span { "From" } input type="date" name="from" value=[params.get("from")]; }
            label { span { "To" } input type="date" name="to" value=[params.get("to")]; }
            button { "Apply" }
        }
        div #alerts { (card("Newest first", html! { (table(columns, rows, nothing)) (pager) })) }
    };
    let lead = html! { "Days on which too much money was made. Amounts are before any reversal." };
    render(
        request,
        Page {
            section: "/alerts",
            title: "Alerts".into(),
            lead,
            body,
        },
    )
}

async fn webhook_notice(request: &PageRequest) -> Result<Markup, PageError> {
    let sql = "SELECT count(due_at) AS waiting, count(*) - count(due_at) AS abandoned,
                      (array_agg(problem ORDER BY due_at DESC NULLS LAST))[1] AS problem
               FROM webhook_messages
               WHERE in_world = $1 AND delivered_at IS NULL AND problem IS NOT NULL
                 AND (due_at IS NOT NULL OR queued_at > now() - interval '10 days')
               HAVING count(*) > 0";
    let found: Option<Undelivered> = request.db.row(sql, &[&request.world.id.as_str()]).await?;
    Ok(html! {
        @if let Some(found) = found {
            p #webhook.notice.fault role="alert" {
                strong { "The webhook has not taken every alert. " }
                (sentence(&found.problem))
                @if found.waiting > 0 { " To be sent again: " (count(found.waiting)) "." }
                @if found.abandoned > 0 { " Given up: " (count(found.abandoned)) "." }
            }
        }
    })
}

async fn paused_keys(request: &PageRequest) -> Result<Markup, PageError> {
    let paused = read::paused_keys(request).await?;
    Ok(html! {
        @if !paused.is_empty() {
            div #paused {
                (card("Keys whose grants are paused", html! {
                    div.stack { @for key in &paused { (paused_key(request, key, None)?) } }
                }))
            }
        }
    })
}

/// `on_page_of` is the alert whose page shows it.
pub(super) fn paused_key(
    request: &PageRequest,
    paused: &PausedKey,
    on_page_of: Option<&str>,
) -> Result<Markup, PageError> {
    let resume = Form {
        action: Action::Resume,
        key: Some(&paused.key),
        alert: on_page_of,
    };
    Ok(html! {
        p {
            code { bdi { (paused.key) } } " was paused"
            @if let Some(by) = &paused.paused_by { " by " code { bdi { (by) } } }
            @if let Some(alert) = paused.alert.as_deref().filter(|alert| Some(*alert) != on_page_of) {
                ", for " a href=(request.url_of("alerts", alert)) { "an alert" }
            }
            ": " q { bdi { (paused.reason) } }
        }
        (resume.draw(request)?)
    })
}

//! One alert: its history, who is behind it, and what staff can do.

use maud::{Markup, html};
use tollgate_events::Set;
use tollgate_support::{
    alerts::{Alert, AlertDetail, AlertKind, WebhookDelivery, day_after},
    order::Action,
};

use super::{
    act::{Form, lag_notice},
    list::paused_key,
    read, words,
};
use crate::{
    charts::{Axis, Chart, Series, Shape},
    error::PageError,
    format::{count, rounded, sentence},
    layout::{Page, render},
    params::percent_encode,
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{Column::*, account_link, card, card_with, empty_state, event_link, table, tile},
};

pub(super) async fn page(request: PageRequest) -> PageResult {
    let detail = read::detail(&request).await?;
    let alert = &detail.alert;
    let body = html! {
        (lag_notice(&request))
        (tiles(&detail))
        @if let Some(WebhookDelivery { problem: Some(problem), .. }) = &detail.webhook {
            p #webhook.notice.fault role="alert" {
                strong { "The webhook has not taken this alert. " } (sentence(problem))
            }
        }
        (history(&request, &detail))
        div.pair { (players(&request, &detail)) (grants(&request, &detail)) }
        div.cards { (keys(&request, &detail).await?) (closing(&request, alert)?) }
    };
    let page = Page {
        section: "/alerts",
        title: words::title(alert),
        lead: html! { (words::status(alert)) " " (words::why(alert)) ", on " time { (alert.day) } "." },
        body,
    };
    render(request, page)
}

fn tiles(AlertDetail { alert, webhook, .. }: &AlertDetail) -> Markup {
    html! {
        dl.tiles {
            (tile("amount", "That day", rounded(alert.amount), html! { bdi { (alert.currency) } ", before any reversal" }))
            @match alert.usual {
                Some(usual) => (tile("usual", "A usual day", rounded(usual), "the median of its recent days")),
                None => (tile("usual", "A usual day", "None", "it has too few earlier days")),
            }
            (tile("threshold", "Alerts above", rounded(alert.threshold), html! { "by rule book " (alert.rules_version) }))
            @if let Some(webhook) = webhook {
                @let state = match (webhook.delivered_at, webhook.next_attempt_at) {
                    (Some(_), _) => "Delivered",
                    (None, Some(_)) => "Waiting",
                    (None, None) => "Given up",
                };
                (tile("delivery", "Webhook", state, html! { "attempts: " (count(webhook.attempts.into())) }))
            }
        }
    }
}

fn history(request: &PageRequest, AlertDetail { alert, history, .. }: &AlertDetail) -> Markup {
    let mut axis = Axis::named("Days", "day", history.iter().map(|day| &day.day));
    // Without the year.
    axis.ticks = Vec::from_iter(
        history
            .iter()
            .map(|day| day.day.get(5..).unwrap_or_default().into()),
    );
    let amounts = history.iter().map(|day| day.amount);
    let chart = Chart {
        name: "history",
        title: "Day by day",
        note: "What came out of faucets, before any reversal.",
        shape: Shape::Columns,
        axis: &axis,
        unit: &alert.currency,
        series: vec![Series::new("Amount", "accent", amounts)],
        when_empty: "Nothing was paid out.",
    };
    chart.draw(request)
}

fn players(request: &PageRequest, AlertDetail { alert, players, .. }: &AlertDetail) -> Markup {
    let next_day = day_after(&alert.day).unwrap_or_default();
    let rows = players.iter().map(|got| {
        let who = PlayerRef {
            player: got.player.to_string(),
            name: got.name.clone(),
            sim: Some(got.sim),
        };
        let query = format!(
            "player={}&from={}&to={next_day}",
            percent_encode(&got.player),
            alert.day
        );
        [
            who.link(request),
            rounded(got.amount),
            trace_link(request, &query, who.label()),
        ]
    });
    let note = if alert.kind == AlertKind::Faucet && alert.subject.as_deref() == Some("labour") {
        "Those who got most that day, from any faucet."
    } else {
        "Those who got most of it."
    };
    let nobody = empty_state(
        "No player got any",
        "It went to groups, or to other accounts.",
    );
    let list = table(
        [Text("Player"), Number("Amount"), Number("Follow")],
        rows,
        nobody,
    );
    html! { div #players { (card_with("Players", note, html! {}, list)) } }
}

fn grants(request: &PageRequest, AlertDetail { grants, .. }: &AlertDetail) -> Markup {
    let rows = grants.iter().map(|grant| {
        let query = format!("event={}", percent_encode(&grant.event));
        [
            html! {
                (event_link(request, &grant.event, &grant.faucet))
                small.under {
                    "to " (account_link(request, &grant.to_kind, &grant.to_owner))
                    @if let Some(key) = &grant.key { ", sent by " bdi { (key) } }
                }
            },
            rounded(grant.amount),
            trace_link(request, &query, &grant.event),
        ]
    });
    let none = empty_state(
        "No grants",
        "All of it was pay for actions, which each player's page lists.",
    );
    let list = table(
        [Text("Event"), Number("Amount"), Number("Follow")],
        rows,
        none,
    );
    let note = "With sales and rewards. Pay for actions is left out.";
    html! { div #grants { (card_with("Largest grants", note, html! {}, list)) } }
}

fn trace_link(request: &PageRequest, query: &str, of: &str) -> Markup {
    html! { a href=(request.url(&format!("/trace?{query}"))) aria-label={ "Trace " (of) } { "Trace" } }
}

/// The alert's own key, or else those that sent its largest grants.
async fn keys(
    request: &PageRequest,
    AlertDetail { alert, grants, .. }: &AlertDetail,
) -> Result<Markup, PageError> {
    let own = alert
        .subject
        .as_deref()
        .filter(|_| alert.kind == AlertKind::Key);
    let granted = grants
        .iter()
        .filter(|grant| grant.faucet.starts_with("grant:"));
    let keys = Set::from_iter(
        own.into_iter()
            .chain(granted.filter_map(|grant| grant.key.as_deref())),
    );
    if keys.is_empty() {
        return Ok(html! {});
    }
    let paused = read::paused_keys(request).await?;
    let body = html! {
        div.stack {
            @for key in keys {
                @if let Some(paused) = paused.iter().find(|paused| paused.key.as_str() == key) {
                    (paused_key(request, paused, Some(&alert.id))?)
                } @else {
                    p { code { bdi { (key) } } " may grant." }
                    (Form { action: Action::Pause, key: Some(key), alert: Some(&alert.id) }.draw(request)?)
                }
            }
        }
    };
    Ok(html! { div #keys { (card("Keys", body)) } })
}

fn closing(request: &PageRequest, alert: &Alert) -> Result<Markup, PageError> {
    let close = Form {
        action: Action::CloseAlert,
        key: None,
        alert: Some(&alert.id),
    };
    let body = html! {
        div.stack {
            @if let Some(reason) = &alert.closed_reason {
                p {
                    "Closed" @if let Some(by) = &alert.closed_by { " by " code { bdi { (by) } } }
                    ": " q { bdi { (reason) } }
                }
            } @else {
                p { "It stays open until staff close it, even if its coins are taken back." }
                (close.draw(request)?)
            }
        }
    };
    Ok(html! { div #closing { (card("Status", body)) } })
}

//! The history as a table.

use maud::{Markup, html};
use serde_json::json;
use tollgate_events::{Amount, derived::Derived, ledger::AccountKind};
use tollgate_support::story::{Entry, Kind, Move};

use super::{
    super::{period, subject::Subject},
    Found, find,
};
use crate::{
    format::{LocalTime, exact, humanize, message, signed},
    request::{PageRequest, PageResult},
    widgets::{
        Column::*, account_link, badge, empty_state, event_details, event_fields, instance_link,
        item_link, select_field, table,
    },
};

/// A transaction can have a hundred. The event's page has the rest.
const MAX_MOVES: usize = 6;

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let subject = Subject::of(&request).await?;
    let Found { entries, next } = find(&request, &subject.id).await?;
    let params = &request.params;
    let kinds = (Kind::ALL.iter()).map(|kind| (kind.as_str(), humanize(kind.as_str())));
    let kinds = [("", "All".into())].into_iter().chain(kinds);
    let filters = subject.filters(html! {
        (period::fields(params))
        (select_field("Kind", "kind", params.get("kind").unwrap_or_default(), kinds))
    });
    let columns = [
        Text("Event"),
        Text("Details"),
        Text("With"),
        Number("Change"),
    ];
    let rows = entries.iter().map(|(at, entry)| row(&request, at, entry));
    let when_empty = empty_state("No events", "Nothing fits these dates and this kind.");
    let is_first = params.get("after").is_none();
    let content = html! {
        (filters)
        section #history.card {
            (table(columns, rows, when_empty))
            @if next.is_some() || !is_first {
                div.pager {
                    span { "The newest are first." }
                    @if !is_first { a.button href=(params.with(&[("after", "")])) { "Newest" } }
                    @if let Some(next) = &next {
                        a.button href=(params.with(&[("after", next)])) rel="next" { "Older" }
                    }
                }
            }
        }
    };
    subject.render(request, "history", content)
}

fn row(request: &PageRequest, at: &LocalTime, entry: &Entry) -> [Markup; 4] {
    // These say little by themselves, so the request names the entry.
    let title = match entry.r#type.as_str() {
        "coins.recovered" if entry.data["reason"] == "repayment" => "debt.repaid",
        "request.refused" | "coins.moved" | "coins.recovered" | "goods.recovered"
        | "freeze.changed" | "ban.changed" => &entry.request,
        _ => &entry.r#type,
    };
    let event = html! {
        a href=(request.url_of("actions", &entry.event)) title=(entry.event) { (humanize(title)) }
        @if entry.kind == Kind::Refusal { " " (badge("warn", "refused")) }
        @if entry.kind == Kind::Staff { " " (badge("accent", "staff")) }
        @if entry.reversed { " " (badge("bad", "reversed")) }
        small.under { (at) @if let Some(key) = &entry.key { " · " bdi { (key) } } }
    };
    let with = html! {
        @for other in entry.counterparties.iter().take(MAX_MOVES) {
            span.under { (account_link(request, other.kind.as_str(), &other.owner)) }
        }
    };
    let more = entry.moves.len().saturating_sub(MAX_MOVES);
    let changes = html! {
        @for moved in entry.moves.iter().take(MAX_MOVES) { span.under { (change(request, moved)) } }
        @if more > 0 { small.under { "and " (more) " more" } }
    };
    [event, details(request, entry), with, changes]
}

fn details(request: &PageRequest, entry: &Entry) -> Markup {
    let text = |name: &str| entry.data[name].as_str();
    if let Some(why) = &entry.message {
        return html! { span.words {
            @if let Some(action) = text("action") { bdi { (action) } ": " }
            (message(why))
        } };
    }
    if let (Kind::Payout, Some(action)) = (entry.kind, text("action")) {
        return html! { span.words {
            bdi { (action) }
            @if let Some(count) = entry.data["count"].as_u64() { " × " (count) }
            @if let Some(profession) = text("profession") { " as " bdi { (profession) } }
        } };
    }
    let ordered_for = (entry.staff.as_ref()).and_then(|staff| staff.reason.as_deref());
    if entry.kind == Kind::Staff
        && let Some(reason) = ordered_for.or(entry.sent["reason"].as_str())
    {
        return html! { span.words { bdi { (reason) } } };
    }
    if let Some(moved) = entry.moves.first()
        && (entry.data.is_null() || matches!(entry.r#type.as_str(), "coins.moved" | "goods.moved"))
    {
        return badge("", html! { bdi { (moved.reason) } });
    }
    match as_derived(request, entry) {
        Some(event) => event_details(request, &event.body),
        None if entry.data.is_null() => event_fields(&entry.sent),
        None => event_fields(&entry.data),
    }
}

/// `None` for a request, and for a night, of which SQL keeps only a part.
fn as_derived(request: &PageRequest, entry: &Entry) -> Option<Derived> {
    let event = json!({
        "id": entry.id.as_ref()?, "world": request.world.id, "type": entry.r#type, "at": entry.at,
        "cause": entry.event, "data": entry.data,
    });
    Derived::parse(&event.to_string()).ok()
}

fn change(request: &PageRequest, moved: &Move) -> Markup {
    let is_debt = |owner: &str| owner.starts_with("debt:");
    let note = match (moved.from.kind, moved.to.kind) {
        (AccountKind::System, _) if moved.change < Amount::ZERO && is_debt(&moved.from.owner) => {
            "as debt"
        }
        (_, AccountKind::System) if moved.change >= Amount::ZERO && is_debt(&moved.to.owner) => {
            "off the debt"
        }
        _ if moved.change != Amount::ZERO => "",
        (_, AccountKind::Escrow) => "into escrow",
        (AccountKind::Escrow, _) => "out of escrow",
        (_, AccountKind::Company) => "wages to come",
        (_, AccountKind::Player) => "to the shared wallet",
        (AccountKind::Player, _) => "from the shared wallet",
        _ => "",
    };
    html! {
        @if moved.change == Amount::ZERO { (exact(moved.amount)) } @else { (signed(moved.change, exact)) }
        " "
        @if let Some(item) = &moved.item { (item_link(request, item)) }
        @if let Some(instance) = &moved.instance { " " (instance_link(request, instance)) }
        @if let Some(currency) = &moved.currency { bdi { (currency) } }
        @if !note.is_empty() { " " small { (note) } }
    }
}

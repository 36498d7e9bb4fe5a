//! The form of each action, and the page around it.

use axum::response::IntoResponse;
use maud::{Markup, html};
use serde_json::json;
use tollgate_events::{Amount, Id, Role};
use tollgate_support::order::Action;

use super::{
    fields::{Form, post_form},
    order::SELECTION,
};
use crate::{
    error::PageError,
    format::humanize,
    layout::{Page, render},
    request::{PageRequest, PageResult},
    widgets::{card, coins},
};

pub(super) fn desk_url(request: &PageRequest, action: Action) -> String {
    request.url(&format!("/desk/{action}"))
}

pub(super) fn page(request: PageRequest, action: Action, body: Markup) -> PageResult {
    let lead = match action {
        Action::Refund => {
            "Gives coins or items to make up for a loss. To refund a purchase and revoke it, reverse it."
        }
        Action::Grant => "Gives a player new coins or items.",
        Action::Freeze => "The player can still earn, but cannot spend, buy or give.",
        Action::Unfreeze => "The player can spend, buy and give again.",
        Action::Ban => "The player earns nothing, and is left off the leaderboards.",
        Action::Unban => "The player earns again, and is back on the leaderboards.",
        Action::Undo => "Gives back what a reversal took. Nothing changes until you confirm.",
        _ => "Takes back what events gave. Nothing changes until you confirm.",
    };
    let page = Page {
        section: "/players",
        title: humanize(action.as_str()),
        lead: html! { (lead) },
        body,
    };
    render(request, page)
}

pub(super) async fn form_page(
    request: PageRequest,
    action: Action,
    id: &Id,
    form: Form<'_>,
) -> PageResult {
    let body = draw(&request, action, id, form).await?;
    Ok((form.status(), page(request, action, body)?).into_response())
}

pub(super) async fn draw(
    request: &PageRequest,
    action: Action,
    id: &Id,
    form: Form<'_>,
) -> Result<Markup, PageError> {
    if is_previewed(action) {
        let again = form.typed.with(&[("order", ""), ("expect", "")]);
        let again = html! { a #again.button href={ (desk_url(request, action)) (again) } { "Preview again" } };
        return Ok(confirmation(
            request,
            action,
            id,
            form,
            form.typed.get("expect"),
            again,
        ));
    }
    let fields = html! {
        (form.fault())
        (form.required("Player", "player", "Their id, as on their page."))
        @if matches!(action, Action::Grant | Action::Refund) { (gift_fields(request, action, form).await?) }
        (form.reason())
        div.buttons { (submit(action, &humanize(action.as_str()))) }
    };
    Ok(card(
        "Order",
        post_form(&desk_url(request, action), id, fields),
    ))
}

pub(super) fn is_previewed(action: Action) -> bool {
    matches!(action, Action::Reverse | Action::Undo)
}

/// `expect` holds the order to what its preview showed.
pub(super) fn confirmation(
    request: &PageRequest,
    action: Action,
    id: &Id,
    form: Form,
    expect: Option<&str>,
    beside: Markup,
) -> Markup {
    let label = format!("{} as previewed", humanize(action.as_str()));
    let fields = html! {
        (form.fault())
        (form.hidden(&SELECTION))
        input type="hidden" name="expect" value=[expect];
        (form.reason())
        div.buttons { (submit(action, &label)) (beside) }
    };
    card("Confirm", post_form(&desk_url(request, action), id, fields))
}

fn submit(action: Action, label: &str) -> Markup {
    let takes_away = matches!(action, Action::Freeze | Action::Ban | Action::Reverse);
    html! { button #confirm.primary.danger[takes_away] { (label) } }
}

async fn gift_fields(
    request: &PageRequest,
    action: Action,
    form: Form<'_>,
) -> Result<Markup, PageError> {
    let book = json!(request.book(request.world.rules_version).await?);
    let own = request.world.currency.as_str();
    let ids_in = |section: &str| {
        let ids = book[section]
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys());
        Vec::from_iter(ids.map(String::as_str).filter(|id| *id != own))
    };
    let currencies = [vec![own], ids_in("currencies")].concat();
    let groups = [
        ("currency", "Currencies", currencies),
        ("item", "Items", ids_in("items")),
    ];
    Ok(html! {
        div.columns {
            (form.required("Amount", "amount", "Such as 1500 or 12.50."))
            label {
                span { "Of" }
                select name="asset" {
                    @for (kind, label, ids) in groups.iter().filter(|(.., ids)| !ids.is_empty()) {
                        optgroup label=(label) {
                            @for id in ids {
                                @let value = format!("{kind}:{id}");
                                option value=(value) selected[form.typed.get("asset") == Some(&value)] { (id) }
                            }
                        }
                    }
                }
            }
        }
        (cap_note(request))
        @if action == Action::Grant { (form.optional("Category (optional)", "category", &category_hint(request))) }
    })
}

fn cap_note(request: &PageRequest) -> Markup {
    let own = request.world.currency.parse().ok();
    html! {
        @match own.and_then(|own: Id| request.key.cap(&own, &own)) {
            Some(Amount::ZERO) => small { "Your key has no daily cap in " bdi { (request.world.currency) } ", so it can give none." },
            Some(cap) => small { "Your key may give " (coins(cap, &request.world.currency)) " a day." },
            None => {},
        }
    }
}

fn category_hint(request: &PageRequest) -> String {
    let listed = Vec::from_iter(request.key.grants.iter().map(Id::as_str));
    match request.key.role {
        Role::Admin => "It names the faucet in reports. Left empty, it is “support”.".into(),
        _ if listed.is_empty() => "It names the faucet in reports.".into(),
        _ => format!(
            "It names the faucet in reports. Your key lists: {}.",
            listed.join(", ")
        ),
    }
}

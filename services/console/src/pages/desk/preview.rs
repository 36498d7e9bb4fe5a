//! What a reversal or an undoing would do, with the form that confirms it.

use std::{collections::BTreeSet, time::Duration};

use axum::response::IntoResponse;
use maud::{Markup, html};
use serde_json::json;
use tollgate_events::ledger::PartyKind;
use tollgate_support::order::{Action, Outcome};

use super::{
    fields::{Fault, Form, new_form_id},
    forms::{self, confirmation, desk_url},
    order::{SELECTION, post_to_gateway, read_order},
    outcome,
};
use crate::{
    calls::BRIEFLY,
    error::PageError,
    format::{count, message},
    request::{PageRequest, PageResult},
    widgets::{card, card_with, empty_state, lots, tile},
};

/// A preview that nobody has come back for in this time is made anew.
const FRESH_FOR: Duration = Duration::from_secs(120);

enum Preview {
    NotAsked,
    Running(Markup),
    Ready(Box<Outcome>),
}

pub(super) async fn page(request: PageRequest, action: Action) -> PageResult {
    let preview = preview(&request, action).await;
    let form = Form::new(&request.params, preview.as_ref().err());
    let content = html! {
        (form.fault())
        @match &preview {
            Ok(Preview::Running(waiting)) => (waiting),
            Ok(Preview::Ready(found)) => (draw(&request, action, found)?),
            _ => {},
        }
    };
    let body = html! {
        (selection_form(&request, action, form))
        (outcome::region(matches!(preview, Ok(Preview::Running(_))), content))
    };
    Ok((form.status(), forms::page(request, action, body)?).into_response())
}

async fn preview(request: &PageRequest, action: Action) -> Result<Preview, Fault> {
    let typed = &request.params;
    if SELECTION.iter().all(|name| typed.get(name).is_none()) {
        return Ok(Preview::NotAsked);
    }
    let order = read_order(request, action, new_form_id()?, typed).await?;
    let name = format!("{}{}", desk_url(request, action), typed.with(&[]));
    let calls = &request.console.calls;
    calls.forget(&request.key, &name, FRESH_FOR);
    let work = post_to_gateway(request, "/orders?dry_run=true", json!(order));
    // Starting would replace a call that has failed, and its error would never show.
    let call = match calls.find(&request.key, &name) {
        Some(call) => call,
        None => calls.start(&request.key, &name, typed, work)?,
    };
    let Some(reply) = call.wait(BRIEFLY).await else {
        let waiting = outcome::waiting(&call, "The gateway is reading the world's history.");
        return Ok(Preview::Running(waiting));
    };
    // It is shown once, so that loading the page again gives a new one.
    calls.forget(&request.key, &name, Duration::ZERO);
    Ok(Preview::Ready(reply?))
}

fn selection_form(request: &PageRequest, action: Action, form: Form) -> Markup {
    let fields = html! {
        form #selection.stack action=(desk_url(request, action)) {
            @if action == Action::Undo {
                (form.required("Id", "id", "Of the order, of the reversal, or of the event that was reversed."))
            } @else {
                div.columns {
                    (form.optional("Event", "event", ""))
                    (form.optional("Player", "player", ""))
                    (form.optional("Key", "key", ""))
                    (form.optional("From", "from", "Such as 2026-01-05 09:30."))
                    (form.optional("Before", "to", "A date means its start."))
                }
                (form.checkbox("Follow the coins and items, and take them from whoever holds them now", "follow"))
            }
            div.buttons { button #preview { "Preview" } }
        }
    };
    if action == Action::Undo {
        card("What to undo", fields)
    } else {
        card_with(
            "What to reverse",
            "Name an event, a player or a key. Each field narrows the others.",
            html! {},
            fields,
        )
    }
}

fn draw(request: &PageRequest, action: Action, found: &Outcome) -> Result<Markup, PageError> {
    let form = Form::new(&request.params, None);
    let follows = request.params.get("follow") == Some("true");
    if found.events == 0 && !(follows && found.already_done > 0) {
        let why = match (found.already_done, found.left) {
            (0, 0) => "No payout or move matches.",
            (0, _) if action == Action::Undo => "A refund of a purchase cannot be undone.",
            (0, _) => "Only the player's spending matches. Each payment can be reversed by its id.",
            _ => "All that matches has been done before.",
        };
        return Ok(card(
            "Preview",
            html! { (empty_state("Nothing to do", why)) (outcome::failures(request, found)) },
        ));
    }
    let left = if action == Action::Undo {
        "refunds, which stand"
    } else {
        "payments that are not refunded"
    };
    Ok(html! {
        dl.tiles {
            (tile("totals", "It moves", lots(request, &found.totals), "in all"))
            (tile("events", "Events", count(found.events), "that it stores"))
            @if found.already_done > 0 { (tile("already", "Done before", count(found.already_done), "not done again")) }
            @if found.left > 0 { (tile("left", "Left alone", count(found.left), left)) }
        }
        @if found.events == 0 {
            p #only-recorded.notice { "Nothing is left to take. Confirm to have later traces through the same accounts allow for this one." }
        }
        (outcome::moves(request, found))
        (charge_form(request, form, found))
        (outcome::failures(request, found))
        @if let Some(why) = &found.needs_approval {
            p #needs-approval.notice { (message(why)) " It will wait for that key." }
        }
        (confirmation(request, action, &new_form_id()?, form, found.expect.as_deref(), html! {}))
    })
}

/// Those who gave fair value, and the choice to charge them all the same.
fn charge_form(request: &PageRequest, form: Form, found: &Outcome) -> Markup {
    let charged = BTreeSet::from_iter(form.typed.all("charge"));
    let spared = found
        .spared
        .iter()
        .filter(|taking| taking.from.kind == PartyKind::Player);
    let mut players = charged.clone();
    players.extend(spared.map(|taking| taking.from.owner.as_str()));
    if players.is_empty() && found.spared.is_empty() {
        return html! {};
    }
    let body = html! {
        form #spared.stack action=(desk_url(request, Action::Reverse)) {
            (outcome::takings(request, &found.spared, "Keeps"))
            (form.hidden(&["event", "player", "key", "from", "to", "follow"]))
            @for player in &players {
                label.check {
                    input type="checkbox" name="charge" value=(player) checked[charged.contains(player)];
                    div { "Charge " bdi { (player) } }
                }
            }
            @if !players.is_empty() { div.buttons { button #charge { "Preview with these charged" } } }
        }
    };
    let note = "They keep what they got, unless you tick them and preview again.";
    card_with("Gave fair value", note, html! {}, body)
}

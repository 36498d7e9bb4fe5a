//! The orders that wait for a second key, and answering them.

use axum::{
    body::Body,
    http::Method,
    response::{IntoResponse, Redirect},
};
use maud::{Markup, html};
use serde_json::json;
use tollgate_events::Id;
use tollgate_support::order::{Action, Answer, Approval, Approvals, Order, Outcome};

use super::{
    fields::{Fault, Form, form_id, new_form_id, post_form, read, read_reason, sent_before},
    forms::{desk_url, is_previewed},
    order::post_to_gateway,
    outcome,
    times::local_times,
};
use crate::{
    calls::BRIEFLY,
    error::PageError,
    format::{LocalTime, humanize},
    layout::{Page, render},
    params::{Params, percent_encode},
    request::{PageRequest, PageResult},
    widgets::{account_link, badge, card, card_with, empty_state, event_link, lots},
};

pub(super) async fn list(request: PageRequest) -> PageResult {
    request.require_staff()?;
    let body = waiting(&request, Form::new(&request.params, None)).await?;
    page(request, body)
}

pub(super) async fn answer(request: PageRequest, body: Body) -> PageResult {
    request.require_staff()?;
    let typed = Params::of_form(body).await?;
    let url = request.url_of("approvals", &form_id(&typed)?);
    let started = read_answer(&typed).and_then(|(order, answer)| {
        let route = format!("/approvals/{}", percent_encode(&order));
        let work = post_to_gateway(&request, &route, json!(answer));
        Ok(request
            .console
            .calls
            .start(&request.key, &url, &typed, work)?)
    });
    let fault = match started {
        Ok(call) if call.form == typed => return Ok(Redirect::to(&url).into_response()),
        Ok(_) => sent_before(),
        Err(fault) => fault,
    };
    let body = waiting(&request, Form::new(&typed, Some(&fault))).await?;
    Ok((fault.error.status, page(request, body)?).into_response())
}

pub(super) async fn result(request: PageRequest) -> PageResult {
    request.require_staff()?;
    let call = request.find_call(&request.url_of("approvals", &request.path_id("answer")?))?;
    let reply = call.wait::<Outcome>(BRIEFLY).await;
    let content = match &reply {
        None => outcome::waiting(
            &call,
            "The gateway is carrying this out. It goes on if you leave.",
        ),
        Some(Ok(done)) => html! {
            (outcome::verdict(&request, done, None))
            (waiting(&request, Form::new(&request.params, None)).await?)
        },
        Some(Err(error)) => {
            waiting(&request, Form::new(&call.form, Some(&error.clone().into()))).await?
        }
    };
    page(request, outcome::region(reply.is_none(), content))
}

fn read_answer(typed: &Params) -> Result<(Id, Answer), Fault> {
    let order = read(typed, "answers")?.ok_or_else(|| Fault::of_form("the form names no order"))?;
    let approve = match typed.get("answer") {
        Some("approve") => true,
        Some("decline") => false,
        _ => return Err(Fault::of_form("`answer` is `approve` or `decline`")),
    };
    let reason = read_reason(typed)?;
    Ok((order, Answer { approve, reason }))
}

fn page(request: PageRequest, body: Markup) -> PageResult {
    let page = Page {
        section: "/approvals",
        title: "Approvals".into(),
        lead: html! { "Orders that wait for a second key, the oldest first. Approving one carries it out." },
        body,
    };
    render(request, page)
}

/// `sent` is shown in the card of the order that it answers.
async fn waiting(request: &PageRequest, sent: Form<'_>) -> Result<Markup, PageError> {
    let path = format!("/v1/worlds/{}/approvals", percent_encode(&request.world.id));
    let asked = request
        .console
        .gateway
        .call(&request.key, Method::GET, &path, None);
    let Approvals { approvals } = asked.await?;
    let times = approvals
        .iter()
        .flat_map(|approval| [approval.asked_at, approval.lapses_at]);
    let times = local_times(request, times).await?;
    let is_answered = |approval: &Approval| sent.typed.get("answers") == Some(&approval.order.id);
    let blank = Params::parse(b"")?;
    let advice = html! {
        "An order waits here when it moves more than the book's " code { "support.approve_above" } "."
    };
    Ok(html! {
        @if !approvals.iter().any(is_answered) { (sent.fault()) (sent.fault_in(Some("reason"))) }
        @if approvals.is_empty() { (card("Waiting", empty_state("No order waits", advice))) }
        @for (approval, times) in approvals.iter().zip(times.as_chunks().0) {
            @let form = if is_answered(approval) { sent } else { Form::new(&blank, None) };
            (draw(request, approval, times, form)?)
        }
    })
}

fn draw(
    request: &PageRequest,
    approval: &Approval,
    [asked_at, lapses_at]: &[LocalTime; 2],
    form: Form,
) -> Result<Markup, PageError> {
    let order = &approval.order;
    let is_own = approval.key == request.key.name;
    let fields = html! {
        dl.terms {
            dt { "Moves" } dd { strong { (lots(request, &approval.totals)) } }
            (terms(request, order))
            dt { "Why" } dd { bdi { (order.reason.as_ref().map_or("", |reason| reason.as_str())) } }
            dt { "Asked by" } dd { bdi { (approval.key) } ", " (asked_at) }
            dt { "Lapses" } dd { (lapses_at) }
        }
        @if let Some(key) = &approval.approved_by {
            p { (badge("warn", "Not carried out")) " " bdi { (key) } " approved it, and it failed. Approving it again tries again." }
        }
        (form.fault())
        input type="hidden" name="answers" value=(order.id);
        // Enter presses a form's first button, and must not approve by accident.
        button disabled hidden {}
        (form.reason())
        div.buttons {
            @if !is_own { button.primary name="answer" value="approve" { "Approve" } }
            button name="answer" value="decline" { @if is_own { "Withdraw" } @else { "Decline" } }
            @if is_own { small { "Another key must approve your own order." } }
        }
    };
    let preview = html! { @if is_previewed(order.action) { a.csv href=(preview_url(request, order)) { "Preview" } } };
    let body = post_form(&request.url("/approvals"), &new_form_id()?, fields);
    Ok(card_with(
        &humanize(order.action.as_str()),
        &order.id,
        preview,
        body,
    ))
}

fn terms(request: &PageRequest, order: &Order) -> Markup {
    html! {
        @if let Some(player) = &order.player { dt { "Player" } dd { (account_link(request, "player", player)) } }
        @if let Some(category) = &order.category { dt { "Category" } dd { bdi { (category) } } }
        @if let Some(event) = &order.event { dt { "Event" } dd { (event_link(request, event, event)) } }
        @if let Some(key) = &order.key { dt { "Key" } dd { bdi { (key) } } }
        @if let Some(from) = order.from { dt { "From" } dd { (from) } }
        @if let Some(to) = order.to { dt { "Before" } dd { (to) } }
        @if order.follow { dt { "Follows" } dd { "It also takes from whoever holds the coins and items." } }
        @for player in &order.charge { dt { "Charges" } dd { (account_link(request, "player", player)) } }
    }
}

fn preview_url(request: &PageRequest, order: &Order) -> String {
    let event = if order.action == Action::Undo {
        "id"
    } else {
        "event"
    };
    let given = [
        (event, order.event.as_ref().map(Id::to_string)),
        ("player", order.player.as_ref().map(Id::to_string)),
        ("key", order.key.as_ref().map(Id::to_string)),
        ("from", order.from.map(|from| from.to_string())),
        ("to", order.to.map(|to| to.to_string())),
        ("follow", order.follow.then(|| "true".into())),
    ];
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(
            given
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .extend_pairs(order.charge.iter().map(|player| ("charge", player)))
        .finish();
    format!("{}?{query}", desk_url(request, order.action))
}

//! Sending an order's form, and the page that it leads to.

use axum::{
    body::Body,
    response::{IntoResponse, Redirect},
};
use maud::html;
use serde_json::json;
use tollgate_events::Id;
use tollgate_support::order::{Action, Order, Outcome, Status};

use super::{
    fields::{Fault, Form, form_id, new_form_id, read, read_reason, sent_before},
    forms::{self, form_page, is_previewed},
    order::{post_to_gateway, read_order},
    outcome, preview,
};
use crate::{
    calls::BRIEFLY,
    params::Params,
    request::{PageRequest, PageResult},
};

pub(super) async fn form(request: PageRequest, action: Action) -> PageResult {
    request.require_staff()?;
    if is_previewed(action) {
        return preview::page(request, action).await;
    }
    let typed = request.params.clone();
    form_page(request, action, &new_form_id()?, Form::new(&typed, None)).await
}

pub(super) async fn submit(request: PageRequest, action: Action, body: Body) -> PageResult {
    request.require_staff()?;
    let typed = Params::of_form(body).await?;
    let id = form_id(&typed)?;
    let url = request.url_of(&format!("desk/{action}"), &id);
    let started = whole_order(&request, action, &id, &typed)
        .await
        .and_then(|order| {
            let work = post_to_gateway(&request, "/orders", json!(order));
            Ok(request
                .console
                .calls
                .start(&request.key, &url, &typed, work)?)
        });
    let (id, fault) = match started {
        Ok(call) if call.form == typed => return Ok(Redirect::to(&url).into_response()),
        Ok(_) => (new_form_id()?, sent_before()),
        Err(fault) => (id, fault),
    };
    form_page(request, action, &id, Form::new(&typed, Some(&fault))).await
}

async fn whole_order(
    request: &PageRequest,
    action: Action,
    id: &Id,
    typed: &Params,
) -> Result<Order, Fault> {
    let mut order = read_order(request, action, id.clone(), typed).await?;
    order.reason = Some(read_reason(typed)?);
    if is_previewed(action) {
        let expect = read(typed, "expect")?;
        order.expect =
            Some(expect.ok_or_else(|| Fault::of_form("preview this before you confirm it"))?);
    }
    Ok(order)
}

pub(super) async fn result(request: PageRequest, action: Action) -> PageResult {
    request.require_staff()?;
    let id = request.path_id("order")?;
    let call = request.find_call(&request.url_of(&format!("desk/{action}"), &id))?;
    // Only the same id makes another try harmless, where the first may have been carried out.
    let reply = call.wait::<Outcome>(BRIEFLY).await;
    let next_id = if call.may_work_later() {
        id
    } else {
        new_form_id()?
    };
    let content = match &reply {
        None => outcome::waiting(
            &call,
            "The gateway is carrying this out. It goes on if you leave.",
        ),
        Some(Err(error)) => {
            let fault = Fault::from(error.clone());
            forms::draw(
                &request,
                action,
                &next_id,
                Form::new(&call.form, Some(&fault)),
            )
            .await?
        }
        Some(Ok(done)) => html! {
            (outcome::verdict(&request, done, call.form.get("player")))
            @if done.status == Status::Failed {
                (forms::draw(&request, action, &next_id, Form::new(&call.form, None)).await?)
            } @else if is_previewed(action) {
                (outcome::moves(&request, done))
            }
        },
    };
    forms::page(request, action, outcome::region(reply.is_none(), content))
}

//! The forms that close an alert, and pause or resume a key.

use std::time::Duration;

use axum::{
    body::Body,
    http::{Method, StatusCode},
    response::{IntoResponse, Redirect},
};
use maud::{Markup, html};
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::{Instant, sleep};
use tollgate_support::order::{Action, Outcome};

use crate::{
    error::PageError,
    params::{Params, percent_encode},
    request::{PageRequest, PageResult},
};

/// So that the page which follows shows what was done.
const SQL_PATIENCE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

pub(super) struct Form<'a> {
    pub action: Action,
    pub key: Option<&'a str>,
    /// The alert whose page it is on.
    pub alert: Option<&'a str>,
}

impl Form<'_> {
    /// Nothing for a key that may not act. Its order's id is fixed here, so sending it twice does no more than once.
    pub(super) fn draw(&self, request: &PageRequest) -> Result<Markup, PageError> {
        if !request.key.is_staff() {
            return Ok(html! {});
        }
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| PageError::unavailable(error.to_string()))?;
        let (label, button) = match self.action {
            Action::Pause => ("Why pause it", "Pause its grants"),
            Action::Resume => ("Why resume it", "Resume its grants"),
            _ => ("What was found or done", "Close the alert"),
        };
        Ok(html! {
            form.alert-form method="post" action=(request.url("/alerts")) data-action=(self.action) data-once {
                input type="hidden" name="order" value=(format!("console-{:032x}", u128::from_le_bytes(random)));
                input type="hidden" name="do" value=(self.action);
                @if let Some(key) = self.key { input type="hidden" name="key" value=(key); }
                @if let Some(alert) = self.alert { input type="hidden" name="alert" value=(alert); }
                label { span { (label) } input name="reason" required autocomplete="off"; }
                button { (button) }
            }
        })
    }
}

pub(super) async fn submit(request: PageRequest, body: Body) -> PageResult {
    let form = Params::of_form(body).await?;
    let action = [Action::CloseAlert, Action::Pause, Action::Resume]
        .into_iter()
        .find(|action| form.get("do") == Some(action.as_str()))
        .ok_or_else(|| PageError::bad_request("`do` is `close_alert`, `pause` or `resume`"))?;
    let id = form
        .get("order")
        .ok_or_else(|| PageError::bad_request("the form has no `order`; load its page again"))?;
    let order = json!({
        "id": id,
        "action": action,
        "reason": form.get("reason"),
        "key": form.get("key"),
        "alert": form.get("alert").filter(|_| action != Action::Resume),
    });
    let path = format!("/v1/worlds/{}/orders", percent_encode(&request.world.id));
    let gateway = &request.console.gateway;
    let outcome: Outcome = (gateway.call(&request.key, Method::POST, &path, Some(&order))).await?;
    if let Some(failure) = outcome.failures.into_iter().next() {
        return Err(PageError::new(
            StatusCode::CONFLICT,
            "refused_by_gateway",
            failure.message,
        ));
    }
    let mut next = match form.get("alert") {
        Some(alert) => request.url(&format!("/alerts/{}", percent_encode(alert))),
        None => request.url("/alerts"),
    };
    if !shows_in_sql(&request, id).await? {
        next += "?stored=1";
    }
    Ok(Redirect::to(&next).into_response())
}

async fn shows_in_sql(request: &PageRequest, order: &str) -> Result<bool, PageError> {
    let sql =
        "SELECT 1 FROM inputs WHERE staff IS NOT NULL AND (world, staff ->> 'order') = ($1, $2)";
    let world = request.world.id.as_str();
    let deadline = Instant::now() + SQL_PATIENCE;
    while Instant::now() < deadline {
        if request
            .db
            .row::<IgnoredAny>(sql, &[&world, &order])
            .await?
            .is_some()
        {
            return Ok(true);
        }
        sleep(POLL_INTERVAL).await;
    }
    Ok(false)
}

/// For the page that follows a form, if SQL was too slow to show its order.
pub(super) fn lag_notice(request: &PageRequest) -> Markup {
    html! {
        @if request.params.get("stored").is_some() {
            p.notice role="status" { "That is done. It may take a while to show on this page." }
        }
    }
}

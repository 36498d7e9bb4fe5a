//! The support desk: the forms that act, approvals, the staff log and keys.

mod acting;
mod approvals;
mod fields;
mod forms;
mod keys;
mod order;
mod outcome;
mod preview;
mod staff_log;
mod times;

use axum::{Router, body::Body, routing::get};
use tollgate_support::order::Action;

use crate::{request::PageRequest, state::Console};

const ACTIONS: [Action; 8] = [
    Action::Refund,
    Action::Grant,
    Action::Freeze,
    Action::Unfreeze,
    Action::Ban,
    Action::Unban,
    Action::Reverse,
    Action::Undo,
];

pub(crate) fn routes() -> Router<Console> {
    let mut router = keys::routes()
        .route(
            "/console/{world}/approvals",
            get(approvals::list).post(approvals::answer),
        )
        .route("/console/{world}/approvals/{id}", get(approvals::result))
        .route("/console/{world}/staff-log", get(staff_log::page))
        .route("/v1/worlds/{world}/staff-log", get(staff_log::json));
    for action in ACTIONS {
        let path = format!("/console/{{world}}/desk/{action}");
        let form = get(move |request: PageRequest| acting::form(request, action))
            .post(move |request: PageRequest, body: Body| acting::submit(request, action, body));
        let result = get(move |request: PageRequest| acting::result(request, action));
        router = router
            .route(&path, form)
            .route(&format!("{path}/{{id}}"), result);
    }
    router
}

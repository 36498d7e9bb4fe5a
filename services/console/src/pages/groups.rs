//! A world's groups.

use maud::html;
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    format::{count, exact},
    layout::{Page, render},
    request::{PageRequest, PageResult},
    widgets::{Column::*, Pagination, ROWS_PER_PAGE, card, empty_state, table},
};

#[derive(Deserialize)]
struct Group {
    group_id: String,
    members: u64,
    balance: Amount,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let pagination = Pagination::of(&request.params, "page", ROWS_PER_PAGE)?;
    let sql = "SELECT group_id, members, coalesce(balance, 0) AS balance FROM tollgate.groups
        LEFT JOIN balances ON (owner, balances.world, kind, currency) = (group_id, $1, 'group', $2)
        WHERE groups.world = $1 ORDER BY 3 DESC, group_id LIMIT $3 OFFSET $4";
    let mut groups: Vec<Group> = request
        .db
        .rows(
            sql,
            &[
                &request.world.id.as_str(),
                &request.world.currency,
                &pagination.limit,
                &pagination.offset,
            ],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut groups);
    let rows = groups.iter().map(|group| {
        [
            html! { a href=(request.url_of("groups", &group.group_id)) { bdi { (group.group_id) } } },
            count(group.members),
            exact(group.balance),
        ]
    });
    let when_empty = empty_state(
        "No groups yet",
        html! { "A player founds one with a " code { "group.founded" } " event." },
    );
    let columns = [Text("Group"), Number("Members"), Number("Balance")];
    let list = html! { (table(columns, rows, when_empty)) (pager) };
    render(
        request,
        Page {
            section: "/groups",
            title: "Groups".into(),
            lead: html! { "Accounts that players share, the richest first." },
            body: card("All groups", list),
        },
    )
}

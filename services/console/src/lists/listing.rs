//! One page of a query's rows, as a card.

use maud::{Markup, html};
use serde::de::DeserializeOwned;

use crate::{
    error::PageError,
    request::PageRequest,
    widgets::{Column, Pagination, card_with, table},
};

const ROWS: usize = 12;

pub(crate) struct Listing<T> {
    /// The card's id, and the parameter that holds its page's number.
    name: &'static str,
    rows: Vec<T>,
    pager: Markup,
}

impl<T: DeserializeOwned> Listing<T> {
    /// `sql` ends with its `ORDER BY`. In it `$1` is the world, and `subjects` are `$2` and on.
    pub(crate) async fn read(
        request: &PageRequest,
        name: &'static str,
        sql: &str,
        subjects: &[&str],
    ) -> Result<Self, PageError> {
        let pagination = Pagination::of(&request.params, name, ROWS)?;
        let sql = format!(
            "{sql} LIMIT {} OFFSET {}",
            pagination.limit, pagination.offset
        );
        let texts = [&[request.world.id.as_str()], subjects].concat();
        let parameters = Vec::from_iter(texts.iter().map(|text| text as _));
        let mut rows = request.db.rows(&sql, &parameters).await?;
        let pager = pagination.trim_and_link(&request.params, &mut rows);
        Ok(Self { name, rows, pager })
    }

    /// Nothing, where the list is empty: most players have few of these.
    pub(crate) fn card<const N: usize>(
        &self,
        title: &str,
        note: &str,
        columns: [Column; N],
        cells: impl Fn(&T) -> [Markup; N],
    ) -> Markup {
        if self.rows.is_empty() && self.pager.0.is_empty() {
            return html! {};
        }
        let list = table(columns, self.rows.iter().map(cells), html! {});
        let body = html! { (list) (self.pager) };
        html! { div id=(self.name) { (card_with(title, note, html! {}, body)) } }
    }
}

/// SQL for the `PlayerRef` of the player in a column of the world `$1`. It is null where the column is.
pub(crate) fn player_json(column: &str) -> String {
    format!(
        "(SELECT json_build_object('player', {column}, 'name', known.name, 'sim', known.sim)
          FROM (SELECT) AS anyone LEFT JOIN players AS known ON (known.player, known.world) = ({column}, $1)
          WHERE {column} IS NOT NULL)"
    )
}

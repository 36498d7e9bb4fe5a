//! The currency that a page of prices is in.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::diagnose::quote;

use super::form::select_field;
use crate::{error::PageError, request::PageRequest};

pub(crate) struct Currencies {
    pub chosen: String,
    all: Vec<String>,
}

#[derive(Deserialize)]
struct Row {
    currency: String,
}

impl Currencies {
    /// Reads the parameter `currency`.
    pub(crate) async fn read(request: &PageRequest) -> Result<Self, PageError> {
        // Whatever has been held came out of a system account.
        let sql = "SELECT currency FROM balances WHERE world = $1 AND kind = 'system'
            UNION SELECT currency FROM worlds WHERE world = $1 ORDER BY 1";
        let rows: Vec<Row> = request.db.rows(sql, &[&request.world.id.as_str()]).await?;
        let all = Vec::from_iter(rows.into_iter().map(|row| row.currency));
        let chosen = request.params.get("currency");
        let chosen = chosen.unwrap_or(&request.world.currency).to_owned();
        if !all.contains(&chosen) {
            return Err(PageError::not_found(format!(
                "nobody in this world has held the currency {}",
                quote(&chosen)
            )));
        }
        Ok(Self { chosen, all })
    }

    pub(crate) fn field(&self) -> Markup {
        let options = self.all.iter().map(|id| (id, id));
        html! {
            @if self.all.len() > 1 { (select_field("Currency", "currency", &self.chosen, options)) }
        }
    }
}

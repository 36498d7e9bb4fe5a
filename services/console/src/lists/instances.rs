//! Unique items, with their holders and properties.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;

use super::Listing;
use crate::{
    error::PageError,
    request::PageRequest,
    widgets::{Column::*, account_link, event_fields, instance_link, item_link},
};

#[derive(Deserialize)]
struct Instance {
    instance: String,
    item: String,
    kind: String,
    owner: String,
    properties: Value,
}

/// `filter` is SQL about a row of the view `instances`, in which `subject` is `$2`.
pub(crate) async fn instances(
    request: &PageRequest,
    filter: &'static str,
    subject: &str,
) -> Result<Markup, PageError> {
    let sql = format!(
        "SELECT instance, item, kind, owner, properties FROM tollgate.instances
         WHERE world = $1 AND {filter} ORDER BY item, instance"
    );
    let instances = Listing::<Instance>::read(request, "instances", &sql, &[subject]).await?;
    let columns = [Text("Item"), Text("Properties"), Text("Holder")];
    Ok(instances.card("Unique items", "", columns, |row| {
        [
            html! {
                (item_link(request, &row.item))
                small.under { (instance_link(request, &row.instance)) }
            },
            event_fields(&row.properties),
            account_link(request, &row.kind, &row.owner),
        ]
    }))
}

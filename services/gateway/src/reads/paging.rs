//! The `page` parameter.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::problem::Problem;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PageParameters {
    #[schemars(range(min = 1))]
    pub page: Option<u32>,
}

pub(super) fn page_number(page: Option<u32>) -> Result<u32, Problem> {
    match page.unwrap_or(1) {
        0 => Err(Problem::bad_request("pages count from 1")),
        page => Ok(page),
    }
}

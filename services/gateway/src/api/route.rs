//! An entry of the table of routes.

use std::sync::Arc;

use aide::axum::routing::ApiMethodRouter;

use crate::{access::Access, problem::ProblemReason, state::Gateway};

pub(crate) struct Route {
    /// The operation's id in OpenAPI.
    pub name: &'static str,
    pub summary: &'static str,
    pub path: &'static str,
    pub access: Access,
    /// Its signature gives the document the parameters and the reply.
    pub handler: ApiMethodRouter<Arc<Gateway>>,
    /// Beyond those that follow from its access, parameters and body.
    pub problems: &'static [ProblemReason],
}

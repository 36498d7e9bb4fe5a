//! An entry of the table of routes.

use std::sync::Arc;

use axum::{
    handler::Handler,
    http::StatusCode,
    routing::{self, MethodRouter},
};
use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::{Gateway, access::Access, problem::ProblemReason};

type Describe = fn(&mut SchemaGenerator) -> Schema;

pub(crate) struct Route {
    pub path: &'static str,
    pub access: Access,
    pub handler: MethodRouter<Arc<Gateway>>,
    pub(super) method: &'static str,
    pub(super) name: &'static str,
    pub(super) summary: &'static str,
    /// An object, with a property for each parameter of the query.
    pub(super) parameters: Option<Describe>,
    pub(super) body: Option<Describe>,
    pub(super) reply: (&'static str, Describe),
    pub(super) statuses: &'static [StatusCode],
    /// Beyond those that follow from its access and its path.
    pub(super) problems: Vec<ProblemReason>,
}

impl Route {
    pub(crate) fn get<T: 'static>(
        path: &'static str,
        access: Access,
        handler: impl Handler<T, Arc<Gateway>>,
    ) -> Self {
        Self::new("get", path, access, routing::get(handler))
    }

    pub(crate) fn post<T: 'static>(
        path: &'static str,
        access: Access,
        handler: impl Handler<T, Arc<Gateway>>,
    ) -> Self {
        Self::new("post", path, access, routing::post(handler))
    }

    pub(crate) fn delete<T: 'static>(
        path: &'static str,
        access: Access,
        handler: impl Handler<T, Arc<Gateway>>,
    ) -> Self {
        Self::new("delete", path, access, routing::delete(handler))
    }

    fn new(
        method: &'static str,
        path: &'static str,
        access: Access,
        handler: MethodRouter<Arc<Gateway>>,
    ) -> Self {
        let reply = ("text/plain", String::json_schema as Describe);
        let statuses = &[StatusCode::OK];
        Self {
            path,
            access,
            handler,
            method,
            name: Default::default(),
            summary: Default::default(),
            parameters: Default::default(),
            body: Default::default(),
            reply,
            statuses,
            problems: Default::default(),
        }
    }

    pub(crate) fn named(self, name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            ..self
        }
    }

    pub(crate) fn parameters<T: JsonSchema>(self) -> Self {
        Self {
            parameters: Some(T::json_schema),
            ..self
        }
    }

    pub(crate) fn body<T: JsonSchema>(self) -> Self {
        Self {
            body: Some(SchemaGenerator::subschema_for::<T>),
            ..self
        }
    }

    pub(crate) fn gives<T: JsonSchema>(self) -> Self {
        self.gives_as::<T>("application/json")
    }

    pub(crate) fn gives_as<T: JsonSchema>(self, media_type: &'static str) -> Self {
        Self {
            reply: (media_type, SchemaGenerator::subschema_for::<T>),
            ..self
        }
    }

    pub(crate) fn with_statuses(self, statuses: &'static [StatusCode]) -> Self {
        Self { statuses, ..self }
    }

    pub(crate) fn problems(mut self, reasons: &[ProblemReason]) -> Self {
        self.problems.extend(reasons);
        self
    }

    pub(super) fn may_fail_with(&self, reason: ProblemReason) -> bool {
        use ProblemReason::*;
        let names_something = self.path.contains('{');
        self.problems.contains(&reason)
            || match reason {
                Unauthorized | RateLimited | Unavailable => self.access != Access::Open,
                Forbidden => {
                    matches!(self.access, Access::Publish | Access::ManageKeys) || names_something
                }
                BadRequest => names_something || self.parameters.or(self.body).is_some(),
                NotFound => names_something,
                TooLarge => {
                    names_something
                        && self.access == Access::Read
                        && self.reply.0 == "application/json"
                }
                _ => false,
            }
    }
}

//! A service's answer on its way through the gateway.

use std::{borrow::Cow, marker::PhantomData};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

/// The JSON that a service wrote from a `T`. It has `T`'s schema, but is not parsed into one, because `T`
/// borrows from the service's state.
#[derive(Serialize)]
#[serde(transparent, bound = "")]
pub(crate) struct Forwarded<T> {
    pub json: Value,
    #[serde(skip)]
    written_from: PhantomData<fn() -> T>,
}

impl<T> Forwarded<T> {
    pub(super) fn new(json: Value) -> Self {
        Self {
            json,
            written_from: PhantomData,
        }
    }
}

impl<T: JsonSchema> JsonSchema for Forwarded<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        T::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

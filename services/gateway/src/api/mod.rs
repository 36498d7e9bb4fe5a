//! The documents that describe the gateway: OpenAPI, AsyncAPI and the page of reason codes.

pub(crate) mod asyncapi;
pub(crate) mod openapi;
pub(crate) mod reasons;
pub(crate) mod route;

use aide::openapi::{Info, License};

fn info(description: &str) -> Info {
    Info {
        title: "Tollgate".into(),
        version: env!("CARGO_PKG_VERSION").into(),
        description: Some(description.into()),
        license: Some(License {
            name: env!("CARGO_PKG_LICENSE").into(),
            ..Default::default()
        }),
        ..Default::default()
    }
}

//! A webhook's receiver on loopback. It checks signatures with none of the sender's code, and not with its library.

use std::{
    net::TcpListener,
    sync::{Arc, Mutex},
    time::SystemTime,
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri, header},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::harness::Stack;

const KEY: &[u8; 32] = b"the key of the webhook's test...";
pub(super) const PATH: &str = "/hook/private-path";

#[derive(Clone)]
pub(super) struct Request {
    pub path: String,
    pub id: String,
    pub body: Value,
    pub is_signed: bool,
    pub answered: StatusCode,
}

/// It ends with the stack's runtime.
pub(super) struct Receiver {
    pub url: String,
    /// What it answers, and what it has been sent.
    state: Arc<Mutex<(StatusCode, Vec<Request>)>>,
}

impl Receiver {
    pub(super) fn start(stack: &Stack, status: StatusCode) -> Self {
        let state = Arc::new(Mutex::new((status, Vec::new())));
        let shared = state.clone();
        let take = async move |uri: Uri, headers: HeaderMap, body: String| {
            let (answered, requests) = &mut *shared.lock().unwrap();
            let text = |name| {
                headers
                    .get(name)
                    .map_or("", |value| value.to_str().unwrap())
            };
            let id = text("webhook-id");
            let stamp = text("webhook-timestamp");
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
            let is_fresh = stamp.parse().is_ok_and(|stamp| now.abs_diff(stamp) < 300);
            let expected = format!("v1,{}", hmac(&format!("{id}.{stamp}.{body}")));
            requests.push(Request {
                path: uri.path().into(),
                id: id.into(),
                body: serde_json::from_str(&body).unwrap_or_default(),
                is_signed: is_fresh && text("webhook-signature") == expected,
                answered: *answered,
            });
            (*answered, [(header::LOCATION, "/elsewhere")])
        };
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}{PATH}", listener.local_addr().unwrap());
        stack.runtime.spawn(async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            axum::serve(listener, Router::new().fallback(take)).await
        });
        Self { url, state }
    }

    pub(super) fn answer(&self, status: StatusCode) {
        self.state.lock().unwrap().0 = status;
    }

    pub(super) fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().1.clone()
    }
}

pub(super) fn secret() -> String {
    format!("whsec_{}", STANDARD.encode(KEY))
}

/// By RFC 2104, in base64.
fn hmac(message: &str) -> String {
    let keyed = |pad: u8| {
        let block = (0..64).map(|index| KEY.get(index).unwrap_or(&0) ^ pad);
        Sha256::new().chain_update(Vec::from_iter(block))
    };
    let inner = keyed(0x36).chain_update(message).finalize();
    STANDARD.encode(keyed(0x5c).chain_update(inner).finalize())
}

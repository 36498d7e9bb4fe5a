//! Values that several commands take on the command line.

use std::net::{SocketAddr, ToSocketAddrs};

pub(crate) const DEFAULT_LISTEN: &str = "127.0.0.1:7480";

pub(crate) fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .ok()
        .and_then(|addresses| addresses.min());
    found.ok_or_else(|| format!("expected a host and a port, such as {DEFAULT_LISTEN}"))
}

pub(crate) fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.into(), value.into()))
        .ok_or("expected KEY=VALUE")
}

//! Ports that are chosen here and bound by a child, perhaps again after it has died.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    ops::Range,
};

use anyhow::{Context, Result};

/// Below those that the system gives to outgoing connections, any of which could take one while it is not held.
const NON_EPHEMERAL_PORTS: Range<u16> = 10_000..32_768;
const TRIES: usize = 100;

/// On loopback. It is free again once this is dropped.
pub fn free_port() -> Result<TcpListener> {
    reserve((Ipv4Addr::LOCALHOST, 0).into()).context("cannot find a free port on loopback")
}

/// Port 0 takes a free one.
pub(crate) fn reserve(address: SocketAddr) -> io::Result<TcpListener> {
    for _ in (0..TRIES).filter(|_| address.port() == 0) {
        let draw = getrandom::u32().map_err(|error| io::Error::other(error.to_string()))?;
        if let Ok(held) = TcpListener::bind((
            address.ip(),
            NON_EPHEMERAL_PORTS.start + (draw % NON_EPHEMERAL_PORTS.len() as u32) as u16,
        )) {
            return Ok(held);
        }
    }
    TcpListener::bind(address)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_free_port_is_none_that_an_outgoing_connection_could_be_given() {
        for _ in 0..20 {
            assert!(
                (1024..32_768).contains(&super::free_port().unwrap().local_addr().unwrap().port())
            );
        }
    }
}

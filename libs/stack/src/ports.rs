//! Ports that are chosen here and bound by a child, perhaps again after it has died.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    ops::Range,
};

use anyhow::{Context, Result};

/// These lie below the ephemeral ports, which an outgoing connection could take while a child
/// restarts.
const NON_EPHEMERAL_PORTS: Range<u16> = 10_000..32_768;
const TRIES: usize = 100;

/// Reserves a free port on loopback, until the listener is dropped.
pub fn free_port() -> Result<TcpListener> {
    reserve((Ipv4Addr::LOCALHOST, 0).into()).context("cannot find a free port on loopback")
}

/// Binds the address to keep others off it. Port 0 takes a free one.
pub(crate) fn reserve(address: SocketAddr) -> io::Result<TcpListener> {
    if address.port() != 0 {
        return TcpListener::bind(address);
    }
    for _ in 0..TRIES {
        let draw = getrandom::u32().map_err(|error| io::Error::other(error.to_string()))?;
        let port = NON_EPHEMERAL_PORTS.start + (draw % NON_EPHEMERAL_PORTS.len() as u32) as u16;
        if let Ok(reserved) = TcpListener::bind((address.ip(), port)) {
            return Ok(reserved);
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

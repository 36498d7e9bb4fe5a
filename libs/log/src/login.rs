//! Reads a NATS URL: the servers, the credentials, and the files for TLS.

use async_nats::{ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::Unavailable;

/// The servers come back with no credentials, so that no log line can hold one.
pub(crate) fn read(urls: &str) -> Result<(Vec<ServerAddr>, ConnectOptions), Unavailable> {
    // The URL may hold a password, so no message repeats it.
    let unlike =
        |_| Unavailable("the NATS URL is not like nats://host:4222 or tls://host:4222".into());
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut servers = Vec::new();
    let mut options = ConnectOptions::new();
    let mut certificate = None;
    let mut key = None;
    for text in urls.split(',') {
        let server: ServerAddr = text.trim().parse().map_err(unlike)?;
        options = match (server.username(), server.password()) {
            _ if !servers.is_empty() => options,
            (Some(user), Some(password)) => {
                options.user_and_password(decoded(user), decoded(password))
            }
            (Some(token), None) => options.token(decoded(token)),
            _ => options,
        };
        let mut url = server.into_inner();
        for (name, path) in url.query_pairs() {
            match &*name {
                "tlsca" => {
                    options = options
                        .add_root_certificates(path.as_ref().into())
                        .require_tls(true)
                }
                "tlscert" => certificate = Some(path.as_ref().into()),
                "tlskey" => key = Some(path.as_ref().into()),
                _ => {
                    return Err(Unavailable(
                        "a NATS URL takes only tlsca, tlscert and tlskey".into(),
                    ));
                }
            }
        }
        url.set_query(None);
        // Both fail only for a URL with no host, which has no credentials.
        let _ = (url.set_password(None), url.set_username(""));
        servers.push(ServerAddr::from_url(url).map_err(unlike)?);
    }
    match (certificate, key) {
        (Some(certificate), Some(key)) => Ok((
            servers,
            options
                .add_client_certificate(certificate, key)
                .require_tls(true),
        )),
        (None, None) => Ok((servers, options)),
        _ => Err(Unavailable(
            "in a NATS URL, tlscert and tlskey go together".into(),
        )),
    }
}

/// The same servers, for another user. A client's certificate stands for the first user, so no option is kept.
pub fn as_user(urls: &str, user: &str, password: &str) -> Result<String, Unavailable> {
    let urls = read(urls)?.0.into_iter().map(|server| {
        let mut url = server.into_inner();
        let _ = (url.set_username(user), url.set_password(Some(password)));
        url.to_string()
    });
    Ok(urls.collect::<Vec<_>>().join(","))
}

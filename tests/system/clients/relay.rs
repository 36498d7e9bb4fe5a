//! Stands between a client and the test's gateway, keeps what was posted, and spoils requests to order.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Instant,
};

pub(super) enum Mishap {
    /// The gateway gets the request, and the client no answer.
    LoseAnswer,
    /// A status line's end with any headers, and a body. The gateway gets nothing.
    Answer(&'static str, &'static str),
}

#[derive(Default)]
pub(super) struct Traffic {
    /// For the next requests, in order.
    pub mishaps: VecDeque<Mishap>,
    pub bodies: Vec<(Instant, String)>,
}

pub(super) struct Relay {
    pub url: String,
    pub traffic: Arc<Mutex<Traffic>>,
}

impl Relay {
    pub(super) fn to(gateway_url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let traffic = Arc::<Mutex<Traffic>>::default();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let gateway = gateway_url.replace("http://", "");
        let shared = Arc::downgrade(&traffic);
        thread::spawn(move || {
            listener.incoming().try_for_each(|client| {
                pass_on(client.ok()?, &gateway, &*shared.upgrade()?);
                Some(())
            })
        });
        Self { url, traffic }
    }
}

fn pass_on(mut client: TcpStream, gateway: &str, traffic: &Mutex<Traffic>) -> Option<()> {
    let mut reader = BufReader::new(&client);
    let mut head = String::new();
    while reader.read_line(&mut head).ok()? > "\r\n".len() {}
    let length = head.lines().find_map(|line| {
        line.to_lowercase()
            .strip_prefix("content-length: ")?
            .parse()
            .ok()
    });
    let mut body = String::new();
    reader.take(length?).read_to_string(&mut body).ok()?;
    let mishap = {
        let mut traffic = traffic.lock().unwrap();
        traffic.bodies.push((Instant::now(), body.clone()));
        traffic.mishaps.pop_front()
    };
    if let Some(Mishap::Answer(status, body)) = mishap {
        let length = body.len();
        return write!(
            client,
            "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        )
        .ok();
    }
    let mut gateway = TcpStream::connect(gateway).ok()?;
    let mut answer = Vec::new();
    write!(
        gateway,
        "{}\r\nConnection: close\r\n\r\n{body}",
        head.trim_end()
    )
    .ok()?;
    gateway.read_to_end(&mut answer).ok()?;
    client
        .write_all(if mishap.is_none() { &answer } else { &[] })
        .ok()
}

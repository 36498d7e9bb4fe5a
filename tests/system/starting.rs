//! A NATS server that has just started can drop its answers to the first requests, if they come together.

use std::{
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    thread,
};

use crate::harness::{Stack, run};

/// Passes one connection on to `server`, but has the answer to the first `subject` sent astray, and says so.
fn losing_an_answer(server: String, subject: &'static str) -> (String, mpsc::Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (lose, lost) = mpsc::channel();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || -> io::Result<()> {
        let mut client = listener.accept()?.0;
        let mut server = TcpStream::connect(server)?;
        let mut answers = server.try_clone()?;
        let mut asker = client.try_clone()?;
        thread::spawn(move || io::copy(&mut answers, &mut asker));
        let mut buffer = [0; 4096];
        let mut lose = Some(lose);
        while let count @ 1.. = client.read(&mut buffer)? {
            let text = String::from_utf8_lossy(&buffer[..count]);
            let inbox = text
                .find(subject)
                .and_then(|at| Some(at + text[at..].find(' ')? + 1));
            let inbox_end = inbox.and_then(|at| Some(at + text[at..].find(' ')?));
            if let Some(end) = inbox_end
                && let Some(lose) = lose.take()
            {
                buffer[end - 1] = b'-';
                lose.send(()).unwrap();
            }
            server.write_all(&buffer[..count])?;
        }
        Ok(())
    });
    (address, lost)
}

#[test]
fn a_start_outlasts_an_answer_that_nats_drops() {
    let stack = Stack::up();
    let (login, server) = stack.settings["TOLLGATE_NATS_URL"].split_once('@').unwrap();
    for subject in [
        "$JS.API.STREAM.INFO.TOLLGATE_CONTROL",
        "$JS.API.DIRECT.GET.TOLLGATE_CONTROL",
    ] {
        let (relay, lost) = losing_an_answer(server.into(), subject);
        let mut audit = stack.command(&["audit", "--logs-only", "--json"]);
        assert_eq!(
            run(
                audit.env("TOLLGATE_NATS_URL", format!("{login}@{relay}")),
                ""
            )
            .json()["mismatches"],
            0
        );
        assert_eq!(lost.try_recv(), Ok(()), "{subject}");
    }
}

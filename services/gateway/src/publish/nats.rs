//! Requests to `tollgate.publish.<world>`.

use std::sync::Arc;

use async_nats::{Message, Subject};
use futures_util::{Stream, StreamExt};
use tokio::sync::mpsc;
use tollgate_events::{diagnose::quote, to_json};
use tollgate_host::subjects;
use tollgate_protocol::key::Key;

use super::{Published, Sender, Underway, cloudevents::Attributes};
use crate::{
    Gateway,
    access::Access,
    body::{self, Room},
    extract::parse_id,
    problem::{Problem, ProblemReason},
};

pub(crate) const WAIT_HEADER: &str = "Tollgate-Wait";

/// A request that has been let in.
struct Taken {
    sender: Sender,
    body: Vec<u8>,
    is_gzip: bool,
    attributes: Attributes,
    room: Room,
}

/// NATS cannot be told to slow down, so each request is at once either given room or refused. Those with
/// room join their partition's queue in the order that they came.
pub(crate) async fn serve(
    gateway: Arc<Gateway>,
    mut requests: impl Stream<Item = Message> + Unpin,
) {
    let (line, mut waiting) = mpsc::unbounded_channel();
    let taking = async {
        while let Some(request) = requests.next().await {
            if let Some(subject) = request
                .reply
                .as_ref()
                .filter(|subject| !subjects::is_inbox(subject))
            {
                tracing::warn!(
                    "a request is ignored, as its reply subject {} is no inbox",
                    quote(subject)
                );
                continue;
            }
            match take(&gateway, &request) {
                Ok(taken) => drop(line.send((request.reply, taken))),
                Err(problem) => reply(&gateway, request.reply, Err(problem)).await,
            }
        }
    };
    let queueing = async {
        while let Some((inbox, taken)) = waiting.recv().await {
            let begun = begin(&gateway, taken).await;
            let gateway = gateway.clone();
            tokio::spawn(async move {
                let finishing = async {
                    let (underway, _room) = begun?;
                    gateway.finish_publishing(underway).await
                };
                reply(&gateway, inbox, finishing.await).await;
            });
        }
    };
    tokio::select! {
        () = taking => {}
        () = queueing => {}
    }
}

fn take(gateway: &Gateway, request: &Message) -> Result<Taken, Problem> {
    let headers = || {
        let all = request.headers.iter().flat_map(|headers| headers.iter());
        all.filter_map(|(name, values)| {
            Some((AsRef::<str>::as_ref(name), values.first()?.as_str()))
        })
    };
    let header = |wanted| {
        headers().find_map(|(name, value)| name.eq_ignore_ascii_case(wanted).then_some(value))
    };
    let (login, world) = subjects::sender_and_world(&request.subject)
        .ok_or_else(|| Problem::bad_request("the world in the subject is not UTF-8"))?;
    let key = match (login, header("Authorization")) {
        (Some(name), _) => {
            let issued = gateway
                .control
                .key_named(name)
                .filter(|issued| issued.key.nats);
            issued
                .ok_or_else(|| ProblemReason::Unauthorized.because("the key has been revoked"))?
                .key
        }
        (None, None) => Arc::new(Key::keyless_game()),
        (None, authorization) => gateway.key_in(authorization)?,
    };
    gateway.let_in(&key, Access::Publish, Some(&world))?;
    let waits: bool = header(WAIT_HEADER)
        .map_or(Ok(false), str::parse)
        .map_err(|_| Problem::bad_request(format!("`{WAIT_HEADER}` is `true` or `false`")))?;
    // The rest of the reply is for the answers themselves.
    let waits_for_bytes = waits.then(|| subjects::max_reply_bytes(&gateway.broker) / 4 * 3);
    Ok(Taken {
        sender: Sender {
            key,
            world: Some(parse_id("world", &world)?),
            waits_for_bytes,
        },
        is_gzip: body::says_gzip(header("Content-Encoding"))?,
        room: Room::at_once(&gateway.memory, request.length)?,
        attributes: Attributes::among(headers().map(|(name, value)| (name, value.as_bytes()))),
        // The payload would hold the whole buffer that it arrived in.
        body: request.payload.to_vec(),
    })
}

async fn begin(gateway: &Gateway, taken: Taken) -> Result<(Underway, Room), Problem> {
    let Taken {
        sender,
        body,
        is_gzip,
        attributes,
        room,
    } = taken;
    let (body, room) = body::unpack(body, room, is_gzip).await?;
    Ok((
        gateway
            .begin_publishing(attributes.around(body)?, sender)
            .await?,
        room,
    ))
}

async fn reply(gateway: &Gateway, inbox: Option<Subject>, published: Result<Published, Problem>) {
    let published = published.inspect_err(Problem::count);
    let Some(inbox) = inbox else { return };
    let mut reply =
        published.map_or_else(|problem| to_json(&problem), |published| to_json(&published));
    let limit = subjects::max_reply_bytes(&gateway.broker);
    if reply.len() > limit {
        let detail = format!(
            "the sound events are stored, but the reply has {} bytes and NATS takes {limit}; send the same \
             events again, fewer at a time",
            reply.len()
        );
        reply = to_json(&ProblemReason::ReplyTooLarge.because(detail));
    }
    subjects::reply_to_game(&gateway.broker, inbox, reply).await;
}

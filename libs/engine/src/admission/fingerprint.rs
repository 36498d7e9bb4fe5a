use serde_json::{Value, json};
use tollgate_events::{
    Edition,
    input::{Event, Input, Undone},
    quick::Quick,
    write_json,
};
use tollgate_protocol::answer::Rejection;

use crate::reversal;

/// An event with its hashes worked out, which can be done before its turn comes.
pub struct Candidate {
    pub(super) event: Event,
    pub(super) fingerprint: Fingerprint,
    found: Option<Box<Result<Undone, Rejection>>>,
}

impl Candidate {
    pub fn new(event: Event) -> Self {
        Self {
            fingerprint: Fingerprint::of(&event),
            event,
            found: None,
        }
    }

    /// A reversal, with what the logs say of the event that it names.
    pub fn undoing(self, found: Result<Undone, Rejection>) -> Self {
        Self {
            found: Some(Box::new(found)),
            ..self
        }
    }

    /// What is stored beside it in a world of `edition`.
    pub(super) fn undoes(&self, edition: Edition) -> Result<Option<Box<Undone>>, Rejection> {
        match (&self.event.body, self.found.as_deref()) {
            (Input::ReversalOrdered(order), found) if reversal::is_checked(order, edition) => {
                match found {
                    Some(found) => Ok(Some(Box::new(found.clone()?))),
                    None if order.of.is_some() => Ok(None),
                    None => Err(reversal::unknown(order)),
                }
            }
            _ => Ok(None),
        }
    }

    pub fn event(&self) -> &Event {
        &self.event
    }
}

/// The world and the id.
pub(super) type IdKey = [u8; 12];
/// All that the event says but its `at`, however it was spelt.
pub(super) type Content = [u8; 8];
/// The world, the player, the server, and whether the event is of the frequent kind.
pub(super) type Lane = [u8; 12];

#[derive(Clone, Copy)]
pub(super) struct Fingerprint {
    pub id: IdKey,
    pub content: Content,
    pub lane: Lane,
}

impl Fingerprint {
    pub(super) fn of(event: &Event) -> Self {
        let Event {
            id,
            world,
            player,
            server,
            meta,
            body,
            ..
        } = event;
        let scratch = &mut Vec::with_capacity(256);
        let content = match body {
            Input::ActionPerformed(action) => {
                action.write(scratch);
                player.write(scratch);
                server.write(scratch);
                meta.write(scratch);
                cut_hash(scratch)
            }
            // These keep the order of their keys, which for an overlay is that of menus, but a retry need not.
            Input::PlayerImported(import) => digest(
                scratch,
                &(body.type_name(), player, server, meta, import.as_sent()),
            ),
            _ if body.has_overlay() => {
                let mut data: Value = json!(body);
                // Admission writes the edition into a `world.created`, and a retry does not have it.
                if let Some(fields) = data.as_object_mut() {
                    fields.shift_remove("edition");
                }
                data.sort_all_objects();
                digest(scratch, &(body.type_name(), player, server, meta, data))
            }
            _ => digest(scratch, &(body.type_name(), player, server, meta, body)),
        };
        let [player, server] = [player, server].map(|id| id.as_deref().unwrap_or_default());
        let lane = digest_of_texts(
            scratch,
            &[
                world,
                player,
                server,
                if body.is_frequent() { "frequent" } else { "" },
            ],
        );
        Self {
            id: digest_of_texts(scratch, &[world, id]),
            content,
            lane,
        }
    }
}

fn digest<const BYTES: usize>(scratch: &mut Vec<u8>, value: &impl serde::Serialize) -> [u8; BYTES] {
    scratch.clear();
    write_json(scratch, value);
    cut_hash(scratch)
}

/// An id holds no NUL, so one keeps them apart.
pub(super) fn digest_of_texts<const BYTES: usize>(
    scratch: &mut Vec<u8>,
    texts: &[&str],
) -> [u8; BYTES] {
    scratch.clear();
    for text in texts {
        scratch.extend_from_slice(text.as_bytes());
        scratch.push(0);
    }
    cut_hash(scratch)
}

fn cut_hash<const BYTES: usize>(bytes: &[u8]) -> [u8; BYTES] {
    let mut digest = [0; BYTES];
    digest.copy_from_slice(&blake3::hash(bytes).as_bytes()[..BYTES]);
    digest
}

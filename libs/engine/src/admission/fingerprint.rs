use serde_json::{Value, json};
use tollgate_events::{
    Id,
    input::{Event, Input},
    quick::Quick,
    write_json,
};

/// The world and the id.
pub(super) type IdKey = [u8; 12];
/// All that the event says but its `at`, however it was spelt.
pub(super) type Content = [u8; 8];
/// The world and the player.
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
        let lane = digest_of_texts(scratch, &[world, player.as_deref().unwrap_or_default()]);
        Self {
            id: digest_of_texts(scratch, &[world, id]),
            content,
            lane,
        }
    }
}

pub(super) fn id_key(world: &Id, id: &Id) -> IdKey {
    digest_of_texts(&mut Vec::new(), &[world, id])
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

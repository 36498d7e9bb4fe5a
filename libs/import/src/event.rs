//! The event that imports one row.

use serde::Serialize;
use tollgate_events::{Id, Text, Timestamp, input::Import, to_json, write_json};

use crate::options::Options;

#[derive(Serialize)]
struct Envelope<'a> {
    id: &'a str,
    world: &'a Id,
    #[serde(rename = "type")]
    type_name: &'a str,
    at: Timestamp,
    player: &'a Id,
    data: Data<'a>,
}

/// An [`Import`] is written as a log holds it, with no name.
#[derive(Serialize)]
struct Data<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a Text>,
    #[serde(flatten)]
    import: &'a Import,
}

/// The same for the same player and parts, on every run and from any form of file.
///
/// It says only whether there is a name, since ids stay when a name is erased.
pub(crate) fn digest(player: &Id, import: &Import) -> [u8; 16] {
    let mut text = Vec::with_capacity(256);
    write_json(
        &mut text,
        &(player, import.name.is_some(), import.as_sent()),
    );
    short_hash(&text)
}

pub(crate) fn short_hash(bytes: &[u8]) -> [u8; 16] {
    let mut hash = [0; 16];
    hash.copy_from_slice(&blake3::hash(bytes).as_bytes()[..16]);
    hash
}

pub(crate) fn json(options: &Options, player: &Id, import: &Import, digest: [u8; 16]) -> String {
    to_json(&Envelope {
        id: &format!("import-{:032x}", u128::from_be_bytes(digest)),
        world: &options.world,
        type_name: "player.imported",
        at: options.at,
        player,
        data: Data {
            name: import.name.as_ref(),
            import,
        },
    })
}

/// An event for each part, and one for the name.
pub(crate) fn split(options: &Options, player: &Id, import: &Import) -> Vec<String> {
    let parts = import.parts().into_iter().map(|part| Import {
        name: None,
        ..import.only(|name| name == part.name)
    });
    let name = import.name.is_some().then(|| import.only(|_| false));
    parts
        .chain(name)
        .map(|part| json(options, player, &part, digest(player, &part)))
        .collect()
}

//! Which events a feed's reader wants.

use schemars::JsonSchema;
use tollgate_events::{
    Id,
    diagnose::{quote, suggest},
    to_json,
};
use tollgate_host::results::RawDerived;

use crate::{extract::parse_id, problem::Problem, schemas::events::outgoing_types};

#[derive(Default, JsonSchema)]
pub(crate) struct Parameters {
    /// Only this player's events.
    #[schemars(with = "Option<String>")]
    player: Option<Id>,
    /// Only these types, with commas between. `payout.*` stands for all that start so.
    #[schemars(rename = "type", with = "Option<String>", example = &"payout.issued")]
    types: Vec<&'static str>,
    /// `start`, or an event's id to go on after. `Last-Event-ID` overrides it. With neither, the feed starts now.
    #[schemars(example = &"start")]
    pub(super) from: Option<String>,
    /// With `false`, the feed ends once it has sent all that there is.
    pub(super) follow: Option<bool>,
}

/// Ids are compared as JSON text, so that no event is parsed only to be left out.
pub(super) struct Filter {
    pub world: String,
    player: Option<String>,
    types: Vec<&'static str>,
}

impl Parameters {
    /// By hand, since `type` may be given more than once.
    pub(super) fn read(pairs: Vec<(String, String)>) -> Result<Self, Problem> {
        let mut parameters = Self::default();
        for (name, value) in pairs {
            let was_given = match name.as_str() {
                "player" => parameters
                    .player
                    .replace(parse_id("player", &value)?)
                    .is_some(),
                "from" => parameters.from.replace(value).is_some(),
                "follow" => {
                    let follow = value
                        .parse()
                        .map_err(|_| Problem::bad_request("`follow` is `true` or `false`"))?;
                    parameters.follow.replace(follow).is_some()
                }
                "type" => value
                    .split(',')
                    .try_for_each(|pattern| parameters.add_types(pattern))
                    .map(|()| false)?,
                _ => {
                    let nearest = suggest(&name, ["player", "type", "from", "follow"]);
                    return Err(Problem::bad_request(format!(
                        "there is no parameter {}{nearest}",
                        quote(&name)
                    )));
                }
            };
            if was_given {
                return Err(Problem::bad_request(format!("`{name}` is given twice")));
            }
        }
        Ok(parameters)
    }

    /// A type that never comes is a mistake, and would look like a quiet world.
    fn add_types(&mut self, pattern: &str) -> Result<(), Problem> {
        let fits = |name: &&str| {
            pattern
                .strip_suffix('*')
                .map_or(*name == pattern, |start| name.starts_with(start))
        };
        let found: Vec<_> = outgoing_types().filter(fits).collect();
        if found.is_empty() {
            let nearest = suggest(pattern, outgoing_types());
            return Err(Problem::bad_request(format!(
                "the feed has no type {}{nearest}",
                quote(pattern)
            )));
        }
        self.types.retain(|name| !found.contains(name));
        self.types.extend(found);
        Ok(())
    }

    pub(super) fn into_filter(self, world: &Id) -> Filter {
        Filter {
            world: to_json(world),
            player: self.player.as_ref().map(to_json),
            types: self.types,
        }
    }
}

impl Filter {
    pub(super) fn passes(&self, entry: &RawDerived) -> bool {
        entry.world_json() == self.world.as_bytes()
            && (self.types.is_empty()
                || self
                    .types
                    .iter()
                    .any(|name| name.as_bytes() == entry.type_name()))
            && self
                .player
                .as_ref()
                .is_none_or(|player| entry.player_json() == Some(player.as_bytes()))
    }
}

//! What the holder of a key may send and see.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id, Quantity, Role,
    diagnose::quote,
    input::{Event, Input, Overlay},
    is_default,
};

use crate::answer::{RejectReason, Rejection};

const MAX_NAME_BYTES: usize = 64;
const MAX_LISTED: usize = 1000;
const MAX_CURRENCIES: usize = 100;
/// Records and NATS logins that Tollgate itself names.
const RESERVED_NAMES: [&str; 4] = [Key::ROOT, Key::NATS, Key::WATCHER, "maintenance"];
const DEFAULT_RATE: u32 = 10_000;

/// A key's role and limits, without its token.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Key {
    /// Its name, which is recorded with each event that it sends.
    #[serde(rename = "key")]
    #[schemars(with = "String", regex(pattern = "^[a-z0-9][a-z0-9_-]{0,63}$"))]
    pub name: Id,
    pub role: Role,
    #[serde(default)]
    pub worlds: Vec<Id>,
    #[serde(default)]
    pub all_worlds: bool,
    /// It also has every world whose id starts with this, and may create them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub create_prefix: Option<Id>,
    /// The overlay that the worlds which it creates start with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub create_rules: Option<Arc<Overlay>>,
    /// The reasons for which it may send `coins.granted` in a world's own currency.
    #[serde(default)]
    pub grants: Vec<Id>,
    /// The most of a world's own currency that it may give players there in a UTC day.
    #[serde(default, skip_serializing_if = "is_default")]
    pub daily_cap: Option<Quantity>,
    /// What it may give of other currencies, and any caps on items. It gives none of a currency that is not listed.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "BTreeMap<String, Allowance>")]
    pub currencies: BTreeMap<Id, Allowance>,
    /// Events and reads a second. Left out, it is 10,000, and an admin has no limit.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 1))]
    pub rate: Option<u32>,
    /// Whether it is also a NATS login.
    #[serde(default)]
    pub nats: bool,
    /// Whether that login's stream starts at its worlds' start, and not when the key is made.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_start: bool,
}

/// A key's rights in one currency.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    /// The reasons for which it may send `coins.granted`.
    #[serde(default)]
    pub grants: Vec<Id>,
    /// The most that it may give players in one world in a UTC day.
    pub daily_cap: Quantity,
}

impl Key {
    /// The key that a gateway is given when it starts.
    pub const ROOT: &str = "root";
    /// Stands for whoever NATS lets publish without a key.
    pub const NATS: &str = "nats";

    /// Stands for Tollgate itself, where an alert pauses a key.
    pub const WATCHER: &str = "tollgate";

    pub fn watcher() -> Self {
        Self {
            all_worlds: true,
            ..Self::plain(Self::WATCHER, Role::Support)
        }
    }

    pub fn is_staff(&self) -> bool {
        matches!(self.role, Role::Support | Role::Admin)
    }

    pub fn root() -> Self {
        Self {
            all_worlds: true,
            ..Self::plain(Self::ROOT, Role::Admin)
        }
    }

    pub fn keyless_game() -> Self {
        Self {
            all_worlds: true,
            rate: Some(u32::MAX),
            ..Self::plain(Self::NATS, Role::Game)
        }
    }

    fn plain(name: &'static str, role: Role) -> Self {
        let name = Id::literal(name);
        Self {
            name,
            role,
            worlds: Default::default(),
            all_worlds: Default::default(),
            create_prefix: Default::default(),
            create_rules: Default::default(),
            grants: Default::default(),
            daily_cap: Default::default(),
            currencies: Default::default(),
            rate: Default::default(),
            nats: Default::default(),
            from_start: Default::default(),
        }
    }

    pub fn has_world(&self, world: &Id) -> bool {
        self.all_worlds || self.worlds.contains(world) || self.may_create(world)
    }

    /// An admin of some worlds could otherwise issue themselves the rest.
    pub fn manages_keys(&self) -> bool {
        self.role == Role::Admin && self.all_worlds
    }

    pub fn rate_limit(&self) -> Option<u32> {
        self.rate
            .or((self.role != Role::Admin).then_some(DEFAULT_RATE))
    }

    /// Checks all but its rights in a currency, which depend on the world. A world that it creates gets the key's rules.
    pub fn permit(&self, event: &mut Event) -> Result<(), Rejection> {
        let forbidden = |what: String| {
            let message = format!("the {} key {} {what}", self.role, quote(&self.name));
            Err(Rejection::new(RejectReason::Forbidden, message))
        };
        if !self.has_world(&event.world) {
            return forbidden(format!("is not for the world {}", quote(&event.world)));
        }
        let declaration = event.body.declaration();
        let may_not_send = || forbidden(format!("may not send `{}`", declaration.name));
        if !declaration.roles.contains(&self.role) {
            return may_not_send();
        }
        if self.role == Role::Admin {
            return Ok(());
        }
        match &mut event.body {
            Input::CoinsGranted(coins)
                if !self.all_grants().any(|reason| *reason == coins.reason) =>
            {
                forbidden(format!("may not grant coins for {}", quote(&coins.reason)))
            }
            Input::WorldCreated(_) if !self.may_create(&event.world) => may_not_send(),
            Input::WorldCreated(created) if created.edition.is_some() => {
                forbidden("may not choose a world's edition; it is the newest".into())
            }
            Input::WorldCreated(created) if created.rules.is_some() => {
                forbidden("may not choose a world's rules; they come from the key".into())
            }
            Input::WorldCreated(created) => {
                created.rules = self.create_rules.clone();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// `own` is the world's own currency.
    pub fn may_grant(&self, reason: &Id, currency: &Id, own: &Id) -> bool {
        let is_listed = |allowance: &Allowance| allowance.grants.contains(reason);
        self.role == Role::Admin
            || (currency == own && self.grants.contains(reason))
            || self.currencies.get(currency).is_some_and(is_listed)
    }

    /// A reason in `grants` covers every item that `currencies` does not list.
    pub fn may_grant_item(&self, reason: &Id, item: &Id) -> bool {
        let listed = self.currencies.get(item).map(|allowance| &allowance.grants);
        self.role == Role::Admin || listed.unwrap_or(&self.grants).contains(reason)
    }

    pub fn cap_on_item(&self, item: &Id) -> Option<Amount> {
        Some(self.currencies.get(item)?.daily_cap.amount())
    }

    /// `None` is no limit, which only an admin with no cap in any currency has.
    pub fn cap(&self, currency: &Id, own: &Id) -> Option<Amount> {
        let listed = self.currencies.get(currency).map(|listed| listed.daily_cap);
        let cap = listed.or(self.daily_cap.filter(|_| currency == own));
        let is_capped = self.role != Role::Admin || self.has_a_cap();
        is_capped.then(|| cap.map_or(Amount::ZERO, Quantity::amount))
    }

    /// Why this cannot be issued, if it cannot. Whether `create_rules` can work is for the rule book to say.
    pub fn check(&self) -> Result<(), String> {
        let is_plain =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte);
        let has_some_worlds = !self.worlds.is_empty() || self.create_prefix.is_some();
        let fault = match self.role {
            _ if self.name.len() > MAX_NAME_BYTES
                || !self.name.bytes().all(is_plain)
                || self.name.starts_with(['_', '-']) =>
            {
                "a key's name has up to 64 of a-z, 0-9, `_` and `-`, and starts with a letter or a digit"
            }
            _ if RESERVED_NAMES.contains(&&*self.name) => {
                "that name is Tollgate's own; choose another"
            }
            _ if self.all_worlds == has_some_worlds => {
                "a key is either for all worlds, or for listed worlds and a prefix"
            }
            _ if self.worlds.len().max(self.all_grants().count()) > MAX_LISTED => {
                "a key lists 1,000 worlds and 1,000 reasons at most"
            }
            _ if self.currencies.len() > MAX_CURRENCIES => "a key lists 100 currencies at most",
            _ if self.rate == Some(0) => "the rate must be above zero",
            _ if self.create_rules.is_some()
                && (self.role != Role::Game || self.create_prefix.is_none()) =>
            {
                "rules for new worlds go with a game key that has a prefix"
            }
            Role::Support | Role::Admin if self.nats => {
                "only a game or an analyst key can be a NATS login"
            }
            _ if self.from_start && !self.nats => "only a NATS login has a stream to start",
            Role::Support | Role::Analyst if self.create_prefix.is_some() => {
                "only a game or an admin key can create worlds"
            }
            Role::Analyst if !self.grants.is_empty() || self.has_a_cap() => {
                "an analyst key grants nothing"
            }
            Role::Admin if self.all_grants().next().is_some() => {
                "an admin key grants for any reason, and lists none"
            }
            _ if !self.grants.is_empty() && self.daily_cap.is_none() => {
                "a key that grants coins needs a daily cap"
            }
            _ => return Ok(()),
        };
        Err(fault.into())
    }

    fn has_a_cap(&self) -> bool {
        self.daily_cap.is_some() || !self.currencies.is_empty()
    }

    fn all_grants(&self) -> impl Iterator<Item = &Id> {
        let others = self.currencies.values().flat_map(|listed| &listed.grants);
        self.grants.iter().chain(others)
    }

    /// Whether the world is under its prefix.
    pub fn may_create(&self, world: &Id) -> bool {
        self.create_prefix
            .as_ref()
            .is_some_and(|prefix| world.starts_with(prefix.as_str()))
    }
}

//! Who may do what on NATS.
//!
//! The logs live in one account. Each key that is a NATS login has an account to itself, with no
//! JetStream and an inbox that no other game shares. All that crosses is its requests, stamped with
//! its name, and its worlds' live events.

use tollgate_control::keys::Issued;
use tollgate_events::to_json;
use tollgate_host::subjects::{self, KEYED, LIVE, PUBLISH};

pub(crate) const SERVICES_USER: &str = "tollgate";
pub(crate) const MAINTENANCE_USER: &str = "maintenance";
/// No key's name has a dot.
pub(crate) const SYSTEM_USER: &str = "tollgate.system";
const ACCOUNT: &str = "TOLLGATE";
/// A stream's own `deny_delete` and `deny_purge` do not stop most of these.
const DESTRUCTIVE: [&str; 5] = [
    "$JS.API.STREAM.UPDATE.>",
    "$JS.API.STREAM.DELETE.>",
    "$JS.API.STREAM.PURGE.>",
    "$JS.API.STREAM.MSG.DELETE.>",
    "$JS.API.STREAM.RESTORE.>",
];

/// The `accounts` block of a server's configuration. Each password is as that file spells it:
/// quoted, or a variable.
pub fn nats_accounts(
    services_password: &str,
    maintenance_password: &str,
    keys: &[Issued],
) -> String {
    accounts(services_password, maintenance_password, games(keys))
}

/// As [`nats_accounts`], with a login through which `up` asks for the server's health.
pub(crate) fn private_accounts(
    services_password: &str,
    maintenance_password: &str,
    keys: &[Issued],
) -> String {
    let others = format!(
        "  SYSTEM {{ users: [{{ user: \"{SYSTEM_USER}\", password: {maintenance_password} }}] }}\n{}",
        games(keys)
    );
    accounts(services_password, maintenance_password, others) + "system_account: SYSTEM\n"
}

fn games(keys: &[Issued]) -> String {
    keys.iter().filter_map(game).collect()
}

fn accounts(services_password: &str, maintenance_password: &str, others: String) -> String {
    let denied = to_json(&DESTRUCTIVE);
    format!(
        r#"accounts {{
  {ACCOUNT} {{
    jetstream: enabled
    users: [
      {{
        user: {SERVICES_USER}
        password: {services_password}
        permissions: {{ publish: {{ deny: {denied} }} }}
      }}
      {{
        user: {MAINTENANCE_USER}
        password: {maintenance_password}
      }}
    ]
    exports: [{{ service: "{KEYED}.*.*" }}, {{ stream: "{LIVE}.>" }}]
  }}
{others}}}
"#
    )
}

fn game(Issued { key, nats_hash, .. }: &Issued) -> Option<String> {
    let name = &key.name;
    let hash = nats_hash.as_ref()?;
    let mut worlds: Vec<_> = key
        .worlds
        .iter()
        .map(|world| subjects::token(world))
        .collect();
    worlds.extend(key.all_worlds.then(|| "*".into()));
    // NATS refuses the whole file for an import that is there twice.
    worlds.sort();
    worlds.dedup();
    let import = |world| {
        format!("      {{ stream: {{ account: {ACCOUNT}, subject: \"{LIVE}.{world}.>\" }} }}\n")
    };
    let live: String = worlds.into_iter().map(import).collect();
    Some(format!(
        r#"  KEY_{name} {{
    users: [{{ user: "{name}", password: "{hash}", permissions: {{ publish: ["{PUBLISH}.*"] }} }}]
    imports: [
      {{ service: {{ account: {ACCOUNT}, subject: "{KEYED}.{name}.*" }}, to: "{PUBLISH}.*" }}
{live}    ]
  }}
"#
    ))
}

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::{
    ArgGroup,
    builder::{PossibleValuesParser, TypedValueParser},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tollgate_control::{Control, key_history::KeyHistory};
use tollgate_engine::{admission::check_key, book::Book};
use tollgate_events::{
    Id, Quantity, Role,
    diagnose::{self, quote},
};
use tollgate_host::subjects;
use tollgate_log::{Broker, login};
use tollgate_protocol::key::{Allowance, Key};
use tollgate_stack::Setting;
use tracing::{instrument::WithSubscriber, subscriber::NoSubscriber};

use crate::{connection::Connection, output};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(10);

/// Make, list and revoke the keys that games, support and analysts use
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  tollgate keys create lobby --role game --world main")]
pub(crate) enum Keys {
    Create(Box<Create>),
    /// List the keys. Tokens are not kept, and so cannot be shown
    #[command(after_help = "Example:\n  tollgate keys list --json")]
    List {
        /// Print the same as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        connection: Connection,
    },
    /// Revoke a key. Its token stops working at once, and its feeds end
    #[command(after_help = "Example:\n  tollgate keys revoke lobby")]
    Revoke {
        name: Id,
        /// Print the key as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        connection: Connection,
    },
    /// List who issued and revoked each key, and when, the newest first
    #[command(after_help = "Example:\n  tollgate keys history lobby")]
    History {
        /// Only the keys of this name
        name: Option<Id>,
        /// Print the same as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        connection: Connection,
    },
    /// Print the accounts for a NATS server of your own to include. `up` keeps its server's by
    /// itself
    #[command(after_help = "Example:\n  tollgate keys nats-config > /etc/nats/tollgate.conf")]
    NatsConfig {
        /// Leave the keys out, for a server that is not running yet
        #[arg(long)]
        no_keys: bool,
        #[command(flatten)]
        connection: Connection,
    },
}

/// Make a key, and print its token. This is the only time that the token is shown
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tollgate keys create lobby --role game --world main --grant quest \
        --daily-cap 50000",
    group = ArgGroup::new("scope").required(true).multiple(true),
)]
pub(crate) struct Create {
    /// Of a-z, 0-9, `_` and `-`. It is recorded with each event that the key sends
    name: Id,
    #[arg(
        long,
        value_parser = PossibleValuesParser::new(
            Role::ALL.iter().map(|role| role.as_str())
        ).try_map(|role| parsed::<Role>(&role)),
    )]
    role: Role,
    /// A world that it is for; may be repeated
    #[arg(long = "world", value_name = "WORLD", group = "scope")]
    worlds: Vec<Id>,
    /// It is for every world, now and later
    #[arg(long, group = "scope")]
    all_worlds: bool,
    /// It is for every world whose id starts with this, and may create them
    #[arg(long, value_name = "PREFIX", group = "scope")]
    create_prefix: Option<Id>,
    /// A TOML overlay that the worlds which it creates start with
    #[arg(long, value_name = "FILE", requires = "create_prefix")]
    create_rules: Option<PathBuf>,
    /// A reason for which it may grant a world's own currency; may be repeated [default for support
    /// with a cap: refund]
    #[arg(long = "grant", value_name = "REASON", requires = "daily_cap")]
    grants: Vec<Id>,
    /// The most of a world's own currency that it may grant or refund there in a UTC day
    #[arg(long, value_name = "COINS", value_parser = parsed::<Quantity>)]
    daily_cap: Option<Quantity>,
    /// As --grant, for another currency
    #[arg(long, num_args = 2, value_names = ["CURRENCY", "REASON"])]
    grant_in: Vec<Id>,
    /// As --daily-cap, for another currency; may be repeated
    #[arg(long, num_args = 2, value_names = ["CURRENCY", "AMOUNT"])]
    daily_cap_in: Vec<Id>,
    /// Events and reads a second [default: 10000, and no limit for an admin]
    #[arg(long, value_name = "N")]
    rate: Option<u32>,
    /// Make it a NATS login too, with its name and its token, and give it a JetStream stream of its
    /// worlds' events
    #[arg(long)]
    nats: bool,
    /// Start that stream at its worlds' start, and not now
    #[arg(long, requires = "nats")]
    from_start: bool,
    /// Print the key with its token as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct KeyList {
    keys: Vec<Key>,
}

impl Keys {
    pub(crate) async fn run(self) -> Result<()> {
        match self {
            Self::Create(create) => create.run().await?,
            Self::List {
                json: true,
                connection,
            } => {
                output::json(&connection.gateway()?.get::<Value>(&["v1", "keys"]).await?)?;
            }
            Self::List { connection, .. } => {
                let KeyList { keys } = connection.gateway()?.get(&["v1", "keys"]).await?;
                output::table(
                    [
                        "key",
                        "role",
                        "worlds",
                        "grants",
                        "daily cap",
                        "rate",
                        "nats",
                    ],
                    keys.iter().map(row),
                )?;
            }
            Self::Revoke {
                name,
                json,
                connection,
            } => {
                let key: Key = connection.gateway()?.revoke_key(&name).await?;
                if json {
                    output::json(&key)?;
                }
                output::note(format_args!("The key {} is revoked.", quote(&name)));
            }
            Self::History {
                name,
                json,
                connection,
            } => history(&connection, name, json).await?,
            Self::NatsConfig {
                no_keys,
                connection,
            } => {
                let keys = if no_keys {
                    Vec::new()
                } else {
                    Control::read(&connection.broker().await?).await?.keys()
                };
                let services = "$TOLLGATE_NATS_PASSWORD";
                let maintenance = "$TOLLGATE_NATS_MAINTENANCE_PASSWORD";
                output::line(
                    tollgate_stack::nats_accounts(services, maintenance, &keys).trim_end(),
                )?;
            }
        }
        Ok(())
    }
}

impl Create {
    async fn run(self) -> Result<()> {
        let Self {
            name,
            role,
            worlds,
            all_worlds,
            create_prefix,
            mut grants,
            daily_cap,
            rate,
            nats,
            from_start,
            ..
        } = self;
        let laid = self
            .create_rules
            .map(|file| super::rules::lay(&file, &Book::default()))
            .transpose()?;
        let create_rules = laid.map(|(source, _)| source.overlay().clone().into());
        let mut currencies = allowances(&self.daily_cap_in, &self.grant_in)?;
        let others = currencies.values_mut().map(|listed| &mut listed.grants);
        for grants in others.chain(daily_cap.map(|_| &mut grants)) {
            if role == Role::Support && grants.is_empty() {
                grants.push(Id::literal("refund"));
            }
        }
        let key = Key {
            name,
            role,
            worlds,
            all_worlds,
            create_prefix,
            create_rules,
            grants,
            daily_cap,
            currencies,
            rate,
            nats,
            from_start,
        };
        check_key(&key).map_err(anyhow::Error::msg)?;
        let mut created: Value = self.connection.gateway()?.create_key(&key).await?;
        let token = created["token"].as_str().unwrap_or_default().to_owned();
        // Nothing from here on may fail, or the token would be lost.
        let servers = self.connection.find(Setting::NatsUrl).filter(|_| nats);
        if let Some(url) =
            servers.and_then(|servers| login::as_user(&servers, &key.name, &token).ok())
        {
            // The first tries are refused, which the NATS client would log as errors.
            let login = logged_in(&url).with_subscriber(NoSubscriber::default());
            if tokio::time::timeout(LOGIN_TIMEOUT, login).await.is_err() {
                output::note(
                    "NATS does not have this login and its stream yet; see `tollgate keys nats-config`.",
                );
            }
            created["nats_url"] = url.into();
        }
        if self.json {
            output::json(&created)?;
        } else {
            output::line(token)?;
        }
        Ok(())
    }
}

async fn history(connection: &Connection, name: Option<Id>, json: bool) -> Result<()> {
    let gateway = connection.gateway()?;
    let mut changes = Vec::new();
    let mut before = Some(usize::MAX);
    while let Some(end) = before.map(|end| end.to_string()) {
        let mut filter = vec![("before", end.as_str())];
        filter.extend(name.as_deref().map(|name| ("key", name)));
        let path = ["v1", "keys", "-", "history"];
        let page: KeyHistory = gateway.get_with(&path, &filter).await?;
        changes.extend(page.changes);
        before = page.next;
    }
    if json {
        return Ok(output::json(&json!({ "changes": changes }))?);
    }
    let rows = changes.iter().map(|change| {
        [
            change.at.map_or("-".into(), |at| at.to_string()),
            change.key.to_string(),
            change.role.to_string(),
            change.change.as_str().into(),
            change.by.as_deref().unwrap_or("-").into(),
        ]
    });
    Ok(output::table(["at", "key", "role", "change", "by"], rows)?)
}

/// Each list is of pairs, with the currency first.
fn allowances(caps: &[Id], grants: &[Id]) -> Result<BTreeMap<Id, Allowance>> {
    let mut allowances = BTreeMap::new();
    for [currency, cap] in caps.as_chunks().0 {
        let allowance = Allowance {
            grants: Vec::new(),
            daily_cap: parsed(cap).with_context(|| format!("the cap in {}", quote(currency)))?,
        };
        let is_first = allowances.insert(currency.clone(), allowance).is_none();
        ensure!(is_first, "{} has two caps", quote(currency));
    }
    for [currency, reason] in grants.as_chunks().0 {
        let uncapped = || format!("granting {} needs --daily-cap-in for it", quote(currency));
        let allowance = allowances.get_mut(currency).with_context(uncapped)?;
        allowance.grants.push(reason.clone());
    }
    Ok(allowances)
}

async fn logged_in(url: &str) {
    let find_stream = async || {
        let broker = Broker::connect(url).await?;
        subjects::reach_gateway(&broker).await?;
        broker.last_seq(subjects::EVENTS_STREAM).await
    };
    while !matches!(find_stream().await, Ok(Some(_))) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// Parses an argument as the gateway would parse the same text in JSON.
fn parsed<T: DeserializeOwned>(text: &str) -> Result<T, diagnose::Fault> {
    diagnose::parse(&tollgate_events::to_json(&text))
}

fn row(key: &Key) -> [String; 7] {
    let list = |items: Vec<String>| {
        if items.is_empty() {
            "-".into()
        } else {
            items.join(", ")
        }
    };
    let worlds = key
        .worlds
        .iter()
        .map(Id::to_string)
        .chain(key.create_prefix.iter().map(|prefix| format!("{prefix}…")));
    let other_grants = key.currencies.iter().flat_map(|(currency, listed)| {
        (listed.grants.iter()).map(move |reason| format!("{reason} in {currency}"))
    });
    let other_caps = (key.currencies.iter())
        .map(|(currency, listed)| format!("{} {currency}", listed.daily_cap.amount()));
    let own_cap = key.daily_cap.map(|cap| cap.amount().to_string());
    [
        key.name.to_string(),
        key.role.to_string(),
        if key.all_worlds {
            "all".into()
        } else {
            list(worlds.collect())
        },
        if key.role == Role::Admin {
            "any".into()
        } else {
            list(
                key.grants
                    .iter()
                    .map(Id::to_string)
                    .chain(other_grants)
                    .collect(),
            )
        },
        list(own_cap.into_iter().chain(other_caps).collect()),
        list(Vec::from_iter(
            key.rate_limit().map(|rate| rate.to_string()),
        )),
        if key.nats { "yes" } else { "-" }.into(),
    ]
}

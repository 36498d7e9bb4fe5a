//! Connection settings as `psql` finds them: from the URL, then a service file, then the `PG*` variables.
//!
//! The driver reads only the URL, and refuses the keywords that it does not know.

mod files;
mod syntax;

use std::{
    collections::BTreeMap,
    fmt::Display,
    net::IpAddr,
    path::{Path, PathBuf},
};

use nix::unistd::{Uid, User};
use tollgate_events::diagnose::quote;

use crate::error::Error;

const DEFAULT_PORT: u16 = 5432;

/// The keywords that have an effect, each with its variable if it has one.
const USED: [(&str, &str); 28] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("service", "PGSERVICE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("fallback_application_name", ""),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_count", ""),
    ("keepalives_retries", ""),
    ("tcp_user_timeout", ""),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
];

/// These change nothing for Tollgate. Its text is always UTF-8, for example.
const IGNORED: [&str; 10] = [
    "client_encoding",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "max_protocol_version",
    "min_protocol_version",
    "sslcompression",
    "sslkeylogfile",
    "sslpassword",
    "sslsni",
];

/// Checks that Tollgate cannot make, and so must not seem to. Each has its variable, and the values that ask for none.
const UNSUPPORTED: [(&str, &str, &[&str]); 7] = [
    ("gssencmode", "PGGSSENCMODE", &["disable", "prefer"]),
    ("replication", "", &["false", "off", "no", "0"]),
    ("require_auth", "PGREQUIREAUTH", &[]),
    ("requirepeer", "PGREQUIREPEER", &[]),
    ("sslcertmode", "PGSSLCERTMODE", &["allow"]),
    ("sslcrl", "PGSSLCRL", &[]),
    ("sslcrldir", "PGSSLCRLDIR", &[]),
];

type Values = BTreeMap<String, String>;

pub(super) struct Settings {
    values: Values,
    home: PathBuf,
}

#[derive(Debug, Hash, PartialEq)]
pub(super) struct Host {
    /// A name, an address, or the folder of a Unix socket.
    pub name: String,
    pub address: Option<IpAddr>,
    pub port: u16,
}

/// The URL may hold a password, so no message repeats it.
pub(super) fn unusable(why: impl Display) -> Error {
    Error::Unusable(format!("the database URL cannot be used: {why}"))
}

impl Settings {
    pub(super) fn read(url: &str) -> Result<Self, Error> {
        let home = std::env::home_dir().unwrap_or_default();
        Self::resolve(url, home, |name| std::env::var(name).ok()).map_err(unusable)
    }

    fn resolve(
        url: &str,
        home: PathBuf,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let variable = |name: &str| variable(name).filter(|value| !value.is_empty());
        let mut values = syntax::parse(url)?;
        // Such a URL is complete, as `up`'s is. Variables that are set for another server must not spoil it.
        let is_complete = values.get("sslmode").is_some_and(|mode| mode == "disable")
            && ["host", "port", "user", "password", "dbname"]
                .iter()
                .all(|key| values.contains_key(*key));
        let variable = |name: &str| variable(name).filter(|_| !is_complete);
        if let Some(service) = values
            .get("service")
            .cloned()
            .or_else(|| variable("PGSERVICE"))
        {
            let file = variable("PGSERVICEFILE")
                .map_or_else(|| home.join(".pg_service.conf"), PathBuf::from);
            for (key, value) in files::service(&file, &service)? {
                values.entry(key).or_insert(value);
            }
        }
        let known = USED
            .into_iter()
            .chain(UNSUPPORTED.map(|(key, name, _)| (key, name)));
        let known = BTreeMap::from_iter(known);
        if let Some(key) = values
            .keys()
            .find(|key| !known.contains_key(key.as_str()) && !IGNORED.contains(&key.as_str()))
        {
            return Err(format!("there is no setting {}", quote(key)));
        }
        for (key, name) in known.into_iter().filter(|(_, name)| !name.is_empty()) {
            if let Some(value) = variable(name) {
                values.entry(key.into()).or_insert(value);
            }
        }
        let mut settings = Self { values, home };
        for (key, _, harmless) in UNSUPPORTED {
            if settings
                .get(key)
                .is_some_and(|value| !harmless.contains(&value))
            {
                return Err(format!(
                    "Tollgate does not support this `{key}`, from the URL or its PG variable"
                ));
            }
        }
        if settings.get("user").is_none() {
            let user = User::from_uid(Uid::effective()).ok().flatten();
            settings.set("user", &user.ok_or("it names no user")?.name);
        }
        Ok(settings)
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.values
            .get(key)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    pub(super) fn set(&mut self, key: &str, value: &str) {
        self.values.insert(key.into(), value.into());
    }

    pub(super) fn number(&self, key: &str) -> Result<Option<u32>, Error> {
        let parse = |value: &str| {
            value
                .parse()
                .map_err(|_| unusable(format!("{key} is not a whole number")))
        };
        self.get(key).map(parse).transpose()
    }

    pub(super) fn application_name(&self) -> &str {
        self.get("application_name")
            .or(self.get("fallback_application_name"))
            .unwrap_or("tollgate")
    }

    /// A file in `~/.postgresql`, if it is there.
    pub(super) fn default_file(&self, name: &str) -> Option<PathBuf> {
        Some(self.home.join(".postgresql").join(name)).filter(|file| file.exists())
    }

    /// There is at least one.
    pub(super) fn hosts(&self) -> Result<Vec<Host>, Error> {
        let list = |key| {
            self.get(key)
                .map_or(Vec::new(), |list| Vec::from_iter(list.split(',')))
        };
        let names = list("host");
        let addresses = list("hostaddr");
        let ports = list("port");
        let count = names.len().max(addresses.len()).max(1);
        if ![0, count].contains(&names.len())
            || ![0, count].contains(&addresses.len())
            || ![0, 1, count].contains(&ports.len())
        {
            return Err(unusable(
                "its lists of hosts, addresses and ports differ in length",
            ));
        }
        let host = |index: usize| {
            let address = addresses
                .get(index)
                .copied()
                .filter(|text| !text.is_empty());
            let name = names.get(index).copied().filter(|text| !text.is_empty());
            let port = ports
                .get(index)
                .or(ports.first())
                .filter(|text| !text.is_empty());
            Ok(Host {
                name: name.or(address).unwrap_or_else(|| socket_folder()).into(),
                address: address
                    .map(str::parse)
                    .transpose()
                    .map_err(|_| unusable("hostaddr is not an IP address"))?,
                port: port
                    .map_or(Ok(DEFAULT_PORT), |port| port.parse())
                    .map_err(|_| unusable("its port is not a number up to 65535"))?,
            })
        };
        (0..count).map(host).collect()
    }

    pub(super) fn password(&self, host: &Host) -> Option<String> {
        if let Some(password) = self.get("password") {
            return Some(password.into());
        }
        let file = self
            .get("passfile")
            .map_or_else(|| self.home.join(".pgpass"), PathBuf::from);
        let name = if host.name == socket_folder() {
            "localhost"
        } else {
            &host.name
        };
        let user = self.get("user")?;
        files::password(
            &file,
            [
                name,
                &host.port.to_string(),
                self.get("dbname").unwrap_or(user),
                user,
            ],
        )
    }
}

impl Host {
    pub(super) fn is_socket(&self) -> bool {
        self.name.starts_with('/') && self.address.is_none()
    }
}

/// Where Linux distributions put the socket, or else where Postgres itself does.
fn socket_folder() -> &'static str {
    const PACKAGED: &str = "/var/run/postgresql";
    if Path::new(PACKAGED).exists() {
        PACKAGED
    } else {
        "/tmp"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(url: &str, variables: &[(&str, &str)]) -> Result<Settings, String> {
        Settings::resolve(url, "/nonexistent".into(), |name| {
            let found = variables.iter().find(|(own, _)| *own == name);
            found.map(|(_, value)| (*value).into())
        })
    }

    #[test]
    fn a_variable_fills_in_only_what_the_url_leaves_out() {
        let variables = [
            ("PGHOST", "other"),
            ("PGPORT", "6432"),
            ("PGPASSWORD", "p"),
            ("PGSSLMODE", "require"),
        ];
        let settings = resolve("postgres://u@db/d?client_encoding=LATIN1", &variables).unwrap();
        let host = &settings.hosts().unwrap()[0];
        assert_eq!((host.name.as_str(), host.port), ("db", 6432));
        assert_eq!(settings.password(host).as_deref(), Some("p"));
        assert_eq!(settings.get("sslmode"), Some("require"));
    }

    #[test]
    fn a_bare_name_is_the_databases() {
        let settings = resolve("economy", &[("PGHOST", "db")]).unwrap();
        assert_eq!(settings.get("dbname"), Some("economy"));
        assert_eq!(settings.hosts().unwrap()[0].name, "db");
    }

    #[test]
    fn a_complete_url_without_tls_takes_nothing_from_variables() {
        let variables = [
            ("PGCHANNELBINDING", "require"),
            ("PGSERVICE", "gone"),
            ("PGSSLCRL", "x"),
        ];
        let settings = resolve("postgres://u:p@h:1/d?sslmode=disable", &variables).unwrap();
        assert_eq!(settings.get("channel_binding"), None);
    }

    #[test]
    fn what_cannot_be_honoured_is_refused_by_name() {
        for (url, saying) in [
            ("postgres://u@h?sslmod=require", "no setting `sslmod`"),
            ("postgres://u@h?gssencmode=require", "`gssencmode`"),
            ("host=h sslcrl=revoked.pem", "`sslcrl`"),
            ("service=gone", ".pg_service.conf"),
        ] {
            let error = resolve(url, &[]).err().unwrap();
            assert!(error.contains(saying), "{error}");
        }
    }
}

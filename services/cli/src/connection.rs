use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use tollgate_client::Gateway;
use tollgate_log::Broker;
use tollgate_projections::Database;
use tollgate_stack::Setting;

use crate::exit::DataError;

/// Where the servers are: from flags, then the environment, then the default data folder's `env`
/// file.
#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub(crate) struct Connection {
    /// The gateway [env: TOLLGATE_URL]
    #[arg(long)]
    url: Option<String>,
    /// A token for the gateway [env: TOLLGATE_TOKEN]
    #[arg(long)]
    token: Option<String>,
    /// For an https URL: trust the certificates in this PEM file, and not the system's [env:
    /// TOLLGATE_CA_FILE]
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The NATS server [env: TOLLGATE_NATS_URL]
    #[arg(long, value_name = "URL")]
    nats_url: Option<String>,
    /// The Postgres database [env: TOLLGATE_DATABASE_URL]
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// How many servers hold each stream that is created [env: TOLLGATE_REPLICAS] [default: 3 on a
    /// cluster]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=5))]
    replicas: Option<u8>,
    /// Take these settings from the stack that is running in this data folder
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl Connection {
    pub(crate) fn gateway(&self) -> Result<Gateway> {
        let ca_file = (self.ca_file.clone()).or(variable("TOLLGATE_CA_FILE").map(Into::into));
        Ok(Gateway::with_ca_file(
            &self.require(Setting::Url)?,
            &self.require(Setting::Token)?,
            ca_file.as_deref(),
        )?)
    }

    pub(crate) async fn broker(&self) -> Result<Broker> {
        let replicas = variable("TOLLGATE_REPLICAS").map(|text| {
            text.parse()
                .ok()
                .filter(|count| (1..=5).contains(count))
                .context("TOLLGATE_REPLICAS is from 1 to 5")
        });
        let replicas = self.replicas.map(Ok).or(replicas).transpose()?;
        Ok(Broker::connect(&self.require(Setting::NatsUrl)?)
            .await?
            .with_replicas(replicas))
    }

    /// Connects as a NATS user who may delete streams, where one is known.
    pub(crate) async fn maintenance(&self) -> Result<Broker> {
        let own = self.require(Setting::NatsUrl)?;
        let folder = self.data.clone().or_else(tollgate_stack::default_folder);
        let folder =
            folder.filter(|folder| Setting::NatsUrl.in_folder(folder).as_ref() == Some(&own));
        let of_folder = || std::fs::read_to_string(folder?.join("nats/maintenance-url")).ok();
        let url = variable("TOLLGATE_NATS_MAINTENANCE_URL")
            .or_else(of_folder)
            .unwrap_or(own);
        Ok(Broker::connect(url.trim()).await?)
    }

    /// Sends one event, and returns once its results show in SQL.
    pub(crate) async fn apply(&self, event: &Value) -> Result<()> {
        let gateway = self.gateway()?;
        let answers = gateway.send(event.to_string().into()).await?;
        match answers
            .results
            .iter()
            .find_map(|answer| answer.reason.as_ref().zip(answer.message.as_ref()))
        {
            Some((reason, message)) => Err(DataError(format!("{reason}: {message}")).into()),
            None => Ok(gateway.wait_for_sql(&answers.positions).await?),
        }
    }

    /// The folder that `--data` names, if no stack is running there.
    pub(crate) fn stopped_folder(&self) -> Option<&Path> {
        self.data
            .as_deref()
            .filter(|folder| self.nats_url.is_none() && !tollgate_stack::is_running_in(folder))
    }

    /// The database's URL, but only from where the NATS URL came, so that a flag for one server
    /// never pairs with another stack's database.
    pub(crate) fn named_database(&self) -> Option<String> {
        let by_variable = |setting: Setting| variable(setting.variable());
        self.database_url.clone().or_else(|| {
            match (&self.nats_url, &self.data, by_variable(Setting::NatsUrl)) {
                (Some(_), ..) => None,
                (None, None, Some(_)) => by_variable(Setting::DatabaseUrl),
                _ => self.find(Setting::DatabaseUrl),
            }
        })
    }

    /// Connects to [`Self::named_database`], for a command that changes the database to match the
    /// logs.
    pub(crate) async fn paired_database(&self) -> Result<Database> {
        let url = self
            .named_database()
            .context("name the database that goes with this NATS, with --database-url")?;
        Ok(Database::connect(&url).await?)
    }

    pub(crate) async fn database(&self) -> Result<Database> {
        Ok(Database::connect(&self.require(Setting::DatabaseUrl)?).await?)
    }

    pub(crate) fn require(&self, setting: Setting) -> Result<String> {
        self.find(setting).with_context(|| match &self.data {
            Some(folder) => {
                format!(
                    "no stack is running in {}; start one with `tollgate up --data`",
                    folder.display()
                )
            }
            None => format!(
                "{} is not set, and no stack is running; set it, or run `tollgate up`",
                setting.variable()
            ),
        })
    }

    pub(crate) fn find(&self, setting: Setting) -> Option<String> {
        let flag = match setting {
            Setting::Url => &self.url,
            Setting::Token => &self.token,
            Setting::NatsUrl => &self.nats_url,
            Setting::DatabaseUrl => &self.database_url,
        };
        flag.clone().or_else(|| match &self.data {
            Some(folder) => setting.in_folder(folder),
            None => variable(setting.variable())
                .or_else(|| setting.in_folder(&tollgate_stack::default_folder()?)),
        })
    }
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

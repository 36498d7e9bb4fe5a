use std::path::PathBuf;

use anyhow::{Context, Result};
use tollgate_client::Gateway;
use tollgate_projections::Database;
use tollgate_runtime::Broker;
use tollgate_stack::Setting;

/// Where the servers are: from flags, then the environment, then the default data folder's `env` file.
#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub(crate) struct Connection {
    /// The gateway [env: TOLLGATE_URL]
    #[arg(long)]
    url: Option<String>,
    /// A token for the gateway [env: TOLLGATE_TOKEN]
    #[arg(long)]
    token: Option<String>,
    /// The NATS server [env: TOLLGATE_NATS_URL]
    #[arg(long, value_name = "URL")]
    nats_url: Option<String>,
    /// The Postgres database [env: TOLLGATE_DATABASE_URL]
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// Take these settings from the stack that is running in this data folder
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl Connection {
    pub(crate) fn gateway(&self) -> Result<Gateway> {
        Ok(Gateway::new(&self.require(Setting::Url)?, &self.require(Setting::Token)?)?)
    }

    pub(crate) async fn broker(&self) -> Result<Broker> {
        Ok(Broker::connect(&self.require(Setting::NatsUrl)?).await?)
    }

    pub(crate) async fn database(&self) -> Result<Database> {
        Ok(Database::connect(&self.require(Setting::DatabaseUrl)?).await?)
    }

    pub(crate) fn require(&self, setting: Setting) -> Result<String> {
        self.find(setting).with_context(|| match &self.data {
            Some(folder) => {
                format!("no stack is running in {}; start one with `tollgate up --data`", folder.display())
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
            None => (std::env::var(setting.variable()).ok().filter(|value| !value.is_empty()))
                .or_else(|| setting.in_folder(&tollgate_stack::default_folder()?)),
        })
    }
}

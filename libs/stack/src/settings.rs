//! The URLs and the token of a running stack, and the data folder's `env` file that holds them.

use std::path::Path;

/// How to reach a running stack.
#[derive(Clone)]
pub struct Settings {
    pub url: String,
    pub token: String,
    pub nats_url: String,
    pub database_url: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Url,
    Token,
    NatsUrl,
    DatabaseUrl,
}

pub(crate) const ENV_FILE: &str = "env";

impl Setting {
    /// Its name in the environment, and in a data folder's `env` file.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Url => "TOLLGATE_URL",
            Self::Token => "TOLLGATE_TOKEN",
            Self::NatsUrl => "TOLLGATE_NATS_URL",
            Self::DatabaseUrl => "TOLLGATE_DATABASE_URL",
        }
    }

    /// Its value for the stack that is running in `folder`, if one is.
    pub fn in_folder(self, folder: &Path) -> Option<String> {
        let text = std::fs::read_to_string(folder.join(ENV_FILE)).ok()?;
        text.lines().find_map(|line| {
            Some(
                line.strip_prefix(self.variable())?
                    .strip_prefix('=')?
                    .to_owned(),
            )
        })
    }
}

impl Settings {
    pub fn pairs(&self) -> [(&'static str, &str); 4] {
        [
            (Setting::Url.variable(), &self.url),
            (Setting::Token.variable(), &self.token),
            (Setting::NatsUrl.variable(), &self.nats_url),
            (Setting::DatabaseUrl.variable(), &self.database_url),
        ]
    }
}

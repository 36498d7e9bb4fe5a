//! The console: server-rendered pages over the projections. It changes nothing in any world.

mod assets;
mod charts;
mod db;
mod error;
mod format;
mod forward;
mod jobs;
mod layout;
mod pages;
mod params;
mod period;
mod request;
mod routes;
mod session;
mod widgets;

pub use forward::forward;
pub use session::sign_in_link;

use std::sync::Arc;

use tollgate_control::Control;
use tollgate_log::{Broker, Halt, LogError};

use crate::{db::Pool, jobs::ReplayJobs};

/// What every request shares.
#[derive(Clone)]
pub struct Console {
    broker: Broker,
    control: Control,
    pool: Pool,
    jobs: Arc<ReplayJobs>,
}

impl Console {
    /// Postgres is not needed until a page is asked for, and may be away for any length of time.
    pub async fn open(broker: Broker, database_url: String) -> Result<Self, LogError> {
        let control = Control::open(&broker, &[]).await?;
        Ok(Self {
            broker,
            control,
            pool: Pool::new(database_url),
            jobs: Arc::default(),
        })
    }

    pub fn router(&self) -> axum::Router {
        routes::router(self.clone())
    }

    /// Keeps up with the keys that are issued and revoked. It must run for as long as the pages are served.
    pub async fn follow_keys(&self) -> Halt {
        self.control.watch(|| {}).await
    }
}

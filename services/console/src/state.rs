//! What every request shares.

use std::sync::Arc;

use tollgate_control::Control;
use tollgate_log::{Broker, Halt, LogError};

use crate::{calls::GatewayCalls, db::Pool, gateway::Gateway, jobs::ReplayJobs};

#[derive(Clone)]
pub struct Console {
    pub(crate) broker: Broker,
    pub(crate) control: Control,
    pub(crate) gateway: Gateway,
    pub(crate) calls: Arc<GatewayCalls>,
    pub(crate) pool: Pool,
    pub(crate) jobs: Arc<ReplayJobs>,
}

impl Console {
    /// Postgres is not needed until a page is asked for, and may be away for any length of time.
    pub async fn open(broker: Broker, database_url: String) -> Result<Self, LogError> {
        let control = Control::open(&broker, &[]).await?;
        Ok(Self {
            gateway: Gateway {
                broker: broker.clone(),
                control: control.clone(),
            },
            broker,
            control,
            calls: Arc::default(),
            pool: Pool::new(database_url),
            jobs: Arc::default(),
        })
    }

    /// Keeps up with the keys that are issued and revoked. It must run for as long as the pages are
    /// served.
    pub async fn follow_keys(&self) -> Halt {
        self.control.watch(|| {}).await
    }
}

//! One request for a page of one world, by someone who may see it.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use axum::{
    extract::{FromRequestParts, Path},
    http::{StatusCode, request::Parts},
    response::Response,
};
use maud::{Markup, html};
use serde::Deserialize;
use tollgate_audit::OnProgress;
use tollgate_engine::book::Book;
use tollgate_events::{Id, Role, diagnose::quote};
use tollgate_log::Partition;
use tollgate_protocol::key::Key;

use crate::{
    calls::Call,
    csv_table::CsvTable,
    db::DbConnection,
    error::PageError,
    jobs::{MAX_RUNNING, ReplayJob, ReplayKind, ReplayOutcome, ReplaySpec},
    params::{Params, percent_encode},
    session::Viewer,
    state::Console,
};

pub(crate) type PageResult = Result<Response, PageError>;

pub(crate) struct PageRequest {
    pub console: Console,
    pub key: Arc<Key>,
    pub world: WorldInfo,
    /// Its rows are in the world's time zone.
    pub db: DbConnection,
    pub params: Params,
    /// The id in the path, such as a player's or an item's.
    path_id: Option<String>,
    /// The chart that `?csv=` names, once the page has drawn it.
    download: OnceLock<(&'static str, Vec<u8>)>,
}

#[derive(Deserialize)]
pub(crate) struct WorldInfo {
    pub id: Id,
    pub partition: Partition,
    pub zone: String,
    sql_zone: String,
    pub currency: String,
    pub rules_version: u32,
    pub inputs: u64,
}

impl FromRequestParts<Console> for PageRequest {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Result<Self, PageError> {
        let Viewer { key, .. } = Viewer::of_request(console, &parts.headers).await?;
        let path = Path::<HashMap<String, String>>::from_request_parts(parts, console).await;
        let Path(mut path) = path.map_err(|fault| PageError::bad_request(fault.body_text()))?;
        let id = parse_id("world", &path.remove("world").unwrap_or_default())?;
        // The key is checked before the look-up, so that it learns nothing of which other worlds
        // exist.
        if !key.has_world(&id) {
            return Err(PageError::forbidden(format!(
                "the key {} is not for the world {}",
                quote(&key.name),
                quote(&id)
            )));
        }
        let params = Params::parse(parts.uri.query().unwrap_or_default().as_bytes())?;
        let mut db = console.pool.acquire().await?;
        let sql = "SELECT world AS id, partition, zone, sql_zone, currency,
            rules_version, coalesce(inputs, 0) AS inputs
            FROM worlds LEFT JOIN latest USING (world) WHERE world = $1";
        let world = db.row(sql, &[&id.as_str()]).await?;
        let world: WorldInfo = world.ok_or_else(|| {
            PageError::not_found(format!("there is no world {} in SQL yet", quote(&id)))
        })?;
        db.set_zone(&world.sql_zone);
        let path_id = path
            .remove("id")
            .map(|path_id| params.get("id").map_or(path_id, String::from));
        Ok(Self {
            console: console.clone(),
            key,
            world,
            db,
            params,
            path_id,
            download: OnceLock::new(),
        })
    }
}

fn parse_id(kind: &str, text: &str) -> Result<Id, PageError> {
    text.parse()
        .map_err(|fault| PageError::bad_request(format!("{kind}: {fault}")))
}

impl PageRequest {
    pub(crate) fn path_id(&self, kind: &str) -> Result<Id, PageError> {
        parse_id(kind, self.path_id.as_deref().unwrap_or_default())
    }

    pub(crate) fn may_run_what_ifs(&self) -> bool {
        matches!(self.key.role, Role::Admin | Role::Analyst)
    }

    pub(crate) fn require_staff(&self) -> Result<(), PageError> {
        if self.key.is_staff() {
            Ok(())
        } else {
            Err(PageError::forbidden(
                "an analyst's key only reads; this takes a support or an admin key",
            ))
        }
    }

    pub(crate) fn find_call(&self, name: &str) -> Result<Arc<Call>, PageError> {
        self.console.calls.find(&self.key, name).ok_or_else(|| {
            PageError::not_found(
                "the console has no such result for your key; it keeps its last 200, until it restarts. \
                 The staff log shows what was done",
            )
        })
    }

    pub(crate) async fn book(&self, version: u32) -> Result<Book, PageError> {
        let book = self
            .db
            .database()
            .rule_book(&self.world.id, version)
            .await?;
        book.ok_or_else(|| {
            PageError::not_found(format!("this world's rule book has no version {version}"))
        })
    }

    /// The URL of one of this world's pages, such as `/feed`.
    pub(crate) fn url(&self, page: &str) -> String {
        format!("/console/{}{page}", percent_encode(&self.world.id))
    }

    /// The URL of one of a kind, such as `players` or `items`.
    pub(crate) fn url_of(&self, kind: &str, id: &str) -> String {
        // A browser resolves `.` and `..` in a path however they are escaped, so these ids go in
        // the query.
        let prefix = if matches!(id, "." | "..") {
            "-?id="
        } else {
            ""
        };
        self.url(&format!("/{kind}/{prefix}{}", percent_encode(id)))
    }

    /// The link to a chart's CSV. If `?csv=` names this chart, it also makes the CSV and keeps it
    /// for the response.
    pub(crate) fn csv_link(
        &self,
        name: &'static str,
        title: &str,
        csv_table: impl FnOnce() -> CsvTable,
    ) -> Markup {
        if self.params.get("csv") == Some(name) {
            self.download.get_or_init(|| (name, csv_table().into_csv()));
        }
        html! {
            a.csv href=(self.params.with(&[("csv", name)])) aria-label={ (title) " as CSV" } {
                "CSV"
            }
        }
    }

    /// The name and the bytes of the CSV that `?csv=` asked for, if the page has drawn its link.
    pub(crate) fn take_download(&mut self) -> Option<(&'static str, Vec<u8>)> {
        self.download.take()
    }

    pub(crate) fn start_replay(
        &self,
        kind: ReplayKind,
        work: impl AsyncFnOnce(OnProgress) -> anyhow::Result<ReplayOutcome> + Send + 'static,
    ) -> Result<Arc<ReplayJob>, PageError> {
        let spec = ReplaySpec {
            world: self.world.id.clone(),
            started_by: self.key.name.clone(),
            kind,
            inputs: self.world.inputs,
        };
        let started = self.console.jobs.start(spec, work);
        started
        .map_err(|error| PageError::unavailable(format!("cannot start a replay: {error}")))?
        .ok_or_else(|| {
            let detail = format!(
                "{MAX_RUNNING} replays are running, which is the limit; wait for one, or cancel it"
            );
            PageError::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
        })
    }

    /// The replay job that the path names.
    pub(crate) fn find_replay(&self) -> Result<Arc<ReplayJob>, PageError> {
        let id = self.path_id("run")?;
        let job = self
            .console
            .jobs
            .of(&self.world.id)
            .into_iter()
            .find(|job| job.id == id.as_str());
        job.ok_or_else(|| {
            PageError::not_found(
                "there is no such run; the console keeps its last 50, until it restarts",
            )
        })
    }

    pub(crate) fn may_cancel(&self, job: &ReplayJob) -> bool {
        self.key.role == Role::Admin || self.key.name == job.spec.started_by
    }
}

//! One request for a page of one world, by someone who may see it.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use axum::{
    extract::{FromRequestParts, Path},
    http::{header, request::Parts},
    response::{IntoResponse, Response},
};
use maud::{Markup, html};
use serde::Deserialize;
use tollgate_engine::book::Book;
use tollgate_events::{Id, diagnose::quote};
use tollgate_log::Partition;
use tollgate_protocol::key::{Key, Role};

use crate::{
    Console,
    charts::Sheet,
    layout::{self, Page},
    params::{Params, escaped},
    session::Viewer,
    store::Store,
    trouble::Trouble,
};

pub(crate) type Reply = Result<Response, Trouble>;

pub(crate) struct Visit {
    pub console: Console,
    pub key: Arc<Key>,
    pub world: World,
    /// Its session is in the world's time zone.
    pub store: Store,
    pub params: Params,
    /// The player, action, town or run in the path.
    subject: Option<String>,
    /// The chart that `?csv=` names, once the page has drawn it.
    download: OnceLock<(&'static str, Vec<u8>)>,
}

#[derive(Deserialize)]
pub(crate) struct World {
    pub id: Id,
    pub partition: Partition,
    pub zone: String,
    pub currency: String,
    pub rules_version: u32,
    pub inputs: u64,
}

impl FromRequestParts<Console> for Visit {
    type Rejection = Trouble;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Result<Self, Trouble> {
        let Viewer { key, .. } = Viewer::of_request(console, &parts.headers).await?;
        let path = Path::<HashMap<String, String>>::from_request_parts(parts, console).await;
        let Path(mut path) = path.map_err(|fault| Trouble::bad_request(fault.body_text()))?;
        let id = checked("world", &path.remove("world").unwrap_or_default())?;
        // Before the look-up, so that a key learns nothing of which other worlds there are.
        if !key.has_world(&id) {
            return Err(Trouble::forbidden(format!(
                "the key {} is not for the world {}",
                quote(&key.name),
                quote(&id)
            )));
        }
        let params = Params::parse(parts.uri.query().unwrap_or_default().as_bytes())?;
        let store = console.pool.lend().await?;
        let sql = "SELECT world AS id, partition, set_config('TimeZone', sql_zone, false) AS zone, currency,
                          rules_version, coalesce(inputs, 0) AS inputs
                   FROM worlds LEFT JOIN latest USING (world) WHERE world = $1";
        let world = store.row(sql, &[&id.as_str()]).await?;
        let world = world.ok_or_else(|| {
            Trouble::not_found(format!("there is no world {} in SQL yet", quote(&id)))
        })?;
        let subject = path
            .remove("id")
            .map(|subject| params.get("id").map_or(subject, String::from));
        Ok(Self {
            console: console.clone(),
            key,
            world,
            store,
            params,
            subject,
            download: OnceLock::new(),
        })
    }
}

fn checked(kind: &str, text: &str) -> Result<Id, Trouble> {
    text.parse()
        .map_err(|fault| Trouble::bad_request(format!("{kind}: {fault}")))
}

impl Visit {
    pub(crate) fn subject(&self, kind: &str) -> Result<Id, Trouble> {
        checked(kind, self.subject.as_deref().unwrap_or_default())
    }

    pub(crate) fn may_run_what_ifs(&self) -> bool {
        matches!(self.key.role, Role::Admin | Role::Analyst)
    }

    pub(crate) async fn book(&self, version: u32) -> Result<Book, Trouble> {
        let book = self
            .store
            .database()
            .rule_book(&self.world.id, version)
            .await?;
        book.ok_or_else(|| {
            Trouble::not_found(format!("this world's rule book has no version {version}"))
        })
    }

    /// Of one of this world's pages, such as `/feed`.
    pub(crate) fn address(&self, page: &str) -> String {
        format!("/console/{}{page}", escaped(&self.world.id))
    }

    /// Of a player, an action or a town.
    pub(crate) fn address_of(&self, kind: &str, id: &str) -> String {
        // A browser takes these two for steps in the path, however they are escaped.
        let prefix = if matches!(id, "." | "..") {
            "-?id="
        } else {
            ""
        };
        self.address(&format!("/{kind}/{prefix}{}", escaped(id)))
    }

    /// The link to a chart's figures, which it also hands over if they are what was asked for.
    pub(crate) fn csv_link(
        &self,
        name: &'static str,
        title: &str,
        sheet: impl FnOnce() -> Sheet,
    ) -> Markup {
        if self.params.get("csv") == Some(name) {
            self.download.get_or_init(|| (name, sheet().into_csv()));
        }
        html! { a.csv href=(self.params.with(&[("csv", name)])) aria-label={ (title) " as CSV" } { "CSV" } }
    }

    pub(crate) fn show(mut self, page: Page) -> Reply {
        match (self.download.take(), self.params.get("csv")) {
            (Some((name, csv)), _) => {
                let file = format!("attachment; filename=\"{name}.csv\"");
                let headers = [
                    (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
                    (header::CONTENT_DISPOSITION, &file),
                ];
                Ok((headers, csv).into_response())
            }
            (None, Some(name)) => Err(Trouble::not_found(format!(
                "this page has no chart {}",
                quote(name)
            ))),
            (None, None) => Ok(layout::framed(&self, page).into_response()),
        }
    }
}

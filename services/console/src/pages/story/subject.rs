//! The player whom a request is about, and what their pages share.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Id, diagnose::quote};

use crate::{
    error::PageError,
    layout::{Page, render},
    params::percent_encode,
    queries::PlayerRef,
    request::{PageRequest, PageResult},
};

/// Each page's path under the player's, and its name.
const TABS: [(&str, &str); 4] = [
    ("history", "History"),
    ("balance", "Balance"),
    ("statement", "Statement"),
    ("export", "Export"),
];

/// A player or a shared wallet.
#[derive(Deserialize)]
pub(super) struct Subject {
    pub id: Id,
    #[serde(flatten)]
    pub who: PlayerRef,
    /// The wallet that they spend from, if it is not their own.
    pub shared_wallet: Option<Id>,
}

impl Subject {
    pub(super) async fn of(request: &PageRequest) -> Result<Self, PageError> {
        let id = request.path_id("player")?;
        let world = request.world.id.as_str();
        let sql = "SELECT player AS id, player, name, sim, nullif(shared_wallet, $2) AS shared_wallet
            FROM tollgate.wallets JOIN worlds USING (world, currency) WHERE (world, player) = ($1, $2)";
        let found = request.db.row(sql, &[&world, &id.as_str()]).await?;
        found.ok_or_else(|| {
            PageError::not_found(format!(
                "the world {} has no player {}; give an id, and not a display name",
                quote(world),
                quote(&id)
            ))
        })
    }

    /// A browser resolves `.` and `..` in a path, so these ids go in the query.
    fn id_in_query(&self) -> Option<&str> {
        Some(self.id.as_str()).filter(|id| matches!(*id, "." | ".."))
    }

    /// The URL of one of their pages. A field with no value is left out.
    pub(super) fn url(&self, request: &PageRequest, page: &str, fields: &[(&str, &str)]) -> String {
        let id = self.id_in_query();
        let segment = id.map_or_else(|| percent_encode(&self.id), |_| "-".into());
        let fields = fields.iter().copied().chain(id.map(|id| ("id", id)));
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields.filter(|(_, value)| !value.is_empty()))
            .finish();
        let mark = if query.is_empty() { "" } else { "?" };
        request.url(&format!("/players/{segment}/{page}{mark}{query}"))
    }

    /// A form that shows the same page again with other fields.
    pub(super) fn filters(&self, fields: Markup) -> Markup {
        html! {
            form.filters {
                @if let Some(id) = self.id_in_query() { input type="hidden" name="id" value=(id); }
                (fields)
                button { "Show" }
            }
        }
    }

    pub(super) fn shared_wallet_notice(&self, request: &PageRequest) -> Markup {
        html! {
            @if let Some(wallet) = &self.shared_wallet {
                p.notice {
                    "These figures are of the player's own wallet. This world's players spend from the shared wallet "
                    a href=(request.url_of("players", wallet)) { bdi { (wallet) } } "."
                }
            }
        }
    }

    pub(super) fn render(&self, request: PageRequest, tab: &str, content: Markup) -> PageResult {
        let body = html! {
            nav.tabs.story-tabs aria-label="This player's pages" {
                a href=(request.url_of("players", &self.id)) { "Overview" }
                @for (page, name) in TABS {
                    a href=(self.url(&request, page, &[])) aria-current=[(page == tab).then_some("page")] { (name) }
                }
            }
            (content)
        };
        let page = Page {
            section: "/players",
            title: format!("{}: {tab}", self.who.label()),
            lead: html! { code { bdi { (self.id) } } },
            body,
        };
        render(request, page)
    }
}

//! How a player is named and linked.

use maud::{Markup, html};

use super::card::badge;
use crate::{queries::PlayerRef, request::PageRequest};

impl PlayerRef {
    pub(crate) fn label(&self) -> &str {
        self.name
            .as_deref()
            .filter(|name| !name.trim().is_empty())
            .unwrap_or(&self.player)
    }

    pub(crate) fn link(&self, request: &PageRequest) -> Markup {
        html! {
            a.who href=(request.url_of("players", &self.player)) title=(self.player) {
                bdi { (self.label()) }
            }
            @if self.sim == Some(true) { " " (badge("", "sim")) }
        }
    }
}

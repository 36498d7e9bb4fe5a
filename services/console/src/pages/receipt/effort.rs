//! Where an action was done, with what, and what it cost and taught.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, Map, derived::Derived};

use crate::{
    error::PageError,
    format::{exact, humanize},
    request::PageRequest,
    widgets::{badge, card},
};

#[derive(Deserialize)]
struct Effort {
    map: Option<String>,
    dimension: Option<String>,
    x: Amount,
    y: Option<Amount>,
    z: Amount,
    biome: Option<String>,
    zone: String,
    region: Option<String>,
    tool: Option<String>,
    party: bool,
    energy_cost: Option<Amount>,
    energy_left: Option<Amount>,
    skill_xp: Map<String, Amount>,
}

/// Nothing unless `result` is an action's receipt or skip.
pub(super) async fn draw(request: &PageRequest, result: &Derived) -> Result<Markup, PageError> {
    let sql = "SELECT * FROM tollgate.actions WHERE (world, action_id, id::text) = ($1, $2, $3)";
    let id = result.id.to_string();
    let effort: Option<Effort> = request
        .db
        .row(
            sql,
            &[&result.world.as_str(), &result.cause.as_str(), &id.as_str()],
        )
        .await?;
    Ok(html! {
        @if let Some(effort) = effort {
            div #effort { (card("Place and effort", html! { p { (effort.place()) } p { (effort.work()) } })) }
        }
    })
}

impl Effort {
    fn place(&self) -> Markup {
        let named = [
            ("map", &self.map),
            ("dimension", &self.dimension),
            ("biome", &self.biome),
            ("region", &self.region),
        ];
        html! {
            span.fields {
                @for (name, value) in [("x", Some(self.x)), ("y", self.y), ("z", Some(self.z))] {
                    @if let Some(value) = value { (field(name, exact(value))) }
                }
                (field("zone", html! { (self.zone) }))
                @for (name, value) in named {
                    @if let Some(value) = value { (field(name, html! { (value) })) }
                }
            }
            @if self.party { (badge("", "a share of the party's work")) }
        }
    }

    fn work(&self) -> Markup {
        html! {
            span.fields {
                @if let Some(tool) = &self.tool { (field("tool", html! { (tool) })) }
                @if let Some((cost, left)) = self.energy_cost.zip(self.energy_left) {
                    (field("energy", html! { (exact(cost)) ", which left " (exact(left)) }))
                }
                @for (skill, xp) in &self.skill_xp {
                    (field(&humanize(skill), html! { (exact(*xp)) " XP" }))
                }
            }
        }
    }
}

fn field(name: &str, value: Markup) -> Markup {
    html! { span { small { bdi { (name) } } " " bdi { (value) } } " " }
}

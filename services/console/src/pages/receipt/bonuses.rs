//! Where each of a receipt's bonuses came from.

use maud::{Markup, html};
use tollgate_events::{Id, derived::Receipt};
use tollgate_payout::rules::Rules;

use crate::widgets::{Column::*, card_with, table};

/// Nothing for a receipt that has none.
pub(super) fn draw(receipt: &Receipt, rules: &Rules) -> Markup {
    let rows = receipt.bonus_factors().map(|(name, factors)| {
        [
            html! { code { bdi { (name) } } small.under { (origin(name, rules)) } },
            html! { "×" (factors.coins) },
            html! { "×" (factors.xp) },
        ]
    });
    let list = table(
        [Text("Bonus"), Number("Coins"), Number("Job XP")],
        rows,
        html! {},
    );
    let note = "Step 14 multiplies the coins by each.";
    html! {
        @if !receipt.bonuses.is_empty() {
            div #bonuses { (card_with("Bonuses and penalties", note, html! {}, list)) }
        }
    }
}

fn origin(name: &Id, rules: &Rules) -> Markup {
    if rules.payout.bonuses.contains_key(name) {
        return html! { "A bonus of the rule book" };
    }
    if let Some(effect) = rules.links.effects.get(name) {
        return html! {
            "The effect of a perk or a food"
            @if let Some(tag) = &effect.tag { ", on work with the tag " bdi { (tag) } }
        };
    }
    let boost = rules.professions.iter().find_map(|(id, profession)| {
        let kinds = [
            (
                "A mastery",
                profession.masteries.get(name).map(|own| &own.boost),
            ),
            (
                "A passive",
                profession.passives.get(name).map(|own| &own.boost),
            ),
            (
                "An ability",
                profession.abilities.get(name).map(|own| &own.boost),
            ),
        ];
        let (kind, _) = kinds
            .into_iter()
            .find(|(_, boost)| matches!(boost, Some(Some(_))))?;
        Some(html! { (kind) " of " bdi { (id) } })
    });
    match name.as_str() {
        "starving" => html! { "The player was at no hunger or no thirst in their town" },
        "no_sleep_points" => html! { "The player had no sleep points, and so gained no XP" },
        _ => boost.unwrap_or_default(),
    }
}

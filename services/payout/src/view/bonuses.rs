//! A player's segments, and what those and the book's bonuses give them just now.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_bonus::{Member, Running};
use tollgate_clock::Offsets;
use tollgate_events::{Amount, Factor, Id, Map, Timestamp, input::Facts};

use crate::state::World;

#[derive(Serialize, JsonSchema)]
pub(super) struct SegmentView {
    /// When they leave it by themselves.
    until: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct BonusView<'a> {
    coins: Factor,
    xp: Factor,
    skill_xp: Factor,
    /// When it next stops for this player.
    until: Option<Timestamp>,
    /// With `tags` and `facts`: the actions that it is for, where that is not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    professions: Option<&'a [Id]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tags: Option<&'a [Id]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    facts: Option<&'a Facts>,
}

pub(super) fn segments<'a>(member: &Member<'a>) -> Map<&'a Id, SegmentView> {
    let segments = member.segments().into_iter();
    segments
        .map(|(name, until)| (name, SegmentView { until }))
        .collect()
}

pub(super) fn running<'a>(world: &'a World, member: &Member) -> Map<&'a Id, BonusView<'a>> {
    if world.rules.payout.bonuses.is_empty() {
        return Map::default();
    }
    let offsets = Offsets::of(&world.time_zone);
    let view = |Running { name, bonus, until }: Running<'a>| {
        let view = BonusView {
            coins: bonus.on_coins(),
            xp: bonus.on_xp(),
            skill_xp: bonus.on_skill_xp(),
            until,
            professions: bonus.professions.as_deref(),
            tags: bonus.tags.as_deref(),
            facts: Some(&bonus.facts).filter(|facts| !facts.is_empty()),
        };
        (name, view)
    };
    let running = world.rules.bonuses.running(member, |at| offsets.at(at));
    running.into_iter().map(view).collect()
}

pub(super) fn own_prices<'a>(world: &'a World, member: &Member) -> Map<&'a Id, Amount> {
    let rules = &*world.rules;
    let named = rules
        .segments
        .values()
        .flat_map(|segment| segment.prices.keys());
    named
        .filter_map(|id| {
            let item = rules.ware(id)?;
            let price = rules.price_for(member, id, item);
            (price != item.price.amount()).then_some((id, price))
        })
        .collect()
}

//! The events of goals, loot, crafts, meals and follow-ups, in words.

use maud::{Markup, html};
use tollgate_events::{
    Amount, Day, Id,
    derived::{DerivedBody, GoalAdvanced, TownFact},
    input::{GoodsReturned, News, Privilege, SegmentTime, Standing, Ward},
};

use super::{
    card::badge,
    goods::{goods, item_link},
};
use crate::{
    format::{exact, humanize},
    request::PageRequest,
};

pub(super) fn words(request: &PageRequest, event: &DerivedBody) -> Option<Markup> {
    use DerivedBody::*;
    Some(match event {
        GoalStarted(started) => name(&started.goal),
        GoalAdvanced(advanced) => advance(advanced),
        GoalCompleted(completed) => html! { (name(&completed.goal)) (period(completed.period)) },
        LootDrawn(drawn) => html! {
            (name(&drawn.entry)) " from " (name(&drawn.table)) ", in draw " (drawn.draw)
            @if drawn.pity { " " (badge("accent", "by the pity count")) }
        },
        CraftCompleted(made) => goods(request, made.count.into(), &made.item, None),
        MealEaten(meal) => html! {
            (name(&meal.item))
            @if let Some(energy) = meal.gauges.energy { ", to " (exact(energy)) " energy" }
            @if let Some(health) = meal.gauges.health { ", to " (exact(health)) " health" }
            @if let Some(buff) = &meal.buff { " " (badge("", format!("{} buff", buff.kind))) }
        },
        WardRaised(raised) => ward(raised),
        WorkNoted(noted) => html! { (name(&noted.entry)) " was not paid, and counts as done here" },
        StandingChanged(changed) => standing(&changed.town, changed.standing),
        GoodsReturned(back) => returned(request, back),
        AchievementLost(lost) => name(&lost.achievement),
        FollowUpRaised(raised) => news(request, &raised.news),
        Town(in_town) => match &in_town.fact {
            TownFact::DonationReceived(gift) => html! {
                (goods(request, gift.count.into(), &gift.item, None))
                " to " (town(request, &in_town.town))
            },
            _ => return None,
        },
        _ => return None,
    })
}

fn news(request: &PageRequest, news: &News) -> Markup {
    let skill_xp = |skill: &Id, xp: Amount| html! { (exact(xp)) " XP in " (name(skill)) };
    match news {
        News::Meal { item } => html! { "a meal of " (item_link(request, item)) },
        News::Craft { skill, xp } => html! { (skill_xp(skill, *xp)) ", for a craft" },
        News::SkillXp { skill, amount } => skill_xp(skill, *amount),
        News::Achievement { achievement } => html! { "the achievement " (name(achievement)) },
        News::Segment {
            segment,
            duration_s,
        } => html! { (exact((*duration_s).into())) " s in the segment " (name(segment)) },
        News::Ward(raised) => ward(raised),
        News::Donation { item, count } => {
            html! { (goods(request, (*count).into(), item, None)) ", for the town's bank" }
        }
        News::Refund(back) => returned(request, back),
        News::TakenBack(Privilege::Achievement(id)) => html! { "the loss of " (name(id)) },
        News::TakenBack(Privilege::Segment(SegmentTime {
            segment,
            duration_s,
        })) => html! { (exact((*duration_s).into())) " s less in the segment " (name(segment)) },
        News::Standing {
            town,
            standing: now,
        } => standing(town, *now),
        News::Deed { event, .. } => html! { bdi { (humanize(event)) } ", for goals and rewards" },
    }
}

fn returned(request: &PageRequest, back: &GoodsReturned) -> Markup {
    html! { (goods(request, back.count.into(), &back.item, None)) ", which the town did not take" }
}

fn advance(advanced: &GoalAdvanced) -> Markup {
    html! {
        (name(&advanced.goal))
        @if advanced.step > 1 { ", step " (advanced.step) }
        ": " (exact(advanced.count.into())) " of " (exact(advanced.target.into()))
        @if advanced.day.is_some() { " days in a row" }
        (period(advanced.period))
    }
}

fn period(first_day: Option<Day>) -> Markup {
    html! { @if let Some(day) = first_day { " " small { "in the period from " (day) } } }
}

fn ward(ward: &Ward) -> Markup {
    html! {
        (name(&ward.source)) " makes damage ×" (ward.factor)
        @if let Some(hits) = ward.hits {
            ", for " (hits.0) @if hits.0 == 1 { " hit" } @else { " hits" }
        }
    }
}

fn standing(town: &Id, standing: Standing) -> Markup {
    html! { "now " (standing) " in " (name(town)) }
}

fn town(request: &PageRequest, town: &Id) -> Markup {
    html! { a href=(request.url_of("towns", town)) { (name(town)) } }
}

fn name(id: &Id) -> Markup {
    html! { bdi { (id) } }
}

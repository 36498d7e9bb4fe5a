//! Food, bed, damage and knockouts.

use tollgate_decider::decision::Decision;
use tollgate_events::{
    Amount, Id, Measure, Multiplier, Quantity,
    derived::{
        AttackDodged, Buff, DamageTaken, DerivedBody, Gauges, KnockoutSuffered, MealEaten, Refill,
        Refusal, Respawned, refuse,
    },
    input::Damage,
};

use super::Turn;

pub(super) fn eat(turn: Turn, item: &Id) -> Decision {
    let Turn {
        rules,
        preset,
        sheet,
        now,
        ..
    } = turn;
    let unknown = || {
        refuse::unknown_food(item)
            .suggesting(item, preset.foods.keys().chain(&rules.wiring.town_foods))
    };
    let food = preset.foods.get(item).ok_or_else(unknown)?;
    let restored = |held: Option<Amount>, max: Option<Amount>, by: Quantity| {
        Some((held? + by.amount()).min(max?))
    };
    let gauges = Gauges {
        energy: restored(sheet.energy(), sheet.max_energy(), food.energy),
        health: restored(sheet.health(), sheet.full_health(), food.health),
        ..Gauges::default()
    };
    let until = food.duration_s.map(|duration_s| {
        now.plus(Measure::whole(duration_s.into()).scaled(&turn.buff_duration().into()))
    });
    let (applied, hooks) = (food.hooks.clone().into_iter())
        .partition(|(hook, _)| rules.wiring.links.effects.contains_key(hook));
    let buff = (!food.hooks.is_empty()).then(|| Buff {
        kind: food.kind,
        hooks,
        applied,
        until,
    });
    Ok(vec![DerivedBody::MealEaten(MealEaten {
        item: item.clone(),
        buff,
        gauges,
    })])
}

/// A bed gives back sleep points at once. Energy comes only with the night's end.
pub(super) fn lie_down(turn: Turn) -> Vec<DerivedBody> {
    let gauges = Gauges {
        sleep_points: turn.sheet.max_sleep_points(),
        ..Gauges::default()
    };
    Vec::from_iter(gauges.sleep_points.map(|_| {
        DerivedBody::GaugesRefilled(Refill {
            by: Id::literal("bed"),
            gauges,
        })
    }))
}

pub(super) fn take_damage(turn: Turn, Damage { amount, in_mines }: &Damage) -> Decision {
    if let Some(dodge) = turn
        .preset
        .dodge
        .as_ref()
        .filter(|_| turn.player.extras.dodges_armed > 0)
    {
        let counter_attack = turn.sheet.level(&dodge.skill) >= dodge.counter_from.0;
        return Ok(vec![DerivedBody::AttackDodged(AttackDodged {
            counter_attack,
        })]);
    }
    let health = turn.mechanic("health", turn.sheet.health())?;
    let lessened = Multiplier::from_iter(turn.sheet.wards(turn.now).map(|ward| ward.factor));
    let amount = lessened.apply((*amount).into());
    let wards = turn
        .sheet
        .wards(turn.now)
        .map(|ward| ward.source.clone())
        .collect();
    let amount = health.min(amount);
    let gauges = Gauges {
        health: Some(health - amount),
        ..Gauges::default()
    };
    let fall = (amount == health)
        .then(|| fall(turn, *in_mines))
        .transpose()?;
    Ok([DerivedBody::DamageTaken(DamageTaken {
        amount,
        wards,
        gauges,
    })]
    .into_iter()
    .chain(fall)
    .collect())
}

pub(super) fn fall(turn: Turn, in_mines: Option<bool>) -> Result<DerivedBody, Refusal> {
    let full = turn.mechanic("health", turn.sheet.full_health())?;
    let Some(knockout) = &turn.preset.knockout else {
        let gauges = Gauges {
            health: Some(full),
            ..Gauges::default()
        };
        return Ok(DerivedBody::PlayerRespawned(Respawned {
            home: turn.preset.home.clone(),
            keeps_items: true,
            gauges,
        }));
    };
    let in_mines = in_mines == Some(true);
    let gauges = Gauges {
        energy: turn
            .sheet
            .energy()
            .map(|energy| energy.min(knockout.most_energy.amount())),
        health: Some(full.min(knockout.health.into())),
        ..Gauges::default()
    };
    let fine = if in_mines {
        knockout.mines_fine
    } else {
        knockout.fine
    };
    Ok(DerivedBody::KnockoutSuffered(KnockoutSuffered {
        in_mines,
        fine,
        gauges,
    }))
}

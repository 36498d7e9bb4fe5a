//! What an event's data must satisfy beyond its shape. Only an event on its way in is checked, never a stored one.

use tollgate_events::{
    Amount, Count, Id, Service,
    diagnose::{Checked, Fault, between, require},
    input::{
        Action, CraftOrder, Facts, GroundPlan, Input, Items, Loading, Order, PartyCommand,
        PartyOrder, Profile, ProfileCombat, ProfileSource, RegionEntry, RegionMap, Reversed, Sale,
        TOP_SIM_LEVEL, TOWN,
    },
    ledger::{Account, AccountKind},
    limits,
};

/// No one event can have moved more.
const MAX_MOVED: Amount = Amount::whole(10_i128.pow(25));
const MAX_GROUNDS: usize = 32;
const MAX_ROOMS: u32 = 16;
const MAX_TOWN_NAME: usize = 64;
/// How far a ground can be from its town, in blocks.
const REGION_RADIUS: i64 = 10_000;

/// What the types alone cannot say.
pub(crate) fn check_data(body: Input) -> Result<Input, Fault> {
    crate::trade_checks::check(&body)?;
    match &body {
        Input::ActionPerformed(action) => check_action(action).map(|()| body),
        Input::ShopOrdered(Order { count, .. })
        | Input::SaleRequested(Sale { count, .. })
        | Input::CraftRequested(CraftOrder { count, .. })
        | Input::ItemsDonated(Items { count, .. }) => check_count(*count).map(|()| body),
        Input::SegmentJoined(join) if join.until.is_some_and(|until| !until.is_plausible()) => {
            Err(Fault::value(&["until"], "is outside the years 1 to 9899"))
        }
        Input::XpGranted(grant) if grant.profession.is_some() == grant.skill.is_some() => Err(
            Fault::value(&[], "needs either `profession` or `skill`, and not both"),
        ),
        Input::RushStarted(rush) if rush.duration_s == Count(0) => {
            Err(Fault::value(&["duration_s"], "must be above zero"))
        }
        Input::ItemsDeposited(Items {
            count: Some(Count(0)),
            ..
        })
        | Input::ItemsWithdrawn(Items {
            count: Some(Count(0)),
            ..
        })
        | Input::ItemsDropped(Items {
            count: Some(Count(0)),
            ..
        })
        | Input::ItemsCollected(Items {
            count: Some(Count(0)),
            ..
        })
        | Input::ItemsGranted(Items {
            count: Some(Count(0)),
            ..
        })
        | Input::SentryLoaded(Loading { count: Count(0) }) => {
            Err(Fault::value(&["count"], "must be above zero"))
        }
        Input::RulesScheduled(scheduled) if !scheduled.from.is_plausible() => {
            Err(Fault::value(&["from"], "is outside the years 1 to 9899"))
        }
        Input::ReversalOrdered(reversal) | Input::ReversalUndone(reversal) => {
            match (&reversal.event, &reversal.of) {
                (Some(_), None) => Ok(body),
                (None, Some(of)) => check_reversed(of).map(|()| body),
                _ => Err(Fault::value(
                    &[],
                    "needs either `event` or `of`, and not both",
                )),
            }
        }
        Input::FollowUpArrived(follow_up) if follow_up.by == Service::Progression => Err(
            Fault::value(&["by"], "only payout and the town raise follow-ups"),
        ),
        Input::ProfileImported(profile) => check_profile(profile).map(|()| body),
        Input::RegionMapped(map) => check_region(map).map(|()| body),
        Input::RegionEntered(entry) => check_entry(entry).map(|()| body),
        Input::PartyOrdered(order) => check_party_order(order).map(|()| body),
        _ => Ok(body),
    }
}

fn check_action(action: &Action) -> Checked {
    if action.facts.as_ref().map_or(0, Facts::size) > limits::FACTS {
        let message = format!("has over {} values, the limit", limits::FACTS);
        return Err(Fault::value(&["facts"], message));
    }
    check_count(action.count)
}

fn check_count(count: Option<Count>) -> Checked {
    count.map_or(Ok(()), |count| between(count, 1, limits::COUNT, &["count"]))
}

fn check_reversed(of: &Reversed) -> Result<(), Fault> {
    // Any other is compared with the log, whatever the world's edition.
    if !of.fits_edition_1() {
        return Ok(());
    }
    let mut accounts = of.moves.iter().flat_map(|entry| [&entry.from, &entry.to]);
    let amounts = of
        .moves
        .iter()
        .map(|entry| entry.amount)
        .chain(of.xp.as_ref().map(|xp| xp.amount));
    // A system account is a family and an id, with a colon between.
    let is_named = |owner: &str| {
        owner.splitn(2, ':').all(|part| part.parse::<Id>().is_ok()) || owner.parse::<Id>().is_ok()
    };
    let holds_coins = |account: &Account| {
        matches!(
            account.kind,
            AccountKind::Player | AccountKind::Company | AccountKind::System
        )
    };
    let message = if !accounts.clone().all(holds_coins) {
        "no event makes these moves"
    } else if of
        .moves
        .iter()
        .any(|entry| entry.from.kind == AccountKind::Company || entry.from == entry.to)
    {
        "wages cannot be reversed, nor can a move to the same account; reverse the payouts"
    } else if amounts
        .into_iter()
        .any(|amount| !(Amount::ZERO..=MAX_MOVED).contains(&amount))
    {
        "an amount is below zero, or more than any event moves"
    } else if !accounts.all(|account| is_named(&account.owner)) {
        "an account's owner is no id"
    } else {
        return Ok(());
    };
    Err(Fault::value(&["of"], message))
}

fn check_profile(profile: &Profile) -> Result<(), Fault> {
    let typed = profile.source == ProfileSource::Manual;
    let failed = profile.failed == Some(true);
    let from_provider = matches!(
        profile.source,
        ProfileSource::Api | ProfileSource::PublicProfile
    );
    let skills = || profile.skills.iter().flat_map(|skills| skills.values());
    let levels: u64 = skills()
        .filter_map(|skill| skill.level)
        .map(|level| u64::from(level.0))
        .sum();
    let xp: Amount = skills()
        .filter_map(|skill| skill.xp)
        .map(|xp| xp.amount())
        .sum();
    let details = [
        (
            "skills",
            profile
                .skills
                .as_ref()
                .is_some_and(|skills| failed || skills.values().any(|skill| skill.xp.is_some())),
        ),
        (
            "combat",
            profile
                .combat
                .as_ref()
                .is_some_and(|combat| *combat != ProfileCombat::default()),
        ),
        ("totalXp", profile.total_xp.is_some()),
        ("equipment", profile.equipment.is_some()),
        ("inventory", profile.inventory.is_some()),
        ("bank", profile.bank.is_some()),
        ("quests", profile.quests.is_some()),
        ("collections", profile.collections.is_some()),
        ("achievements", profile.achievements.is_some()),
        ("minigames", profile.minigames.is_some()),
    ];
    let (key, message) = match details.iter().find(|(_, given)| *given) {
        _ if !from_provider && failed => ("failed", "only a provider's refresh can fail"),
        _ if from_provider && profile.username.is_none() => {
            ("username", "is required from a provider")
        }
        _ if profile.requested_at.is_some_and(|at| !at.is_plausible()) => {
            ("requested_at", "is outside the years 1 to 9899")
        }
        _ if profile.updated_at.is_some_and(|at| !at.is_plausible()) => {
            ("updatedAt", "is outside the years 1 to 9899")
        }
        _ if profile
            .total_level
            .is_some_and(|total| u64::from(total.0) < levels) =>
        {
            ("totalLevel", "is less than the skills' levels add up to")
        }
        _ if profile.total_xp.is_some_and(|total| total.amount() < xp) => {
            ("totalXp", "is less than the skills' XP adds up to")
        }
        Some((key, _)) if typed => (
            *key,
            "a `manual` profile has only a username and skill levels",
        ),
        Some((key, _)) if failed => (*key, "a failed refresh has only a username"),
        _ => return Ok(()),
    };
    Err(Fault::value(&[key], message))
}

fn check_region(map: &RegionMap) -> Checked {
    if let Some(town) = map.town.as_ref().map(|town| town.as_str()) {
        let fits = !town.trim().is_empty() && town.chars().count() <= MAX_TOWN_NAME;
        let message = format!("a town's name has 1 to {MAX_TOWN_NAME} characters");
        require(fits, &["town"], message)?;
    }
    let count = map.grounds.len();
    let message = format!("a region has 1 to {MAX_GROUNDS} grounds, and this has {count}");
    require((1..=MAX_GROUNDS).contains(&count), &["grounds"], message)?;
    map.grounds
        .iter()
        .enumerate()
        .try_for_each(|(index, ground)| {
            check_ground(ground, &map.grounds[..index])
                .map_err(|fault| fault.under(&index.to_string()).under("grounds"))
        })
}

fn check_ground(ground: &GroundPlan, earlier: &[GroundPlan]) -> Checked {
    let is_new =
        ground.place.as_str() != TOWN && earlier.iter().all(|other| other.place != ground.place);
    require(
        is_new,
        &["place"],
        "must differ from `town` and from the other grounds",
    )?;
    between(ground.level, 1, TOP_SIM_LEVEL, &["level"])?;
    for (key, coordinate) in [("x", ground.x), ("z", ground.z)] {
        let message = format!("must be within {REGION_RADIUS} blocks of the town");
        require(coordinate.floor().abs() <= REGION_RADIUS, &[key], message)?;
    }
    ground
        .rooms
        .map_or(Ok(()), |rooms| between(rooms, 2, MAX_ROOMS, &["rooms"]))
}

fn check_entry(entry: &RegionEntry) -> Checked {
    entry
        .level
        .map_or(Ok(()), |level| between(level, 1, 1000, &["level"]))
}

fn check_party_order(order: &PartyOrder) -> Checked {
    if order.order == PartyCommand::Move {
        return require(order.place.is_some(), &["place"], "is required with `move`");
    }
    require(
        order.place.is_none() && order.room.is_none(),
        &["order"],
        "only `move` takes a `place` or a `room`",
    )
}

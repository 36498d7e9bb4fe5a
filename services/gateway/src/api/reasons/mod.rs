//! The page of reason codes. Each `match` has no catch-all, so a new code cannot build without its advice.

mod refusals;

use std::fmt::Display;

use tollgate_events::{
    Set,
    derived::{RefusalReason, SkipReason, sentences},
};
use tollgate_protocol::answer::RejectReason;

use crate::problem::ProblemReason;

/// What a code means, and what to do about it.
type Advice = (&'static str, &'static str);

pub(crate) fn page() -> String {
    let problems = ProblemReason::ALL.iter().map(|reason| {
        (
            format!("`{reason}` ({})", reason.status().as_u16()),
            problem(*reason),
        )
    });
    [
        "# Reason codes\n\nEach code is stable, and comes with a message that names the field, id or limit concerned. \
         This page is [generated](http.md#the-documents).\n"
            .into(),
        section("A request failed", "The `reason` of a problem document, with its HTTP status.", problems),
        section(
            "An event was rejected",
            "The `reason` of a result. The event was not stored, its id is still free, and its neighbours are unaffected.",
            rows(RejectReason::ALL, rejection),
        ),
        section_with_args(
            "An action was skipped",
            "payout.skipped",
            "The action is stored, and earned nothing. Do not send it again.",
            SkipReason::ALL,
            skip,
        ),
        section_with_args(
            "The rules refused",
            "request.refused",
            "The event is stored, and changed nothing. Another try needs a new id. An argument with `?` is not always there.",
            RefusalReason::ALL,
            refusals::advice,
        ),
    ]
    .join("\n")
}

fn rows<R: Copy + Display>(
    reasons: &[R],
    advice: fn(R) -> Advice,
) -> impl Iterator<Item = (String, Advice)> {
    reasons
        .iter()
        .map(move |reason| (format!("`{reason}`"), advice(*reason)))
}

fn section(title: &str, lead: &str, rows: impl Iterator<Item = (String, Advice)>) -> String {
    let rows: String = rows
        .map(|(code, (cause, remedy))| format!("| {code} | {cause} | {remedy} |\n"))
        .collect();
    format!("## {title}\n\n{lead}\n\n| reason | cause | what to do |\n|---|---|---|\n{rows}")
}

fn section_with_args<R: Copy + Display>(
    title: &str,
    event_type: &str,
    lead: &str,
    reasons: &[R],
    advice: fn(R) -> Advice,
) -> String {
    let rows = String::from_iter(reasons.iter().map(|reason| {
        let (cause, remedy) = advice(*reason);
        let args = args(event_type, &reason.to_string());
        format!("| `{reason}` | {cause} | {remedy} | {args} |\n")
    }));
    format!(
        "## {title}\n\nThe `reason` of a `{event_type}`. {lead}\n\n\
         | reason | cause | what to do | `args` |\n|---|---|---|---|\n{rows}"
    )
}

/// The arguments of all of a reason's sentences. One that some of them lack ends in `?`.
fn args(event_type: &str, reason: &str) -> String {
    let own = Vec::from_iter(
        sentences().filter(|one| one.types.contains(&event_type) && one.reason == Some(reason)),
    );
    let names = Set::from_iter(own.iter().flat_map(|one| one.args));
    let cells = names.into_iter().map(|name| {
        let is_in_all = own.iter().all(|one| one.args.contains(name));
        format!("`{name}{}`", if is_in_all { "" } else { "?" })
    });
    Vec::from_iter(cells).join(", ")
}

fn problem(reason: ProblemReason) -> Advice {
    use ProblemReason::*;
    match reason {
        BadRequest => (
            "A parameter, a header or the body cannot be read",
            "Correct what `detail` names",
        ),
        Unauthorized => (
            "The token is missing, unknown or revoked",
            "Send `Authorization: Bearer TOKEN` with a current [key](keys.md)",
        ),
        Forbidden => (
            "The key lacks the role or the world",
            "Use a key that has it; `tollgate keys list` shows each one's",
        ),
        NotFound => (
            "There is no such route, world, player, town or key",
            "Check the id. A player exists from their first event",
        ),
        WrongMethod => (
            "The route does not take this method",
            "Use one in the `Allow` header",
        ),
        TooSlow => (
            "The body stalled for 30 s, or for 1 s while other requests needed its memory. Nothing was stored",
            "Send it again",
        ),
        PlanChanged => (
            "The order would now do something other than its preview showed",
            "Preview it again, and send the new `expect`",
        ),
        KeyExists => (
            "A key has this name",
            "Revoke that one, or choose another name",
        ),
        WorldExists => (
            "A fork's new world exists, and another request made it",
            "Choose another id",
        ),
        LogRewritten => (
            "The feed's event id is from another partition, or from logs that were since restored; or a half-made fork's source was",
            "Read the state afresh, and open the feed with no id; or fork into another id",
        ),
        TooLarge => (
            "The request is over 8 MiB or 10,000 events, or is a game's and moves clocks by over 100,000 hours, and nothing was stored; or a state read's answer is over 1 MiB",
            "Split the request, or read that state in SQL",
        ),
        ReplyTooLarge => (
            "Over NATS only: the sound events are stored, and the results do not fit a message",
            "Send the same events again, fewer at a time",
        ),
        UnknownEncoding => (
            "`Content-Encoding` is not `gzip`",
            "Send the body plain or as gzip",
        ),
        RateLimited => (
            "The key is past its rate, or has as many feeds open or forks in hand as it may. Nothing was stored",
            "Send the same request again after `Retry-After`",
        ),
        Unavailable => (
            "NATS or a service is away, or the gateway is full. Events may have been stored",
            "Send the same request again after `Retry-After`. Nothing takes effect twice",
        ),
        InProgress => (
            "The request is still being worked on, as when it moves a clock a long way",
            "Send the same request again after `Retry-After`, for as long as this is the answer",
        ),
    }
}

fn rejection(reason: RejectReason) -> Advice {
    use RejectReason::*;
    match reason {
        Malformed => (
            "It is not a JSON object in UTF-8",
            "Look at the `line` that the result names",
        ),
        TooLarge => (
            "It is over 16 KiB, or 1 MiB with a rule book",
            "Put less in `meta`, or split the overlay",
        ),
        TooDeep => ("It nests over 32 deep", "Flatten `meta`"),
        UnknownType => (
            "No event has this type",
            "Use the nearest, which the message names",
        ),
        UnknownField => (
            "The type has no such field",
            "Correct the spelling, or move your own data to `meta`",
        ),
        MissingField => (
            "A required field is absent",
            "Add the one that the message names",
        ),
        InvalidValue => (
            "A value has the wrong type or is out of range",
            "Correct the one that the message names",
        ),
        Forbidden => (
            "The key may not send this type, grant for this reason, or touch this world",
            "Use a [key](keys.md#roles) that may. Over NATS, match the subject to the event's world",
        ),
        UnknownWorld => (
            "The world was never created",
            "Check the id, or send `world.created` first",
        ),
        IdReused => (
            "Another event has this id",
            "Give a new event a new id. A retry must not change its content",
        ),
        WorldExists => (
            "Another event created this world",
            "Go on with it; `rules.published` changes its rules",
        ),
        WorldClosed => (
            "The world has had its `world.closed`",
            "Send it to the next [season](live-game.md#seasons)'s world",
        ),
        AlreadyImported => (
            "This player has had every part of this import, or one of them with another value",
            "Send it without the part that the message names. To correct a balance, grant or reverse",
        ),
        InTheFuture => (
            "`at` is too far ahead of the world's time",
            "Check the sender's clock and the unit of `at`. In a `manual` world, send `clock.advanced` first",
        ),
        NotManualClock => (
            "`clock.advanced` in a `wall` world",
            "Leave it out: that clock moves by itself",
        ),
        InvalidRules => (
            "The overlay gives a book that cannot work",
            "Run `tollgate rules check` on it",
        ),
        OverDailyCap => (
            "It would take the key past what it may give in this world today",
            "Send the same event after midnight UTC, or with a key that has room",
        ),
        GrantsPaused => (
            "Staff or an alert have paused what this key gives",
            "Keep the event, and send it again once staff have resumed the key",
        ),
        NeedsApproval => (
            "It is above the amount from which the book asks for a second key",
            "Send it as an order to the support desk, and have another key approve that",
        ),
        UnknownPlayer => (
            "A support key named a player whom the world does not have, in a refund, a freeze or a ban",
            "Correct the id",
        ),
        UnknownEvent => (
            "A reversal names an event that this world does not have",
            "Check the id and the world. If the event is still to be sent, send the reversal again after it",
        ),
        ReversalMismatch => (
            "The event that a reversal names gave nothing, or not what its `of` says",
            "Nothing, if that event was refused. Otherwise name it with `event`, and leave `of` out",
        ),
    }
}

fn skip(reason: SkipReason) -> Advice {
    use SkipReason::*;
    match reason {
        UnknownAction => (
            "The catalogue has no such action",
            "Correct the id, or add it to the rule book",
        ),
        NoEnergy => ("The player lacks the energy", "Have them eat or sleep"),
        NoSleepPoints => ("The player has no sleep points left", "Have them rest"),
        ResidentDead => ("The player has died in their town", "Offer another town"),
        Failed => ("The game said `failed`", "Nothing"),
        NoPay => (
            "The catalogue has it only for a skill, or to mark a placed block",
            "Nothing",
        ),
        RankTooLow => (
            "The action is paid from a higher rank",
            "Show `next_rank_xp`",
        ),
        NoProfession => (
            "The action's profession is in none of the player's slots",
            "Offer the profession menu",
        ),
        Afk => (
            "The player was idle",
            "Nothing. If they were not, send `player.active` or `idle_s`",
        ),
        PlacedBlock => ("A player placed the block", "Nothing"),
        ReusedBlock => (
            "The player had broken a placed block of this kind, and is placing it again",
            "Nothing",
        ),
        AlreadyExplored => ("The chunk has paid for exploring already", "Nothing"),
        BlockCooldown => ("The block has paid too recently", "Nothing"),
        Banned => (
            "The player is banned",
            "Refer the player to support, who can send `player.unbanned`",
        ),
        OverLimit => (
            "With its `count`, it would earn more than one action can",
            "Send it as several actions",
        ),
    }
}

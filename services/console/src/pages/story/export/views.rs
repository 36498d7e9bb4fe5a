//! Which views have rows about a player. A system test fails for one with a player's column that is in neither list.

use super::own_moves;

/// The rows of one view that are about the player `$2`.
pub(super) struct View {
    pub name: &'static str,
    rows: &'static str,
    /// A result has the `meta` of the event behind it, which may be another player's.
    has_own_meta: bool,
}

const ACCOUNT: &str =
    "(owner = $2 AND kind IN ('player', 'escrow')) OR (owner = 'debt:' || $2 AND kind = 'system')";

pub(super) const EXPORTED: &[View] = &[
    own("players"),
    View {
        has_own_meta: true,
        ..rows(
            "inputs",
            "player = $2 OR (type = 'player.erased' AND data ->> 'player' = $2)",
        )
    },
    View {
        has_own_meta: true,
        ..own("actions")
    },
    own("payouts"),
    own("skipped_actions"),
    own("events"),
    own("follow_ups"),
    // Money and items.
    own("wallets"),
    rows("balances", ACCOUNT),
    rows("ledger", ACCOUNT),
    own("payslips"),
    own("reversals"),
    rows("inventories", ACCOUNT),
    rows("item_ledger", ACCOUNT),
    own("instances"),
    rows("instance_owners", "kind = 'player' AND owner = $2"),
    rows("grants", "kind = 'player' AND owner = $2"),
    // Dealings with others.
    rows("transfers", own_moves::TRANSFERS),
    own("orders"),
    rows("trades", "buyer = $2 OR seller = $2"),
    rows("offers", "maker = $2 OR taker = $2"),
    rows("auctions", "seller = $2 OR bidder = $2"),
    own("holds"),
    own("deliveries"),
    rows(
        "charges",
        "(from_kind = 'player' AND from_owner = $2) OR (to_kind = 'player' AND to_owner = $2)",
    ),
    rows("companies", "founder = $2"),
    rows("groups", "founder = $2"),
    own("group_members"),
    // Progress.
    own("crafts"),
    own("goal_completions"),
    own("goal_periods"),
    own("level_ups"),
    own("loot_draws"),
    own("meals"),
    own("player_achievements"),
    own("player_boosts"),
    own("player_buffs"),
    own("player_cooldowns"),
    own("player_energy"),
    own("player_gauges"),
    own("player_goals"),
    own("player_loot"),
    own("player_nights"),
    own("player_perk_effects"),
    own("player_perk_offers"),
    own("player_perks"),
    own("player_professions"),
    own("player_quest_steps"),
    own("player_segments"),
    own("player_skills"),
    own("player_slots"),
    own("player_status"),
    own("player_timers"),
    own("player_wards"),
    own("worship_uses"),
    // Towns and sims.
    own("town_residents"),
    own("town_events"),
    own("town_refusals"),
    rows("town_stock", "kind = 'pack' AND owner = $2"),
    own("donations"),
    own("sims"),
    own("sim_deaths"),
    own("sim_levels"),
    // What staff know and did.
    own("player_days"),
    own("suspected_farmers"),
    rows("alerts", "kind = 'player' AND subject = $2"),
    own("bans"),
    own("staff_log"),
];

/// Views that only rearrange what is exported, each with where its facts are.
pub(super) const DERIVED: [(&str, &str); 7] = [
    (
        "all_events",
        "inputs, events, town_events and town_refusals",
    ),
    ("refusals", "events of the type request.refused"),
    ("statements", "ledger, with running sums"),
    (
        "player_states",
        "wallets, inventories, player_professions and player_skills",
    ),
    ("wealth_leaderboard", "wallets, ranked among other players"),
    (
        "profession_leaderboard",
        "player_professions, ranked among other players",
    ),
    (
        "skill_leaderboard",
        "player_skills, ranked among other players",
    ),
];

const fn own(name: &'static str) -> View {
    rows(name, "player = $2")
}

const fn rows(name: &'static str, rows: &'static str) -> View {
    View {
        name,
        rows,
        has_own_meta: false,
    }
}

impl View {
    /// An SQL condition.
    pub(super) fn condition(&self) -> String {
        match self.name {
            "events" => own_moves::results(),
            _ => self.rows.into(),
        }
    }

    /// What to select for a column, or `None` to leave it out.
    pub(super) fn column(&self, name: &str) -> Option<String> {
        let masked = match (self.name, name) {
            (_, "meta") if !self.has_own_meta => return None,
            ("events", "data") => own_moves::result_data(),
            ("inputs" | "staff_log", "data") => own_moves::data(),
            ("trades", "fee") => "CASE WHEN seller = $2 THEN fee END".into(),
            ("suspected_farmers", "evidence") => own_moves::EVIDENCE.into(),
            _ => return Some(name.into()),
        };
        Some(format!("{masked} AS {name}"))
    }
}

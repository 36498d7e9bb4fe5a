//! Checks what a stack holds against what `eval` makes of the same events.

use serde_json::{Value, json};

use super::{Stack, eval};

/// Each action's result as `eval` and the recorded cases spell it.
const RESULTS: &str = "
    SELECT result FROM (
        SELECT position, json_build_object('cause', action_id, 'factors', factors::text[], 'clamped', clamped,
            'gross', gross::text, 'tax', tax::text, 'net', net::text, 'xp', xp::text, 'company', company) AS result
        FROM payouts
        UNION ALL
        SELECT position, json_build_object('cause', action_id, 'reason', reason) FROM skipped_actions
    ) AS results ORDER BY position";

impl Stack {
    pub(crate) fn results(&self) -> Vec<Value> {
        self.sql_json(RESULTS)
    }

    /// Every action has its one result, every wallet its balance, and the ledger adds up.
    pub(crate) fn assert_matches_eval(&self, events: &str) {
        let derived = eval(events, &[]);
        let expected: Vec<_> = derived.iter().filter_map(result_of).collect();
        let found = self.results();
        assert_eq!(found.len(), expected.len());
        found
            .iter()
            .zip(&expected)
            .for_each(|(found, expected)| assert_eq!(found, expected));

        let states = eval(events, &["--state"]);
        let players = states.iter().filter(|state| state["player"].is_string());
        let mut wallets: Vec<_> = players
            .map(|state| json!([state["player"], state["balance"]]))
            .collect();
        wallets.sort_by_key(|wallet| wallet[0].as_str().map(String::from));
        let query =
            "SELECT json_build_array(owner, balance::text) FROM balances JOIN worlds USING (world, currency)
                     WHERE kind = 'player' ORDER BY owner";
        assert_eq!(self.sql_json(query), wallets);
        self.assert_ledger_adds_up();
        self.assert_progression_matches(&derived, &states);
    }

    fn assert_progression_matches(&self, derived: &[Value], states: &[Value]) {
        let levels = derived
            .iter()
            .filter(|event| event["type"] == "level.reached");
        let levels = levels.map(|event| {
            json!([
                event["id"],
                event["player"],
                event["data"]["skill"],
                event["data"]["level"]
            ])
        });
        let query =
            "SELECT json_build_array(id, player, skill, level) FROM level_ups ORDER BY position";
        assert_eq!(self.sql_json(query), levels.collect::<Vec<_>>());

        let nights = derived.iter().filter(|event| {
            event["type"] == "player.slept" || event["type"] == "player.passed_out"
        });
        let query = "SELECT to_json(id) FROM player_nights ORDER BY position";
        assert_eq!(
            self.sql_json(query),
            nights.map(|event| event["id"].clone()).collect::<Vec<_>>()
        );

        let query = "SELECT json_build_array(player, energy::text, sleep_points, json_object_agg(skill, json_build_object(
                         'level', level, 'xp', xp::text, 'pending_level', pending_level, 'next_level_xp', next_level_xp::text)))
                     FROM player_energy JOIN player_skills USING (world, player) GROUP BY player, energy, sleep_points ORDER BY player";
        let players = states.iter().filter(|state| state["player"].is_string());
        let mut expected: Vec<_> = players
            .map(|state| {
                json!([
                    state["player"],
                    state["energy"],
                    state["sleep_points"],
                    state["skills"]
                ])
            })
            .collect();
        expected.sort_by_key(|row| row[0].as_str().map(String::from));
        assert_eq!(self.sql_json(query), expected);
    }

    pub(crate) fn assert_ledger_adds_up(&self) {
        for faults in [
            "SELECT world, currency FROM balances GROUP BY 1, 2 HAVING sum(balance) <> 0",
            "SELECT owner FROM balances WHERE kind <> 'system' AND balance < 0",
            "SELECT world, position FROM ledger GROUP BY 1, 2 HAVING sum(amount) <> 0",
            "SELECT owner FROM balances FULL JOIN (SELECT world, kind, owner, currency, sum(amount) FROM ledger
                 GROUP BY 1, 2, 3, 4) AS sums USING (world, kind, owner, currency)
             WHERE balance IS DISTINCT FROM coalesce(sum, 0)",
        ] {
            assert_eq!(self.sql(faults), [] as [&str; 0], "{faults}");
        }
    }
}

fn result_of(event: &Value) -> Option<Value> {
    let keys: &[&str] = match event["type"].as_str()? {
        "payout.issued" => &["factors", "clamped", "gross", "tax", "net", "xp", "company"],
        "payout.skipped" => &["reason"],
        _ => return None,
    };
    let fields = keys.iter().map(|key| (*key, event["data"][key].clone()));
    Some(fields.chain([("cause", event["cause"].clone())]).collect())
}

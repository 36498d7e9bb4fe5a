//! The views, which each build applies anew.

use tokio_postgres::error::SqlState;

use crate::harness::{Stack, history::History, until};

const VIEW_WRITERS: &str =
    "SELECT xmin FROM pg_class WHERE relnamespace = 'tollgate'::regnamespace ORDER BY oid";
const VIEWS_HASH: &str = "SELECT views_hash FROM tollgate_store.versions";

#[test]
fn changed_views_are_applied_with_analysts_rights_kept_and_unchanged_ones_are_left_alone() {
    let stack = Stack::up();
    stack.publish(&History::busy(100).text());
    stack.sql(
        "CREATE ROLE reports LOGIN PASSWORD 'test';
         CALL add_analyst('reports', ARRAY['w']);
         REVOKE SELECT ON payslips FROM reports;
         COMMENT ON COLUMN companies.charter IS 'ours';
         CREATE VIEW public.firms AS SELECT company FROM companies",
    );
    let writers = stack.sql(VIEW_WRITERS);
    stack.run(&["rebuild"]).ok();
    assert_eq!(stack.sql(VIEW_WRITERS), writers);

    // As an earlier build would have left them: one view is missing, and one is different.
    let hash = stack.sql(VIEWS_HASH);
    stack.sql(
        "DROP VIEW statements;
         CREATE OR REPLACE VIEW companies AS SELECT * FROM tollgate_store.companies WHERE false;
         UPDATE tollgate_store.versions SET views_hash = 'earlier'",
    );
    stack.crash("projector");
    until("the views are applied", || stack.sql(VIEWS_HASH) == hash);
    assert_eq!(stack.sql("TABLE public.firms"), ["deep"]);
    assert_eq!(
        stack.sql("SELECT col_description('companies'::regclass, 3)"),
        ["ours"]
    );
    for view in ["worlds", "statements"] {
        assert_eq!(
            stack
                .sql_as("reports", &format!("SELECT DISTINCT world FROM {view}"))
                .unwrap(),
            ["w"]
        );
    }
    let revoked = stack.sql_as("reports", "TABLE payslips").unwrap_err();
    assert_eq!(revoked.code(), Some(&SqlState::INSUFFICIENT_PRIVILEGE));
}

#[test]
fn no_view_is_replaced_if_one_would_lose_a_column() {
    let stack = Stack::up();
    stack.sql(
        "DROP VIEW player_states;
         CREATE VIEW player_states AS SELECT world, player, sim, '{}'::json AS state, 1 AS later FROM players;
         UPDATE tollgate_store.versions SET views_hash = 'later'",
    );
    let writers = stack.sql(VIEW_WRITERS);
    stack
        .run(&["serve", "projector"])
        .assert_fails(2, "upgrade Tollgate");
    assert_eq!(stack.sql(VIEW_WRITERS), writers);
}

#[test]
fn the_ledger_shows_a_payouts_stored_moves_and_finds_a_players_by_index() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.act("ash", "mine.iron_ore");
    stack.publish(&history.text());
    stack.sql(
        r"UPDATE tollgate_store.payouts SET moves = concat_ws(E'\n',
              E'system\tlabour\tplayer\t\tcoin\t5\tpayout',
              E'player\t\tcompany\tguild\tcoin\t2\tdues',
              E'system\tfinds\tplayer\t\tgem\t0.5\tfind')",
    );
    assert_eq!(
        stack.sql(
            "SELECT kind, owner, currency, amount, reason FROM ledger ORDER BY reason, amount"
        ),
        [
            "player|ash|coin|-2|dues",
            "company|guild|coin|2|dues",
            "system|finds|gem|-0.5|find",
            "player|ash|gem|0.5|find",
            "system|labour|coin|-5|payout",
            "player|ash|coin|5|payout",
        ]
    );
    let plan = stack
        .sql("SET enable_seqscan = off; EXPLAIN SELECT * FROM statements WHERE player = 'ash'");
    let count = |text: &str| plan.iter().filter(|line| line.contains(text)).count();
    assert_eq!(
        (count("payouts_player_idx"), count("Seq Scan on payouts")),
        (2, 0),
        "{plan:#?}"
    );
}

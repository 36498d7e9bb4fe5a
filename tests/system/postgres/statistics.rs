//! The planner learns of a new population without waiting for autovacuum.

use serde_json::json;

use crate::harness::{Session, Stack, history::History};

const LOCK_AS_ANALYZE_DOES: &str =
    "BEGIN; LOCK tollgate_store.players IN SHARE UPDATE EXCLUSIVE MODE";

/// A stack with one player, and the events by which 4,000 more join.
fn before_a_rush() -> (Stack, String) {
    let stack = Stack::up();
    stack.sql("ALTER TABLE tollgate_store.players SET (autovacuum_enabled = false)");
    let mut history = History::with_miner("ash");
    stack.publish(&history.text());
    let sent = history.lines.len();
    for player in 0..4000 {
        history.add(&format!("p{player}"), "player.joined", json!({}));
    }
    (stack, history.lines[sent..].join("\n"))
}

#[track_caller]
fn assert_the_planner_knows(stack: &Stack) {
    let estimate = "SELECT reltuples FROM pg_class WHERE oid = 'tollgate_store.players'::regclass";
    let players: f64 = stack.sql(estimate)[0].parse().unwrap();
    assert!(players >= 500.0, "the planner knows of {players} players");
}

#[test]
fn a_table_that_has_grown_is_analyzed() {
    let (stack, rush) = before_a_rush();
    stack.publish(&rush);
    assert_the_planner_knows(&stack);
}

#[test]
fn an_analysis_that_counted_the_pages_of_a_batch_and_not_its_rows_is_put_right() {
    let (stack, rush) = before_a_rush();
    // To `ANALYZE`, these are like the rows of a batch that has not committed yet.
    stack.sql(
        "BEGIN;
         INSERT INTO tollgate_store.players
         SELECT unseen.* FROM tollgate_store.players AS ash, generate_series(1, 4000) AS number,
             jsonb_populate_record(ash, jsonb_build_object('player', 'unseen' || number)) AS unseen;
         ROLLBACK;
         ANALYZE tollgate_store.players",
    );
    stack.publish(&rush);
    assert_the_planner_knows(&stack);
}

#[test]
fn a_table_that_another_session_is_analyzing_is_waited_for() {
    let (stack, rush) = before_a_rush();
    let other = Session::of(&stack);
    other.sql(LOCK_AS_ANALYZE_DOES);
    std::thread::scope(|scope| {
        scope.spawn(|| stack.publish(&rush));
        // The server does the watching, so that a slow test cannot use up the projector's patience.
        other.sql(
            "SET LOCAL statement_timeout = '2min';
             DO $$ BEGIN
                 WHILE NOT EXISTS (SELECT FROM pg_locks WHERE relation = 'tollgate_store.players'::regclass AND NOT granted)
                 LOOP PERFORM pg_sleep(0.01); END LOOP;
             END $$;
             COMMIT",
        );
    });
    assert_the_planner_knows(&stack);
}

#[test]
fn a_long_vacuum_does_not_stop_the_projector() {
    let (stack, rush) = before_a_rush();
    let vacuum = Session::of(&stack);
    vacuum.sql(LOCK_AS_ANALYZE_DOES);
    stack.publish(&rush);
    assert_eq!(stack.sql("SELECT count(*) FROM players"), ["4001"]);
    assert!(!stack.log().contains("WARN"), "{}", stack.log());
}

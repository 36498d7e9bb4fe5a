//! Checks what a cluster holds against what `eval` makes of the same events.

use serde_json::Value;

use crate::{
    cluster::Cluster,
    docker::until,
    load::{PLAYERS, WORLDS},
};

const WALLETS: &str =
    "SELECT world, owner, balance FROM tollgate.balances JOIN tollgate.worlds USING (world, currency)
                       WHERE kind = 'player'";
const RESULTS: &str = "SELECT (SELECT count(*) FROM tollgate.payouts), (SELECT count(*) FROM tollgate.skipped_actions)";

impl Cluster {
    /// Every action has its one result, every wallet its balance, and the audit is clean.
    pub(crate) fn assert_agrees_with_eval(&self, events: &str) {
        let derived = self.eval(events, &[]);
        let count = |type_name: &str| {
            derived
                .iter()
                .filter(|event| event["type"] == type_name)
                .count()
        };
        let paid = count("payout.issued");
        let skipped = count("payout.skipped");
        assert!(paid > 0);
        assert_eq!(self.sql(RESULTS), [format!("{paid}|{skipped}")]);

        let states = self.eval(events, &["--state"]);
        let wallets = states.iter().filter(|state| state["player"].is_string());
        let wallets = wallets.map(|state| {
            ["world", "player", "balance"]
                .map(|key| state[key].as_str().unwrap())
                .join("|")
        });
        let mut wallets: Vec<_> = wallets.collect();
        wallets.sort();
        assert_eq!(wallets.len(), WORLDS.len() * PLAYERS as usize);
        assert_eq!(self.sql(WALLETS), wallets);

        // It exits with 2 when NATS is slow to answer, which says nothing about the logs.
        let report = until("the audit has run", || {
            match self.terminal.exec(&["tollgate", "audit", "--json"], "") {
                Err(said) if !said.starts_with("exit status: 2") => {
                    panic!("the audit failed with {said}")
                }
                ran => ran,
            }
        });
        let report: Value = serde_json::from_str(&report).unwrap();
        assert!(
            report["mismatches"] == 0 && report["payouts"] == paid,
            "{paid} were due: {report}"
        );
    }

    fn eval(&self, events: &str, flags: &[&str]) -> Vec<Value> {
        let printed = self
            .terminal
            .exec(&[&["tollgate", "eval", "-"], flags].concat(), events)
            .unwrap();
        printed
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The rows, sorted, each with `|` between its columns.
    fn sql(&self, query: &str) -> Vec<String> {
        let psql = [
            "psql",
            "--username",
            "tollgate",
            "--no-align",
            "--tuples-only",
            "--command",
            query,
        ];
        let mut rows: Vec<_> = self
            .postgres
            .exec(&psql, "")
            .unwrap()
            .lines()
            .map(String::from)
            .collect();
        rows.sort();
        rows
    }
}

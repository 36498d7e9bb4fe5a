//! What a span of the input, progression and payout logs does to the tables.

use tollgate_control::names::Names;
use tollgate_engine::Economy;
use tollgate_events::{
    Service, Timestamp,
    derived::{Derived, DerivedBody},
    input::{Input, Record},
};
use tollgate_host::{
    join::{self, EVERYTHING, Recorded},
    replay::InputSpan,
};
use tollgate_log::{Commit, Halt, Partition};
use tollgate_protocol::status::PROJECTOR;

use super::{
    bonuses::Bonuses, companies::Companies, days::Days, faucet_days::FaucetDays, flows::Flows,
    fold::Batch, gifts::Gifts, goods::Goods, history::History, income::Income, latest::Latest,
    progress::Progress, sims::Sims, standings::Standings, worlds::Worlds,
};
use crate::{column::system_time, database::Transaction, error::Error};

/// It follows payout's log. Payout never runs ahead of progression, so progression's events are there too.
#[derive(Default)]
pub(crate) struct PlayerBatch {
    companies: Companies,
    bonuses: Bonuses,
    days: Days,
    faucet_days: FaucetDays,
    flows: Flows,
    gifts: Gifts,
    goods: Goods,
    history: History,
    income: Income,
    latest: Latest,
    progress: Progress,
    sims: Sims,
    standings: Standings,
    /// When the latest input was received.
    received_at: Option<Timestamp>,
    worlds: Worlds,
}

impl PlayerBatch {
    fn add_input(&mut self, position: u64, input: &Record, derived_before: i64) {
        self.received_at = Some(input.received_at);
        self.worlds.add(input, derived_before);
        self.history.add_input(position, input);
        self.standings.add_input(&input.event);
        self.days.add_input(&input.event);
        if let (Input::PlayerJoined(joined), Some(player)) =
            (&input.event.body, &input.event.player)
            && let Some(sim) = joined.sim
        {
            let gained = self.standings.gained(&input.event.world, player);
            self.sims.add_join(&input.event, player, sim, gained.iter());
        }
        self.latest.add(&input.event);
    }

    fn add_derived(&mut self, position: i64, input: &Record, derived: Derived) {
        let moves = Vec::from_iter(derived.coin_moves());
        self.standings
            .add_derived(position, &input.event, &derived, &moves);
        self.companies.add(&derived);
        self.income.add(&derived);
        self.bonuses.add(&derived);
        self.flows.add(&self.sims, &derived, &moves);
        self.faucet_days.add(input, &derived, &moves);
        self.sims.add_moves(&derived, &moves);
        self.days.add_moves(&derived, &moves);
        // Payouts are nearly all of a history, and have no goods or goals.
        if !matches!(derived.body, DerivedBody::PayoutIssued(_)) {
            self.goods.add(position, input, &derived);
            self.progress.add(&derived);
            self.gifts.add(&self.standings, &derived, &moves);
        }
        self.history.add(position, input, derived, &moves);
    }
}

impl Batch for PlayerBatch {
    type Follows = Economy;
    const PROJECTOR: &'static str = PROJECTOR;
    const READS_QUIET_INPUTS: bool = true;

    fn add(
        &mut self,
        InputSpan {
            inputs,
            upstream,
            through,
        }: &InputSpan,
        output: &Commit,
    ) -> Result<(), Halt> {
        // Counted over both logs, so that it rises in a view that has events of each.
        let upstream_end = through
            .get(Service::Progression.as_str())
            .map_or(0, |cursor| cursor.position);
        let mut position =
            (output.start + upstream.first().map_or(upstream_end, |commit| commit.start)) as i64;
        let mut logs = [
            Recorded::of(Service::Progression, upstream, EVERYTHING)?,
            Recorded::new(Service::Payout, [&output.body[..]], EVERYTHING)?,
        ];
        join::for_each_group(inputs, EVERYTHING, |input_positions, group| {
            self.standings.prefetch(group);
            for (input_position, input) in input_positions.iter().zip(group) {
                self.add_input(*input_position, input, position);
                for log in &mut logs {
                    // One at a time, since a night can have an event for every player.
                    while let Some(stored) = log.next_for(*input_position)? {
                        position += 1;
                        match stored.body {
                            // These two have no row, so their ids need not be computed.
                            DerivedBody::EffectsApplied(_) => {}
                            DerivedBody::EffortSpent(_) => {
                                self.standings
                                    .add_effort(position, &input.event, &stored.body);
                                self.history.note_effort(stored.body);
                            }
                            _ => self.add_derived(
                                position,
                                input,
                                stored.restore(log.service, &input.event),
                            ),
                        }
                    }
                }
            }
            Ok(())
        })?;
        logs.into_iter().try_for_each(Recorded::finish)
    }

    fn held_bytes(&self) -> usize {
        self.companies.held_bytes()
            + self.faucet_days.held_bytes()
            + self.flows.held_bytes()
            + self.days.held_bytes()
            + self.gifts.held_bytes()
            + self.goods.held_bytes()
            + self.history.held_bytes()
            + self.income.held_bytes()
            + self.bonuses.held_bytes()
            + self.progress.held_bytes()
            + self.sims.held_bytes()
            + self.standings.held_bytes()
            + self.worlds.held_bytes()
    }

    async fn look_up_names(&mut self, names: &Names) -> Result<(), Error> {
        self.standings.look_up_names(names).await
    }

    async fn write(self, transaction: &Transaction<'_>, partition: Partition) -> Result<(), Error> {
        self.worlds.write(transaction, partition).await?;
        self.history.write(transaction).await?;
        self.companies.write(transaction).await?;
        self.goods.write(transaction).await?;
        self.income.write(transaction).await?;
        self.bonuses.write(transaction).await?;
        self.flows.write(transaction).await?;
        self.faucet_days.write(transaction).await?;
        self.progress.write(transaction).await?;
        self.sims.write(transaction).await?;
        self.days.write(transaction).await?;
        self.gifts.write(transaction).await?;
        self.latest.write(transaction).await?;
        let note = "INSERT INTO progress (partition, received_at, projected_at)
                    SELECT $1, $2, clock_timestamp() WHERE $2::timestamptz IS NOT NULL
                    ON CONFLICT (partition) DO UPDATE SET received_at = excluded.received_at, projected_at = excluded.projected_at";
        transaction
            .execute(
                note,
                &[&i32::from(partition), &self.received_at.map(system_time)],
            )
            .await?;
        self.standings.write(transaction).await
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const AT: &str = "2026-01-05T02:00:00Z";

    /// Adds an input that causes the same event for each of so many players.
    fn add(batch: &mut PlayerBatch, mut input: Value, mut caused: Value, players: i64) {
        input["id"] = "cause".into();
        input["received_at"] = AT.into();
        caused["id"] = "00000000-0000-0000-0000-000000000000".into();
        caused["cause"] = "cause".into();
        for event in [&mut input, &mut caused] {
            event["world"] = "w".into();
            event["at"] = AT.into();
        }
        let input = Record::parse(&input.to_string()).unwrap();
        let mut caused = Derived::parse(&caused.to_string()).unwrap();
        batch.add_input(1, &input, 0);
        for player in 0..players {
            caused.player = Some(format!("p{player}").parse().unwrap());
            batch.add_derived(player, &input, caused.clone());
        }
    }

    #[test]
    fn a_payroll_with_a_large_meta_fits_in_a_batch() {
        let mut batch = PlayerBatch::default();
        let meta = json!({ "note": "x".repeat(15_000) });
        let payroll = json!({ "type": "payroll.requested", "player": "boss", "data": { "company": "c" }, "meta": meta });
        let payslip = json!({ "type": "payslip.issued", "data": { "company": "c", "amount": "1", "currency": "coin" } });
        add(&mut batch, payroll, payslip, 30_000);
        assert!(!batch.is_full(0), "{}", batch.held_bytes());
    }

    #[test]
    fn nights_in_a_row_fill_a_batch_however_small_their_commits() {
        let mut batch = PlayerBatch::default();
        let nights = (1..=12).find(|day| {
            let night = json!({ "type": "night.ended", "data": { "day": day } });
            let slept = json!({ "type": "player.slept", "data": { "day": day, "bedtime": AT, "gauges": {} } });
            add(&mut batch, night, slept, 50_000);
            batch.is_full(0)
        });
        assert!(nights.is_some_and(|nights| nights > 1), "{nights:?}");
    }
}

//! Turns a batch's changes into rows, and merges them into the tables.

use smol_str::SmolStr;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::Gauges,
    ledger::{Account, AccountKind},
};

use super::change::PlayerChange;
use crate::{
    copy::copy_if_new,
    database::Transaction,
    error::Error,
    rows::{Row, execute, row, upsert},
};

/// Their rows take several times the memory of their changes.
const PLAYERS_AT_ONCE: usize = 10_000;

const MERGE_BALANCES: &str = include_str!("../sql/merge_balances.sql");
const MERGE_PLAYERS: &str = include_str!("../sql/merge_players.sql");
const MERGE_SKILLS: &str = include_str!("../sql/merge_skills.sql");
const MERGE_JOBS: &str = include_str!("../sql/merge_jobs.sql");
const MERGE_HOLDINGS: &str = include_str!("../sql/merge_holdings.sql");
const DELETE_HOLDINGS: &str = include_str!("../sql/delete_holdings.sql");

row! {
    struct ErasedRow {
        world: Id,
        player: Id,
    }
}

row! {
    struct BalanceRow {
        world: Id,
        kind: &'static str,
        owner: SmolStr,
        currency: Id,
        balance: Amount,
        owed: Amount,
        debt: Amount,
    }
}

row! {
    struct PlayerRow {
        world: Id,
        player: Id,
        first_seen: Option<Timestamp>,
        last_seen: Option<Timestamp>,
        arrived_at: Option<Timestamp>,
        revoked_at: Option<Timestamp>,
        name: Option<String>,
        sim: Option<bool>,
        clocked_in: Option<bool>,
        reveal_tokens: i64,
        energy: Option<Amount>,
        energy_as_of: Option<i64>,
        sleep_points: Option<i64>,
        health: Option<Amount>,
        health_as_of: Option<i64>,
        worship_points: Option<i64>,
        run_steps: Option<i64>,
        ran_at: Option<Timestamp>,
        last_zone: Option<&'static str>,
        actions: i64,
        afk: i64,
        placed: i64,
        same_block: i64,
        acted_at: Option<Timestamp>,
    }
}

row! {
    struct SkillRow {
        world: Id,
        player: Id,
        skill: Id,
        xp: Amount,
        level: Option<i32>,
    }
}

row! {
    struct JobRow {
        world: Id,
        player: Id,
        profession: Id,
        xp: Amount,
        trait_points: i64,
        rank: Option<Id>,
        mastery: Option<String>,
        employer: Option<String>,
        slotted_at: Option<i64>,
    }
}

row! {
    struct HoldingRow {
        world: Id,
        player: Id,
        kind: &'static str,
        /// Empty for none, since it is a part of the key.
        profession: SmolStr,
        name: Id,
        level: Option<i32>,
        until: Option<Timestamp>,
    }
}

#[derive(Default)]
struct PlayerRows {
    balances: Vec<BalanceRow>,
    players: Vec<PlayerRow>,
    skills: Vec<SkillRow>,
    jobs: Vec<JobRow>,
    holdings: Vec<HoldingRow>,
    revoked: Vec<HoldingRow>,
}

pub(super) async fn erase_names(
    transaction: &Transaction<'_>,
    erased: Vec<(Id, Id)>,
) -> Result<(), Error> {
    let rows = Vec::from_iter(
        erased
            .into_iter()
            .map(|(world, player)| ErasedRow { world, player }),
    );
    execute(transaction, include_str!("../sql/erase_names.sql"), &rows).await
}

pub(super) async fn accounts(
    transaction: &Transaction<'_>,
    changes: Map<(Id, Account, Id), Amount>,
) -> Result<(), Error> {
    let rows = Vec::from_iter(
        changes
            .into_iter()
            .map(|((world, account, currency), balance)| BalanceRow {
                world,
                kind: account.kind.as_str(),
                owner: account.owner,
                currency,
                balance,
                owed: Amount::ZERO,
                debt: Amount::ZERO,
            }),
    );
    upsert(transaction, "balances", MERGE_BALANCES, &rows).await
}

pub(super) async fn players(
    transaction: &Transaction<'_>,
    changes: &Map<(Id, Id), PlayerChange>,
) -> Result<(), Error> {
    let mut sorted = Vec::from_iter(changes);
    // In the order of the tables' keys, so that each row's place in the index is near the last one's.
    sorted.sort_unstable_by_key(|((_, player), _)| player);
    let (imported, others): (Vec<_>, Vec<_>) = sorted
        .into_iter()
        .partition(|(_, change)| change.is_imported);
    for players in imported
        .chunks(PLAYERS_AT_ONCE)
        .chain(others.chunks(PLAYERS_AT_ONCE))
    {
        let are_imported = players.iter().all(|(_, change)| change.is_imported);
        let mut rows = PlayerRows::default();
        for ((world, player), change) in players {
            rows.add(world, player, change);
        }
        merge(
            transaction,
            "balances",
            MERGE_BALANCES,
            &rows.balances,
            are_imported,
        )
        .await?;
        merge(
            transaction,
            "players",
            MERGE_PLAYERS,
            &rows.players,
            are_imported,
        )
        .await?;
        merge(
            transaction,
            "skills",
            MERGE_SKILLS,
            &rows.skills,
            are_imported,
        )
        .await?;
        merge(transaction, "jobs", MERGE_JOBS, &rows.jobs, are_imported).await?;
        merge(
            transaction,
            "holdings",
            MERGE_HOLDINGS,
            &rows.holdings,
            are_imported,
        )
        .await?;
        execute(transaction, DELETE_HOLDINGS, &rows.revoked).await?;
    }
    Ok(())
}

/// Rows that are likely to be new are first tried by `COPY`, which costs half as much as an upsert.
async fn merge(
    transaction: &Transaction<'_>,
    table: &str,
    on_conflict: &str,
    rows: &[impl Row],
    are_likely_new: bool,
) -> Result<(), Error> {
    if rows.is_empty() || are_likely_new && copy_if_new(transaction, table, rows).await? {
        return Ok(());
    }
    upsert(transaction, table, on_conflict, rows).await
}

impl PlayerRows {
    fn add(&mut self, world: &Id, player: &Id, change: &PlayerChange) {
        for (currency, money) in change.money.iter() {
            self.balances.push(BalanceRow {
                world: world.clone(),
                kind: AccountKind::Player.as_str(),
                owner: Account::player(player).owner,
                currency: currency.clone(),
                balance: money.balance,
                owed: money.owed,
                debt: money.debt,
            });
        }
        // Apart from the gauges and what is revoked, a player's row changes only with an input of their own.
        if change.arrived_at.is_some()
            || change.is_granted_to
            || change.gauges != Gauges::default()
            || change.reveal_tokens != 0
        {
            self.players.push(PlayerRow {
                world: world.clone(),
                player: player.clone(),
                first_seen: change.first_seen,
                last_seen: change.last_seen,
                arrived_at: change.arrived_at,
                revoked_at: change.revoked_at,
                name: change.name.clone(),
                sim: change.sim,
                clocked_in: change.clocked_in,
                reveal_tokens: change.reveal_tokens,
                energy: change.gauges.energy,
                energy_as_of: change.energy_position,
                sleep_points: change.gauges.sleep_points.map(|points| points as i64),
                health: change.gauges.health,
                health_as_of: change.health_position,
                worship_points: change.gauges.worship_points.map(|points| points as i64),
                run_steps: change.gauges.run_steps.map(|steps| steps as i64),
                ran_at: change.ran_at,
                last_zone: change.zone.map(|zone| zone.as_str()),
                actions: change.work.actions,
                afk: change.work.afk,
                placed: change.work.placed,
                same_block: change.work.same_block,
                acted_at: change.work.last_at,
            });
        }
        for (skill, (xp, level)) in change.skills.iter() {
            self.skills.push(SkillRow {
                world: world.clone(),
                player: player.clone(),
                skill: skill.clone(),
                xp: *xp,
                level: level.map(|level| level as i32),
            });
        }
        for (profession, job) in change.jobs.iter() {
            self.jobs.push(JobRow {
                world: world.clone(),
                player: player.clone(),
                profession: profession.clone(),
                xp: job.xp,
                trait_points: job.trait_points,
                rank: job.rank.clone(),
                mastery: job.mastery.clone(),
                employer: job.employer.clone(),
                slotted_at: job.slotted_at,
            });
        }
        for (holding, terms) in change.holdings.iter() {
            let (level, until) = terms.unwrap_or_default();
            let rows = match terms {
                Some(_) => &mut self.holdings,
                None => &mut self.revoked,
            };
            rows.push(HoldingRow {
                world: world.clone(),
                player: player.clone(),
                kind: holding.kind,
                profession: holding.profession.as_deref().unwrap_or_default().into(),
                name: holding.name.clone(),
                level: level.map(|level| level as i32),
                until,
            });
        }
    }
}

use tokio_postgres::{Error, Transaction};
use tollgate_collections::VecMap;
use tollgate_events::{Id, derived::Gauges};

use super::{PlayerChange, Standings};
use crate::{
    batch::{execute_by_column, system_time},
    copy::{CopyRows, Field},
    numeric::Numeric,
};

type Player<'a> = (&'a (Id, Id), &'a PlayerChange);

/// As `execute_by_column`. Rows that are likely to be new are first tried by `COPY`, at half the cost.
macro_rules! upsert {
    ($transaction:expr, $are_new:expr, $table:literal, $sql:literal, $rows:expr, |$row:pat_param| [$($column:expr),+ $(,)?]) => {
        let mut copy = CopyRows::default();
        for $row in $rows.iter().filter(|_| $are_new) {
            let fields = copy.row(None);
            $(Field::put($column, fields);)+
        }
        if !($are_new && !$rows.is_empty() && copy.write_if_new($transaction, $table).await?) {
            execute_by_column!($transaction, $sql, $rows, |$row| [$($column),+]);
        }
    };
}

impl Standings {
    pub(in crate::batch) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        // First, since a name in this batch was looked up after the erasure, and is from a later join.
        execute_by_column!(
            transaction,
            "../sql/erase_names.sql",
            self.erased,
            |(world, player)| [world.as_str(), player.as_str()]
        );
        let mut sorted = Vec::from_iter(&self.players);
        // In the order of the tables' keys, so that each row's place in the index is near the last one's.
        sorted.sort_unstable_by_key(|&((_, player), change)| (change.is_imported, player));
        let (known, imported) =
            sorted.split_at(sorted.partition_point(|(_, change)| !change.is_imported));
        write_players(transaction, imported, true).await?;
        write_players(transaction, known, false).await?;
        execute_by_column!(
            transaction,
            "../sql/upsert_balances.sql",
            self.accounts,
            |((world, account, currency), change)| [
                world.as_str(),
                account.kind.as_str(),
                account.owner.as_str(),
                currency.as_str(),
                Numeric(*change),
            ]
        );
        Ok(())
    }
}

#[rustfmt::skip]
async fn write_players(transaction: &Transaction<'_>, players: &[Player<'_>], are_new: bool) -> Result<(), Error> {
    let wallets = each(players, |player| &player.wallet);
    upsert!(transaction, are_new, "balances", "../sql/upsert_balances.sql", wallets,
        |(world, player, currency, change)| [*world, "player", *player, currency.as_str(), Numeric(**change)]);

    // Anything else in a player's row changes only with an input of their own.
    let has_changed = |change: &PlayerChange| change.last_seen.is_some() || change.gauges != Gauges::default();
    let changed = Vec::from_iter(players.iter().filter(|(_, change)| has_changed(change)));
    upsert!(transaction, are_new, "players", "../sql/upsert_players.sql", changed, |((world, player), change)| [
        world.as_str(),
        player.as_str(),
        change.first_seen.map(system_time),
        change.last_seen.map(system_time),
        change.name.as_deref(),
        change.sim,
        change.clocked_in,
        change.reveal_tokens,
        change.gauges.energy.map(Numeric),
        change.energy_position,
        change.gauges.sleep_points.map(|points| points as i64),
        change.work.actions,
        change.work.afk,
        change.work.placed,
        change.work.same_block,
        change.work.last_at.map(system_time),
    ]);

    let skills = each(players, |player| &player.skills);
    upsert!(transaction, are_new, "skills", "../sql/upsert_skills.sql", skills,
        |(world, player, skill, (xp, level))| [
            *world, *player, skill.as_str(), Numeric(*xp), level.map(|level| level as i32),
        ]);

    let jobs = each(players, |player| &player.jobs);
    upsert!(transaction, are_new, "jobs", "../sql/upsert_jobs.sql", jobs, |(world, player, profession, change)| [
        *world,
        *player,
        profession.as_str(),
        Numeric(change.xp),
        change.trait_points,
        change.rank.as_deref(),
        change.mastery.as_deref(),
        change.employer.as_deref(),
        change.slotted_at,
    ]);

    let holdings = each(players, |player| &player.holdings);
    upsert!(transaction, are_new, "holdings", "../sql/upsert_holdings.sql", holdings,
        |(world, player, holding, (level, until))| [
            *world,
            *player,
            holding.kind,
            holding.profession.as_deref().unwrap_or_default(),
            holding.name.as_str(),
            level.map(|level| level as i32),
            until.map(system_time),
        ]);
    Ok(())
}

/// One of every player's lists, as rows that start with the world and the player.
fn each<'a, K, V>(
    players: &[Player<'a>],
    list: impl Fn(&PlayerChange) -> &VecMap<K, V>,
) -> Vec<(&'a str, &'a str, &'a K, &'a V)> {
    let rows = players.iter().flat_map(|&((world, player), change)| {
        list(change)
            .iter()
            .map(move |(key, value)| (world.as_str(), player.as_str(), key, value))
    });
    rows.collect()
}

//! The name by which Postgres knows a world's time zone.
//!
//! The world's own name may not do. Postgres may lack it, as it lacks `Asia/Calcutta` on Debian 13, or have rules for
//! it that are out of date. So its offsets are compared with the clock's, and another zone stands in where they differ.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use tollgate_clock::{find_zone, zone_names};
use tollgate_log::Partition;

use crate::{column::system_time, database::Transaction, error::Error};

const HALF_YEAR: SignedDuration = SignedDuration::from_hours(4383);
/// From 1970, before which zones that are now the same may differ, to 2050.
const HALF_YEARS: i32 = 160;
const MAX_STAND_INS: usize = 40;

/// A leading colon makes Postgres read a name as a zone's. Without it, `CET` is an abbreviation with no summer time.
const BEST: &str = "SELECT zone, until = '-infinity'
    FROM unnest($1) WITH ORDINALITY AS candidate (name, place), concat(':', name) AS zone,
         tollgate_store.wrong_until(zone, $2, $3) AS until
    WHERE until IS NOT NULL ORDER BY until, place LIMIT 1";

/// A zone's offset in seconds at some instants, the latest first.
type Samples = Vec<(Timestamp, i32)>;

pub(crate) async fn sql_zone(transaction: &Transaction<'_>, name: &str) -> Result<String, Error> {
    let samples = find_zone(name).as_ref().map(samples).unwrap_or_default();
    if let Some((own, true)) = best(transaction, vec![name.into()], &samples).await? {
        return Ok(own);
    }
    let mut candidates = stand_ins(&samples);
    candidates.insert(0, name.into());
    let best = best(transaction, candidates, &samples).await?;
    Ok(best.map_or_else(|| "UTC".into(), |(zone, _)| zone))
}

/// Chooses again for a partition's worlds, since an upgrade or a failover can change the zones that Postgres has.
pub(crate) async fn refresh(
    transaction: &Transaction<'_>,
    partition: Partition,
) -> Result<(), Error> {
    let partition = i32::from(partition);
    let zones = "SELECT DISTINCT zone FROM worlds WHERE partition = $1 ORDER BY 1";
    for row in transaction.query(zones, &[&partition]).await? {
        let zone: &str = row.try_get(0)?;
        let chosen = sql_zone(transaction, zone).await?;
        let update =
            "UPDATE worlds SET sql_zone = $3 WHERE (partition, zone) = ($1, $2) AND sql_zone <> $3";
        transaction
            .execute(update, &[&partition, &zone, &chosen])
            .await?;
    }
    Ok(())
}

/// The one that Postgres has right from furthest back, and whether that is all the way.
async fn best(
    transaction: &Transaction<'_>,
    candidates: Vec<String>,
    samples: &Samples,
) -> Result<Option<(String, bool)>, Error> {
    let (instants, offsets): (Vec<_>, Vec<_>) = samples
        .iter()
        .map(|(at, offset)| {
            (
                system_time(tollgate_events::Timestamp::from_micros(at.as_microsecond())),
                *offset,
            )
        })
        .unzip();
    let found = transaction
        .query(BEST, &[&candidates, &instants, &offsets])
        .await?;
    found
        .first()
        .map(|row| Ok((row.try_get(0)?, row.try_get(1)?)))
        .transpose()
}

/// Twice a year, and on each side of each change.
fn samples(zone: &TimeZone) -> Samples {
    let after = |half_years: i32| Timestamp::UNIX_EPOCH + HALF_YEAR * half_years;
    let changes = zone.following(after(0)).map(|change| change.timestamp());
    let changes = changes.take_while(|at| *at < after(HALF_YEARS));
    let sides = changes.flat_map(|at| [at - SignedDuration::from_secs(1), at]);
    let instants = sides.chain((0..=HALF_YEARS).map(after));
    let mut samples = Vec::from_iter(instants.map(|at| (at, zone.to_offset(at).seconds())));
    samples.sort_unstable_by_key(|sample| Reverse(*sample));
    samples
}

/// The zones that have had the same offsets for longest.
fn stand_ins(samples: &Samples) -> Vec<String> {
    let mut ranked = Vec::from_iter(zone_names().iter().filter_map(|name| {
        let zone = find_zone(name)?;
        let agreed = samples
            .iter()
            .take_while(|(at, offset)| zone.to_offset(*at).seconds() == *offset)
            .count();
        (agreed > 0).then_some((Reverse(agreed), name))
    }));
    ranked.sort_unstable();
    ranked
        .into_iter()
        .take(MAX_STAND_INS)
        .map(|(_, name)| name.clone())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_name_has_its_present_one_among_the_stand_ins() {
        for (old, present) in [
            ("Asia/Calcutta", "Asia/Kolkata"),
            ("US/Eastern", "America/New_York"),
            ("Europe/Kiev", "Europe/Kyiv"),
        ] {
            let found = stand_ins(&samples(&find_zone(old).unwrap()));
            assert!(
                found.iter().take(5).any(|zone| zone == present),
                "{old}: {found:?}"
            );
        }
    }
}

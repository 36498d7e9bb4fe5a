//! Reads the days that a batch touches, adds its notes to them, and writes them back.

use jiff::tz::TimeZone;
use tollgate_clock::find_zone;
use tollgate_events::{Id, Map, Set, Timestamp};

use super::{Notes, day::Day};
use crate::{database::Transaction, error::Error, rows::execute};

/// Their rows take several times the memory of their notes.
const PLAYERS_AT_ONCE: usize = 5_000;
const DAY_MINUTES: i64 = 24 * 60;

/// By world, player and day, which is counted from 1970.
type Touched<'a> = Map<(&'a Id, &'a Id, i32), Day>;

pub(super) async fn days(
    transaction: &Transaction<'_>,
    players: &Map<(Id, Id), Notes>,
) -> Result<(), Error> {
    if players.is_empty() {
        return Ok(());
    }
    let worlds = Set::from_iter(players.keys().map(|(world, _)| world.as_str()));
    let zones = zones(transaction, Vec::from_iter(worlds)).await?;
    let mut sorted = Vec::from_iter(players);
    // In the order of the table's key, so that each row's place in the index is near the last one's.
    sorted.sort_unstable_by_key(|((_, player), _)| player);
    let utc = TimeZone::UTC;
    let zone_of = |world: &Id| zones.get(world.as_str()).unwrap_or(&utc);
    for players in sorted.chunks(PLAYERS_AT_ONCE) {
        let mut touched = Touched::default();
        for ((world, player), notes) in players {
            let zone = zone_of(world);
            let deeds = notes.deeds.iter().map(|deed| deed.at);
            let times = deeds.chain(notes.gains.iter().map(|gain| gain.quarter));
            let mut days = Vec::from_iter(times.map(|at| local(zone, at).0));
            days.dedup();
            for day in days {
                touched.entry((world, player, day)).or_default();
            }
        }
        read(transaction, &mut touched).await?;
        for ((world, player), notes) in players {
            let zone = zone_of(world);
            for deed in &notes.deeds {
                let (day, minute) = local(zone, deed.at);
                touched[&(world, player, day)].add_deed(deed, minute);
            }
            for gain in &notes.gains {
                touched[&(world, player, local(zone, gain.quarter).0)].add_gain(gain);
            }
        }
        let rows = touched.into_iter();
        let rows = rows.map(|((world, player, day), state)| state.row(world, player, day));
        let upsert = include_str!("../sql/upsert_days.sql");
        execute(transaction, upsert, &Vec::from_iter(rows)).await?;
    }
    Ok(())
}

async fn zones(
    transaction: &Transaction<'_>,
    worlds: Vec<&str>,
) -> Result<Map<String, TimeZone>, Error> {
    let query = "SELECT world, zone FROM worlds WHERE world = ANY ($1)";
    let mut zones = Map::default();
    for row in transaction.query(query, &[&worlds]).await? {
        if let Some(zone) = find_zone(row.try_get(1)?) {
            zones.insert(row.try_get(0)?, zone);
        }
    }
    Ok(zones)
}

async fn read(transaction: &Transaction<'_>, touched: &mut Touched<'_>) -> Result<(), Error> {
    let worlds = Vec::from_iter(touched.keys().map(|(world, ..)| world.as_str()));
    let players = Vec::from_iter(touched.keys().map(|(_, player, _)| player.as_str()));
    let days = Vec::from_iter(touched.keys().map(|(.., day)| *day));
    let query = include_str!("../sql/read_days.sql");
    for row in transaction
        .query(query, &[&worlds, &players, &days])
        .await?
    {
        touched[row.try_get::<_, i64>(0)? as usize] = Day::read(row.try_get(1)?);
    }
    Ok(())
}

/// The day in a zone, counted from 1970, and the minute of that day.
fn local(zone: &TimeZone, at: Timestamp) -> (i32, u16) {
    let instant = jiff::Timestamp::from_microsecond(at.micros());
    let offset_s = instant.map_or(0, |instant| zone.to_offset(instant).seconds());
    let minute = (at.micros().div_euclid(1_000_000) + i64::from(offset_s)).div_euclid(60);
    let day = minute.div_euclid(DAY_MINUTES);
    (day as i32, minute.rem_euclid(DAY_MINUTES) as u16)
}

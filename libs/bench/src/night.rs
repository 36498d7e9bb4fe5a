//! One night for a whole population: half sleep, half pass out and are fined, and a quarter gain a
//! level.

use std::{
    fs::File,
    io::{BufWriter, Write},
    time::Instant,
};

use anyhow::{Result, ensure};

use crate::{harness::Harness, rng::Rng, workload::START};

/// The seconds from sending `clock.advanced` until every outcome, level and fine shows in SQL.
pub(crate) async fn measure(harness: &Harness<'_>, players: u32) -> Result<f64> {
    let Harness {
        gateway, database, ..
    } = harness;
    let evening = harness.file("evening");
    write_evening(File::create(&evening)?, players)?;
    harness.publish(&evening).await?;

    let morning = START.plus_s(14 * 3600);
    let advance =
        format!(r#"{{"id":"morning","world":"night","type":"clock.advanced","at":"{morning}"}}"#);
    let started = Instant::now();
    gateway
        .wait_for_sql(&gateway.send(advance.into()).await?.positions)
        .await?;
    let seconds = started.elapsed().as_secs_f64();

    let totals =
        "SELECT count(*), count(*) FILTER (WHERE fine = 10), count(*) FILTER (WHERE levels = 1)
                  FROM tollgate.player_nights WHERE world = 'night'";
    let row = database.client.query_one(totals, &[]).await?;
    let found: [i64; 3] = [row.try_get(0)?, row.try_get(1)?, row.try_get(2)?];
    let expected = [players, players / 2, players.div_ceil(4)].map(i64::from);
    ensure!(
        found == expected,
        "SQL has {found:?} nights, fines and levels, not {expected:?}"
    );
    Ok(seconds)
}

fn write_evening(file: File, players: u32) -> Result<()> {
    let mut file = BufWriter::new(file);
    let mut rng = Rng::new(1);
    writeln!(
        file,
        r#"{{"id":"create","world":"night","type":"world.created","at":"{START}"}}"#
    )?;
    for number in 0..players {
        let player = rng.uuid();
        let bedtime = if number % 2 == 0 {
            ("bed.entered", "{}")
        } else {
            ("coins.granted", r#"{"amount":100,"reason":"gift"}"#)
        };
        let lesson =
            (number % 4 == 0).then_some(("xp.granted", r#"{"skill":"mining","amount":100}"#));
        for (type_name, data) in [("player.joined", "{}"), bedtime].into_iter().chain(lesson) {
            let id = rng.uuid();
            writeln!(
                file,
                r#"{{"id":"{id}","world":"night","type":"{type_name}","at":"{START}","player":"{player}","data":{data}}}"#
            )?;
        }
    }
    Ok(file.flush()?)
}

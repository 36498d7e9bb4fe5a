//! What a full world of live sims costs: the sims service runs in this process, in real time,
//! against the stack.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::sleep;
use tollgate_client::Gateway;
use tollgate_host::real_time;
use tollgate_log::Broker;
use tollgate_projections::Database;
use tollgate_protocol::answer::Status;
use tollgate_sims::serve::serve;
use tollgate_stack::Settings;

const WORLD: &str = "crowd";
/// Long enough for the sims to walk in and begin to fight.
const WARM_UP: Duration = Duration::from_secs(20);
const START_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Serialize)]
pub(crate) struct SimsLoad {
    pub hunters: u32,
    pub shops: u32,
    pub regions: u32,
    pub seconds: f64,
    /// The sims' actions from those seconds that SQL shows as paid.
    pub paid_actions: u64,
    /// The sims service's CPU time over those seconds. 1 is a whole core.
    pub core_share: f64,
}

#[derive(Deserialize)]
struct Region {
    hunters: u32,
    shops: u32,
}

/// Runs at least `sims` hunters and as many shops for `time`. Nothing else in this process may be
/// busy meanwhile.
pub(crate) async fn measure(settings: &Settings, sims: u32, time: Duration) -> Result<SimsLoad> {
    let gateway = Gateway::new(&settings.url, &settings.token)?;
    let broker = Broker::connect(&settings.nats_url).await?;
    tokio::select! {
        ended = serve(&broker, &gateway, &[]) => bail!("the sims service ended: {:?}", ended.err()),
        load = watch(&gateway, settings, sims, time) => load,
    }
}

async fn watch(
    gateway: &Gateway,
    settings: &Settings,
    sims: u32,
    time: Duration,
) -> Result<SimsLoad> {
    send(gateway, "world.created", None, json!({ "clock": "wall" })).await?;
    let mut hunters = 0;
    let mut shops = 0;
    let mut regions = 0;
    while hunters < sims || shops < sims {
        regions += 1;
        let region = format!("region-{regions}");
        send(
            gateway,
            "region.entered",
            Some(&region),
            json!({ "region": region, "place": "ruins" }),
        )
        .await?;
        let filled = read(gateway, &region).await?;
        hunters += filled.hunters;
        shops += filled.shops;
    }
    sleep(WARM_UP).await;

    let began = Instant::now();
    let from = real_time();
    let cpu_before = cpu_seconds()?;
    sleep(time).await;
    let cpu = cpu_seconds()? - cpu_before;
    let seconds = began.elapsed().as_secs_f64();
    let until = real_time();

    // A service that had fallen behind would look cheap, so it must have kept up.
    for player in (1..=regions).map(|number| format!("region-{number}")) {
        send(gateway, "region.left", Some(&player), json!({})).await?;
    }
    let paid = "SELECT count(*), coalesce(max(at) > $3::text::timestamptz - interval '6 s', false)
        FROM tollgate.payouts WHERE world = $1 AND at >= $2::text::timestamptz
        AND at < $3::text::timestamptz
        AND received_at < at + interval '6 s'";
    let database = Database::connect(&settings.database_url).await?;
    let row = database
        .client
        .query_one(paid, &[&WORLD, &from.to_string(), &until.to_string()])
        .await?;
    ensure!(
        row.try_get::<_, bool>(1)?,
        "the sims did not keep up with real time"
    );
    Ok(SimsLoad {
        hunters,
        shops,
        regions,
        seconds,
        paid_actions: row.try_get::<_, i64>(0)? as u64,
        core_share: cpu / seconds,
    })
}

/// Sends one event, and returns once it shows in SQL. Each player is named after their region.
async fn send(
    gateway: &Gateway,
    type_name: &str,
    player: Option<&str>,
    data: serde_json::Value,
) -> Result<()> {
    let id = format!("{type_name}-{}", player.unwrap_or_default());
    let event = json!({
        "id": id,
        "world": WORLD,
        "type": type_name,
        "at": real_time(),
        "player": player,
        "data": data,
    });
    let answers = gateway.send(event.to_string().into()).await?;
    ensure!(
        answers
            .results
            .iter()
            .all(|answer| answer.status == Status::Accepted),
        "{type_name} was not accepted"
    );
    Ok(gateway.wait_for_sql(&answers.positions).await?)
}

/// The service answers only once it has read the log so far.
async fn read(gateway: &Gateway, region: &str) -> Result<Region> {
    let began = Instant::now();
    loop {
        match gateway
            .get(&["v1", "worlds", WORLD, "regions", region, "sims"])
            .await
        {
            Err(tollgate_client::Error::Unavailable(_)) if began.elapsed() < START_TIMEOUT => {
                sleep(Duration::from_millis(100)).await
            }
            answered => return Ok(answered?),
        }
    }
}

fn cpu_seconds() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

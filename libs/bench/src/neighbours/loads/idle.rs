//! More idle connections than a gateway may have files open.

use std::{
    fs::{self, File},
    net::SocketAddr,
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::json;
use tokio::{
    net::TcpStream,
    process::{Child, Command},
    time::{Instant, sleep, timeout},
};
use tollgate_client::Gateway;
use tollgate_protocol::answer::Status;

use crate::{
    harness::Harness,
    neighbours::{
        report::{PAYOUT_AIM_MS, millis},
        scene::{NOISY, Scene},
    },
};

const CONNECTIONS: usize = 1100;
const GATEWAY_FILES: u32 = 1024;
/// This process holds the other end of each connection, beside its usual files.
const OWN_FILES: u64 = 2048;
const IDLE_S: u64 = 5;
const TIMEOUT: Duration = Duration::from_secs(15);
const POLL_INTERVAL: Duration = Duration::from_millis(25);
const NAME: &str = "limited_gateway";

pub(super) async fn hold_connections(scene: &mut Scene<'_>) -> Result<()> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, soft.max(OWN_FILES), hard)
        .with_context(|| format!("the benchmark needs {OWN_FILES} open files; see `ulimit -Hn`"))?;
    let harness = scene.harness;
    let time = scene.size.seconds(IDLE_S);
    let mut world = scene.world(NOISY, json!({})).await?;
    let address = tollgate_stack::free_port()?.local_addr()?;
    let url = format!("http://{address}");
    let mut process = start_limited_gateway(harness, address).await?;
    scene.quiet.use_gateway(&url)?;
    let newcomer = Gateway::new(&url, &scene.noisy_token)?.with_patience(Duration::ZERO);
    let warnings_before = warnings(harness)?;

    let holding = async {
        let mut idle = Vec::new();
        for opened in 0..CONNECTIONS {
            let connected = timeout(TIMEOUT, TcpStream::connect(address)).await;
            idle.push(connected.with_context(|| format!("no connection after {opened}"))??);
        }
        world.add_for(0, "player.joined", json!({}));
        let started = Instant::now();
        let answered = timeout(TIMEOUT, newcomer.send(world.take_body().into())).await;
        let took = started.elapsed();
        let answers = answered.context("a new connection was not served")??;
        let mut results = answers.results.iter();
        ensure!(
            results.any(|answer| answer.status == Status::Accepted),
            "the new connection's event was not accepted: {answers:?}"
        );
        sleep(time).await;
        Ok(took)
    };
    let took = scene.beside(holding).await?;

    ensure!(process.try_wait()?.is_none(), "the gateway ended");
    scene.figure("idle_connections", CONNECTIONS);
    scene.figure_with_aim("ms_to_serve_a_new_one", millis(took), PAYOUT_AIM_MS);
    scene.figure("warnings_logged", warnings(harness)? - warnings_before);
    Ok(process.kill().await?)
}

/// A second gateway, since a process must have its limit from its start. `ulimit` sets both the soft
/// and the hard one, so it cannot raise its own.
async fn start_limited_gateway(harness: &Harness<'_>, address: SocketAddr) -> Result<Child> {
    let mut process = Command::new("sh")
        .arg("-c")
        .arg(format!(r#"ulimit -n {GATEWAY_FILES} && exec "$0" "$@""#))
        .arg(std::env::current_exe()?)
        .args(["serve", "gateway", "--listen", &address.to_string()])
        .envs(harness.settings.pairs())
        .stdout(Stdio::null())
        .stderr(File::create(harness.file(NAME))?)
        .kill_on_drop(true)
        .spawn()?;
    // Its memory is then measured with that of the stack's own processes.
    let pid = process.id().context("the gateway has no process id")?;
    fs::write(harness.file("pids").join(NAME), pid.to_string())?;

    let gateway = Gateway::new(&format!("http://{address}"), &harness.settings.token)?;
    while gateway.status().await.is_err() {
        ensure!(
            process.try_wait()?.is_none(),
            "a gateway with {GATEWAY_FILES} files did not start: {}",
            fs::read_to_string(harness.file(NAME))?
        );
        sleep(POLL_INTERVAL).await;
    }
    Ok(process)
}

fn warnings(harness: &Harness) -> Result<usize> {
    let log = fs::read_to_string(harness.file(NAME))?;
    Ok(log.lines().filter(|line| line.contains("WARN")).count())
}

use std::{
    fs, io,
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use clap::{Args, FromArgMatches};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tollgate_client::Gateway;
use tollgate_engine::book::Overlay;
use tollgate_events::{Id, Timestamp, diagnose::printable, input::RulesPublished, to_json};
use tollgate_log::Broker;
use tollgate_projections::Database;
use tollgate_sims::{DAY_S, Plan, play::Playthrough};
use tollgate_stack::{Options, Stack};

use super::{explain::Explain, sims};
use crate::{
    arguments::{self, DEFAULT_LISTEN},
    output, signals,
};

const WORLD: Id = Id::literal("showcase");
/// The stack restarts a service that dies, and the sims wait this long for it.
const RETRY_TIMEOUT: Duration = Duration::from_secs(3600);

/// Run the stack with a world to look at: sims play a week of the `complete` game in
/// fast-forward, and then go on in real time
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate demo --data ./economy --players 60 --days 2")]
pub(crate) struct Demo {
    /// Where the logs and the database are kept [default: ~/.local/share/tollgate]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The gateway's address; port 0 takes a free one
    #[arg(
        long,
        value_name = "ADDR",
        default_value = DEFAULT_LISTEN,
        value_parser = arguments::address,
    )]
    listen: SocketAddr,
    /// How many sims there are
    #[arg(
        long,
        value_name = "N",
        default_value_t = 150,
        value_parser = clap::value_parser!(u32).range(10..=sims::MAX_PLAYERS),
    )]
    players: u32,
    /// How many days to fast-forward
    #[arg(
        long,
        value_name = "D",
        default_value_t = 7,
        value_parser = clap::value_parser!(u32).range(1..=sims::MAX_DAYS),
    )]
    days: u32,
    /// Any text or number
    #[arg(
        long,
        value_name = "S",
        default_value = "1",
        allow_negative_numbers = true
    )]
    seed: Id,
    /// Stop after the summary. The world stays in the data folder
    #[arg(long)]
    exit: bool,
}

/// Kept in the data folder, so that the next demo there goes on with the same world.
#[derive(Serialize, Deserialize)]
struct DemoWorld {
    players: u32,
    seed: Id,
    start: Timestamp,
    until: Timestamp,
    /// The template as it was then, since a later release may change it. A demo from before the
    /// `complete` game has none, and plays the default book.
    rules: Option<Overlay>,
}

impl Demo {
    pub(crate) async fn run(self) -> Result<()> {
        let stop_requested = signals::stop_requested()?;
        let data = self.data.clone().or_else(tollgate_stack::default_folder);
        let data = data.context("there is no home folder; give --data")?;
        let mut stack = Stack::prepare(Options {
            data,
            listen: self.listen,
            partitions: 1,
        })?;
        let ended = tokio::select! {
            ended = self.show(&mut stack) => ended,
            () = stop_requested => Ok(()),
        };
        stack.stop().await;
        ended
    }

    async fn show(&self, stack: &mut Stack) -> Result<()> {
        let settings = stack.start().await?;
        let gateway = Gateway::new(&settings.url, &settings.token)?;
        let world = self.load_or_plan_world(stack.folder())?;
        let mut playthrough =
            Playthrough::open(gateway.clone().with_patience(RETRY_TIMEOUT), &world.plan()?)
                .await
                .map_err(|error| sims::with_advice(error, "--data"))?;
        output::note(format_args!(
            "{} sims are playing in the world `{WORLD}`, from {}.",
            world.players, world.start
        ));
        sims::fast_forward(&mut playthrough, world.start, world.until).await?;

        let database = Database::connect(&settings.database_url).await?;
        print_receipt(&database, stack.folder()).await?;
        print_night(&database).await?;
        self.print_what_to_try(stack.folder())?;
        if self.exit {
            return Ok(());
        }
        let broker = Broker::connect(&settings.nats_url).await?;
        let url = &settings.url;
        super::console::announce(&settings, Some(&WORLD));
        output::note(format_args!(
            "Tollgate is ready at {url}, and the sims play on. Ctrl-C stops it."
        ));
        // Whatever a visitor does to the sims, the stack stays up.
        let report = |ended: Result<()>| {
            ended.unwrap_or_else(|error| tracing::error!("sims have stopped: {error:#}"))
        };
        let playing = async { report(playthrough.real_time(None).await.map_err(Into::into)) };
        tokio::join!(playing, async {
            report(sims::serve(gateway, &broker, &[]).await)
        });
        std::future::pending().await
    }

    fn load_or_plan_world(&self, folder: &Path) -> Result<DemoWorld> {
        let file = folder.join("demo.json");
        match fs::read(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            kept => {
                output::note(
                    "This folder has a demo world already. It goes on with the sims that it has.",
                );
                return serde_json::from_slice(&kept?)
                    .with_context(|| format!("cannot read {}", file.display()));
            }
        }
        // The world starts in a morning, so that each of its days has a whole night, whatever the
        // hour is now.
        let played_s = tollgate_host::real_time()
            .seconds_since(Plan::DEFAULT_START)
            .floor();
        let start =
            Plan::DEFAULT_START.plus_s((played_s.div_euclid(DAY_S) - i64::from(self.days)) * DAY_S);
        let until = Plan::DEFAULT_START.plus_s(played_s);
        let world = DemoWorld {
            players: self.players,
            seed: self.seed.clone(),
            start,
            until,
            rules: Some(sims::template("complete")?.overlay().clone()),
        };
        fs::write(&file, to_json(&world))
            .with_context(|| format!("cannot write {}", file.display()))?;
        Ok(world)
    }

    fn print_what_to_try(&self, folder: &Path) -> Result<()> {
        let binary = std::env::args()
            .next()
            .filter(|path| !path.contains('/'))
            .map(PathBuf::from);
        let tollgate = shell_word(&binary.map_or_else(std::env::current_exe, Ok)?);
        let env = shell_word(&folder.join("env"));
        let data = shell_word(folder);
        let place = if self.exit {
            format!("after `{tollgate} demo --data {data}`")
        } else {
            "in another terminal".into()
        };
        let entry = r#"{"id":"hello-'$(date +%s)'","world":"main","type":"region.entered","at":'$(date +%s)',"player":"you","data":{"region":"vale"}}"#;
        Ok(output::line(format_args!(
            r#"
== What to try next, {place}

  set -a; . {env}; set +a
  # The richest sims, and a proof of every payout
  psql "$TOLLGATE_DATABASE_URL" -c "SELECT owner, balance FROM tollgate.balances WHERE world = '{WORLD}' AND kind = 'player' ORDER BY 2 DESC LIMIT 5"
  {tollgate} audit --world {WORLD}
  # The same history under another tax
  printf '[payout.tax]\nrate = 0.1\n' | {tollgate} whatif --world {WORLD} --rules -
  # Walk into a region of the world `main`, and see who is there
  echo '{entry}' | {tollgate} publish -
  curl -H "Authorization: Bearer $TOLLGATE_TOKEN" "$TOLLGATE_URL/v1/worlds/main/regions/vale/sims?player=you""#
        ))?)
    }
}

impl DemoWorld {
    /// Halfway through, the world gets a tax, so that it has two rule books to compare.
    fn plan(&self) -> Result<Plan> {
        let halfway = self
            .start
            .plus_s(self.until.seconds_since(self.start).floor() / 2);
        let tax = json!({
            "rules": { "payout": { "tax": { "rate": "0.02" } } },
            "note": "A 2% tax on labour",
        });
        let rule_change = Some((
            halfway,
            serde_json::from_str::<RulesPublished>(&tax.to_string())?,
        ));
        Ok(Plan {
            world: WORLD,
            seed: self.seed.clone(),
            players: self.players,
            lineups: 0,
            start: self.start,
            rules: self.rules.clone(),
            rule_change,
        })
    }
}

async fn print_receipt(database: &Database, folder: &Path) -> Result<()> {
    let luckiest = "SELECT action_id FROM tollgate.payouts WHERE world = $1
        ORDER BY multiplier DESC, gross DESC LIMIT 1";
    let action: String = database
        .client
        .query_one(luckiest, &[&WORLD.as_str()])
        .await?
        .try_get(0)?;
    output::line(format_args!(
        "== The luckiest receipt: tollgate explain --world {WORLD} {action}\n"
    ))?;
    let words = ["explain", "--world", &WORLD, &action, "--data"]
        .map(PathBuf::from)
        .into_iter()
        .chain([folder.into()]);
    let arguments =
        Explain::augment_args(clap::Command::new("explain")).try_get_matches_from(words)?;
    Explain::from_arg_matches(&arguments)?.run().await
}

async fn print_night(database: &Database) -> Result<()> {
    let players = "SELECT day::text, count(*) FILTER (WHERE outcome = 'slept'),
        count(*) FILTER (WHERE outcome = 'passed_out'),
        round(sum(fine))::text, sum(levels)::bigint
        FROM tollgate.player_nights WHERE world = $1 GROUP BY day ORDER BY day DESC LIMIT 1";
    let night = database
        .client
        .query_one(players, &[&WORLD.as_str()])
        .await?;
    let day: &str = night.try_get(0)?;
    let fines: &str = night.try_get(3)?;
    let slept: i64 = night.try_get(1)?;
    let passed_out: i64 = night.try_get(2)?;
    let levels: i64 = night.try_get(4)?;
    output::line(format_args!(
        "\n== The night that began {day}\n\n{slept} slept and {passed_out} passed out, \
         for {fines} coins in fines. They gained {levels} levels.\n"
    ))?;
    let towns = "SELECT ARRAY[town, night::text, attack::text, defence::text, breached::text,
        power::text, residents::text]
        FROM tollgate.town_nights WHERE world = $1 AND day::text = $2
        ORDER BY length(town), town LIMIT 10";
    let rows = database
        .client
        .query(towns, &[&WORLD.as_str(), &day])
        .await?;
    let rows = rows
        .iter()
        .map(|row| row.try_get::<_, Vec<String>>(0))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(output::table(
        [
            "town",
            "night",
            "attack",
            "defence",
            "breached",
            "power",
            "residents",
        ],
        rows,
    )?)
}

fn shell_word(path: &Path) -> String {
    let text = printable(&path.display().to_string());
    let is_plain = text
        .chars()
        .all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

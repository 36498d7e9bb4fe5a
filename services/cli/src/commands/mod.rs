mod alerts;
mod archive;
mod audit;
mod backup;
mod bench;
mod calc;
mod close;
mod console;
mod demo;
mod desk;
mod erase;
mod eval;
mod explain;
mod export;
mod fork;
mod import;
mod keys;
mod publish;
mod rebuild;
mod restore;
mod reverse;
mod rules;
mod serve;
mod sims;
mod status;
mod story;
mod suspects;
mod tail;
mod trace;
mod up;
mod whatif;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Up(up::Up),
    Demo(demo::Demo),
    Serve(serve::Serve),
    Console(console::Console),
    Publish(publish::Publish),
    Eval(eval::Eval),
    Explain(explain::Explain),
    Audit(audit::Audit),
    Whatif(whatif::Whatif),
    Rebuild(rebuild::Rebuild),
    Reverse(reverse::Reverse),
    #[command(flatten)]
    Desk(desk::Command),
    #[command(flatten)]
    Story(story::Command),
    #[command(flatten)]
    Trace(trace::Command),
    #[command(flatten)]
    Suspects(suspects::Command),
    #[command(flatten)]
    Alerts(alerts::Command),
    Import(import::Import),
    Erase(erase::Erase),
    Close(close::Close),
    Fork(fork::Fork),
    Export(export::Export),
    Backup(backup::Backup),
    Restore(restore::Restore),
    Archive(archive::Archive),
    Status(status::Status),
    Tail(tail::Tail),
    #[command(subcommand)]
    Keys(keys::Keys),
    #[command(subcommand)]
    Rules(rules::Rules),
    Calc(calc::Calc),
    Sims(sims::Sims),
    Bench(bench::Bench),
}

impl Command {
    pub(crate) async fn run(self) -> Result<()> {
        match self {
            Self::Up(up) => up.run().await,
            Self::Demo(demo) => demo.run().await,
            Self::Serve(serve) => serve.run().await,
            Self::Console(console) => console.run(),
            Self::Publish(publish) => publish.run().await,
            Self::Eval(eval) => eval.run(),
            Self::Explain(explain) => explain.run().await,
            Self::Audit(audit) => audit.run().await,
            Self::Whatif(whatif) => whatif.run().await,
            Self::Rebuild(rebuild) => rebuild.run().await,
            Self::Reverse(reverse) => reverse.run().await,
            Self::Desk(desk) => desk.run().await,
            Self::Story(story) => story.run().await,
            Self::Trace(trace) => trace.run().await,
            Self::Suspects(suspects) => suspects.run().await,
            Self::Alerts(alerts) => alerts.run().await,
            Self::Import(import) => import.run().await,
            Self::Erase(erase) => erase.run().await,
            Self::Close(close) => close.run().await,
            Self::Fork(fork) => fork.run().await,
            Self::Export(export) => export.run().await,
            Self::Backup(backup) => backup.run().await,
            Self::Restore(restore) => restore.run().await,
            Self::Archive(archive) => archive.run().await,
            Self::Status(status) => status.run().await,
            Self::Tail(tail) => tail.run().await,
            Self::Keys(keys) => keys.run().await,
            Self::Rules(rules) => rules.run().await,
            Self::Calc(calc) => calc.run().await,
            Self::Sims(sims) => sims.run().await,
            Self::Bench(bench) => bench.run().await,
        }
    }
}

//! The `tollgate` binary: a file for each command, and nothing but wiring in any of them.

mod arguments;
mod atomic_file;
mod commands;
mod connection;
mod exit;
mod health;
mod input_file;
mod logging;
mod output;
mod progress;
mod servers;
mod signals;
mod tls;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;

/// The system's allocator gives each large batch back to the kernel, and pays to fault it in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An event-sourced economy and progression backend for games.
///
/// Exit codes: 0 done; 1 the data says no; 2 wrong usage, or a server cannot be reached.
#[derive(Parser)]
#[command(name = "tollgate", version, after_help = "Example:\n  tollgate up")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[tokio::main]
async fn main() -> ExitCode {
    tollgate_host::snapshot::set_build(env!("TOLLGATE_BUILD"));
    let cli = Cli::parse();
    logging::start();
    tls::install_provider();
    exit::exit_code(cli.command.run().await)
}

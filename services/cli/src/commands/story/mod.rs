//! The commands that look into one player or one event.

mod event;
mod player;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    #[command(subcommand)]
    Player(player::Player),
    Event(event::Event),
}

impl Command {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Player(player) => player.run().await,
            Self::Event(event) => event.run().await,
        }
    }
}

/// An id's segment of a path, and the parameter that goes with it. A URL cannot hold `.` or `..` as a segment.
fn segment(id: &str) -> (&str, Option<(&str, &str)>) {
    match id {
        "." | ".." => ("-", Some(("id", id))),
        _ => (id, None),
    }
}

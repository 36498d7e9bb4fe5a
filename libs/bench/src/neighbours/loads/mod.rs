//! The loads. Each prepares its world, runs beside the quiet one, and then checks that it took place.

mod books;
mod clocks;
mod companies;
mod damage;
mod feeds;
mod idle;
mod leaderboards;
mod leftovers;
mod unknown_names;
mod uploads;

use anyhow::Result;
use tollgate_events::codes;
use tollgate_log::Partition;

use super::scene::Scene;

codes! {
    /// What a world can do that might hurt another.
    pub enum Load {
        ClockJump = "clock-jump",
        StalledUploads = "stalled-uploads",
        Feeds = "feeds",
        UnknownZones = "unknown-zones",
        UnknownItems = "unknown-items",
        Leaderboards = "leaderboards",
        PayrollMeta = "payroll-meta",
        ManyWorlds = "many-worlds",
        Leaving = "leaving",
        SharedWallet = "shared-wallet",
        DepartedPlayers = "departed-players",
        ServerNames = "server-names",
        MapNames = "map-names",
        FallenTowns = "fallen-towns",
        RateLimit = "rate-limit",
        IdleConnections = "idle-connections",
        DamagedPartition = "damaged-partition",
        LargeBodies = "large-bodies",
        BookPatches = "book-patches",
        CostlyActions = "costly-actions",
        LargeTown = "large-town",
    }
}

impl Load {
    /// How many its stack needs. With one, the load shares the quiet world's.
    pub fn partitions(self) -> Partition {
        if self == Self::DamagedPartition { 2 } else { 1 }
    }

    pub(super) async fn run(self, scene: &mut Scene<'_>) -> Result<()> {
        match self {
            Self::ClockJump => clocks::jump(scene).await,
            Self::StalledUploads => uploads::stall(scene).await,
            Self::Feeds => feeds::resume(scene).await,
            Self::UnknownZones => unknown_names::zones(scene).await,
            Self::UnknownItems => unknown_names::items(scene).await,
            Self::Leaderboards => leaderboards::read(scene).await,
            Self::PayrollMeta => companies::payroll_with_meta(scene).await,
            Self::ManyWorlds => leftovers::worlds(scene).await,
            Self::Leaving => companies::leave(scene).await,
            Self::SharedWallet => companies::pay_into_shared_wallet(scene).await,
            Self::DepartedPlayers => leftovers::departed_players(scene).await,
            Self::ServerNames => leftovers::server_names(scene).await,
            Self::MapNames => leftovers::map_names(scene).await,
            Self::FallenTowns => leftovers::fallen_towns(scene).await,
            Self::RateLimit => clocks::advance_past_a_rate(scene).await,
            Self::IdleConnections => idle::hold_connections(scene).await,
            Self::DamagedPartition => damage::damage_a_partition(scene).await,
            Self::LargeBodies => uploads::send_many_values(scene).await,
            Self::BookPatches => books::patch(scene).await,
            Self::CostlyActions => books::match_patterns(scene).await,
            Self::LargeTown => clocks::days_in_a_large_town(scene).await,
        }
    }
}

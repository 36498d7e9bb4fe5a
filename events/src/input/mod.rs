//! What happens in a world: the events that games and admins send, and the clock's strikes.

mod action;
mod life;
mod meta;
mod progression;
mod record;
mod requests;
mod reversal;
mod sims;
mod town;

mod world;

pub use action::{Action, ChunkAt, ChunksRevealed, Position};
pub use life::{Erasure, Import, RulesScheduled};
pub use meta::Meta;
pub use progression::*;
pub use record::Record;
pub use requests::*;
pub use reversal::{Reversal, Reversed};
pub use sims::*;
pub use town::*;

pub use world::{ClockKind, Overlay, RulesPublished, Strike, WorldCreated};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};

use crate::{Id, Text, Timestamp, limits};

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub id: Id,
    pub world: Id,
    pub at: Timestamp,
    pub player: Option<Id>,
    pub server: Option<Id>,
    pub meta: Option<Meta>,
    /// Only where the clock wrote it: the event that moved the clock, or that scheduled this book.
    pub cause: Option<Id>,
    pub body: Input,
}

event_bodies! {
    pub enum Input {
        WorldCreated(WorldCreated) = "world.created",
        RulesPublished(RulesPublished) = "rules.published",
        RulesScheduled(RulesScheduled) = "rules.scheduled",
        RulesUnscheduled(Empty) = "rules.unscheduled",
        WorldClosed(Empty) = "world.closed",
        PlayerImported(Box<Import>) = "player.imported",
        PlayerErased(Erasure) = "player.erased",
        ClockAdvanced(Empty) = "clock.advanced",
        HourStruck(Empty) = "hour.struck",
        DayBegan(Strike) = "day.began",
        NightEnded(Strike) = "night.ended",
        ActionPerformed(Box<Action>) = "action.performed",
        PlayerJoined(PlayerJoined) = "player.joined",
        PlayerLeft(Empty) = "player.left",
        PlayerActive(Empty) = "player.active",
        ProfessionSelected(ProfessionChoice) = "profession.selected",
        ProfessionDropped(ProfessionChoice) = "profession.dropped",
        MasterySelected(MasteryChoice) = "mastery.selected",
        CoinsGranted(Coins) = "coins.granted",
        CoinsSpent(Coins) = "coins.spent",
        CoinsTransferred(Transfer) = "coins.transferred",
        XpGranted(XpGrant) = "xp.granted",
        RushStarted(Rush) = "rush.started",
        ShopOrdered(Order) = "shop.ordered",
        CompanyFounded(Founding) = "company.founded",
        CompanyJoined(CompanyChoice) = "company.joined",
        CompanyLeft(CompanyChoice) = "company.left",
        ShiftStarted(Empty) = "shift.started",
        ShiftEnded(Empty) = "shift.ended",
        PayrollRequested(CompanyChoice) = "payroll.requested",
        AbilityTriggered(AbilityTrigger) = "ability.triggered",
        ChunksRevealed(ChunksRevealed) = "chunks.revealed",
        PlayerFrozen(Empty) = "player.frozen",
        PlayerUnfrozen(Empty) = "player.unfrozen",
        ReversalOrdered(Box<Reversal>) = "reversal.ordered",
        FoodConsumed(ItemChoice) = "food.consumed",
        BedEntered(Empty) = "bed.entered",
        BedLeft(Empty) = "bed.left",
        PlayerDamaged(Damage) = "player.damaged",
        PlayerKnockedOut(Knockout) = "player.knocked_out",
        PerkSelected(PerkChoice) = "perk.selected",
        AchievementCompleted(Achievement) = "achievement.completed",
        PlayerRan(Run) = "player.ran",
        DodgeTriggered(Empty) = "dodge.triggered",
        WorshipInvoked(Invocation) = "worship.invoked",
        CemeteryVisited(Empty) = "cemetery.visited",
        ProfileImported(Box<Profile>) = "profile.imported",
        // The sims' come together, before the town's: see `concerns_sims`.
        RegionMapped(RegionMap) = "region.mapped",
        RegionEntered(RegionEntry) = "region.entered",
        RegionLeft(Empty) = "region.left",
        MobEngaged(MobChoice) = "mob.engaged",
        RoleSought(RoleSearch) = "role.sought",
        OfferAnswered(OfferAnswer) = "offer.answered",
        SimInvited(SimChoice) = "sim.invited",
        SimDismissed(SimChoice) = "sim.dismissed",
        PartyJoined(SimChoice) = "party.joined",
        PartyOrdered(PartyOrder) = "party.ordered",
        RoomClaimed(RoomClaim) = "room.claimed",
        RosterAdded(SimChoice) = "roster.added",
        RosterRemoved(SimChoice) = "roster.removed",
        SimWhispered(Whisper) = "sim.whispered",
        SimAnswered(Box<SimAnswer>) = "sim.answered",
        SimsTicked(Empty) = "sims.ticked",
        // The town's come last and together: see `concerns_town`.
        TownFounded(TownChoice) = "town.founded",
        TownJoined(TownChoice) = "town.joined",
        TownUpgraded(Empty) = "town.upgraded",
        ResidentMoved(Step) = "resident.moved",
        TileSearched(Empty) = "tile.searched",
        ItemsDeposited(Items) = "items.deposited",
        ItemsWithdrawn(Items) = "items.withdrawn",
        ItemsDropped(Items) = "items.dropped",
        ItemsCollected(Items) = "items.collected",
        ItemsGranted(Items) = "items.granted",
        ItemCrafted(ItemChoice) = "item.crafted",
        BuildingOrdered(BuildingOrder) = "building.ordered",
        FuelBurned(ItemChoice) = "fuel.burned",
        SentryLoaded(Loading) = "sentry.loaded",
        MonstersAttacked(Attack) = "monsters.attacked",
        RelayDisabled(Empty) = "relay.disabled",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Empty {}

impl Input {
    /// Whether an input of this type can lead to a town event.
    pub fn concerns_town(type_name: &str) -> bool {
        type_name != "action.performed"
            && (matches!(
                type_name,
                "clock.advanced" | "hour.struck" | "day.began" | "food.consumed"
            ) || Self::TYPES
                .iter()
                .skip_while(|known| **known != "town.founded")
                .any(|known| *known == type_name))
    }

    /// Whether this is one of the types that only the sims service acts on.
    pub fn concerns_sims(type_name: &str) -> bool {
        let from_the_first = Self::TYPES
            .iter()
            .skip_while(|known| **known != "region.mapped");
        from_the_first
            .take_while(|known| **known != "town.founded")
            .any(|known| *known == type_name)
    }

    /// Whether this is done to a player, who may well be away, rather than by them.
    pub fn is_done_to_player(&self) -> bool {
        matches!(
            self,
            Self::CoinsGranted(_)
                | Self::PlayerImported(_)
                | Self::XpGranted(_)
                | Self::ItemsGranted(_)
                | Self::PlayerFrozen(_)
                | Self::PlayerUnfrozen(_)
                | Self::SimAnswered(_)
        )
    }

    /// The display name that this gives its player. No log holds it.
    pub fn name(&self) -> Option<&Text> {
        match self {
            Self::PlayerJoined(joined) => joined.name.as_ref(),
            Self::PlayerImported(import) => import.name.as_ref(),
            _ => None,
        }
    }

    /// Whether this holds an overlay, which is any JSON and may be large.
    pub fn has_overlay(type_name: &str) -> bool {
        matches!(
            type_name,
            "world.created" | "rules.published" | "rules.scheduled"
        )
    }

    /// Of a whole event of this type, as it is sent.
    pub fn max_bytes(type_name: &str) -> usize {
        if Self::has_overlay(type_name) {
            limits::BOOK_EVENT_BYTES
        } else {
            limits::EVENT_BYTES
        }
    }

    /// Whether only the clock writes this type.
    pub fn is_strike(&self) -> bool {
        matches!(
            self,
            Self::HourStruck(_) | Self::DayBegan(_) | Self::NightEnded(_)
        )
    }

    /// Whether this is an action or presence: the types that come so often that their ids are soon forgotten.
    pub fn is_frequent(&self) -> bool {
        matches!(
            self,
            Self::ActionPerformed(_)
                | Self::PlayerJoined(_)
                | Self::PlayerLeft(_)
                | Self::PlayerActive(_)
                | Self::RegionEntered(_)
                | Self::RegionLeft(_)
                | Self::MobEngaged(_)
                | Self::SimsTicked(_)
        )
    }
}

impl Event {
    /// The input that a sender knows, and so the `cause` of what follows from this one.
    pub fn origin(&self) -> &Id {
        self.cause.as_ref().unwrap_or(&self.id)
    }

    pub fn is_from_the_clock(&self) -> bool {
        self.body.is_strike() || self.cause.is_some()
    }

    /// When a player hops servers, the old one's `player.left` may come after the new one's `player.joined`.
    pub fn is_from_another_server_than(&self, joined: Option<&Id>) -> bool {
        joined
            .zip(self.server.as_ref())
            .is_some_and(|(joined, own)| joined != own)
    }

    /// The id of the `index`th event that follows from this one, the same on every replay.
    ///
    /// An id can be used again once it is forgotten, but never with the same type, time, player and server.
    pub fn derived_id(&self, index: u32) -> uuid::Uuid {
        let texts = [&self.world, &self.id].map(|id| id.as_str());
        let optional = [&self.player, &self.server].map(|id| id.as_deref().unwrap_or_default());
        let mut identity = Vec::with_capacity(128);
        for text in texts
            .into_iter()
            .chain(optional)
            .chain([self.body.type_name()])
        {
            identity.extend_from_slice(text.as_bytes());
            identity.push(0);
        }
        identity.extend_from_slice(&self.at.micros().to_le_bytes());
        identity.extend_from_slice(&index.to_le_bytes());
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&blake3::hash(&identity).as_bytes()[..16]);
        uuid::Builder::from_custom_bytes(bytes).into_uuid()
    }

    fn serialize_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("world", &self.world)?;
        map.serialize_entry("type", self.body.type_name())?;
        map.serialize_entry("at", &self.at)?;
        for (key, id) in [
            ("player", &self.player),
            ("server", &self.server),
            ("cause", &self.cause),
        ] {
            if let Some(id) = id {
                map.serialize_entry(key, id)?;
            }
        }
        map.serialize_entry("data", &self.body)?;
        self.meta
            .as_ref()
            .map_or(Ok(()), |meta| map.serialize_entry("meta", meta))
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.serialize_fields(&mut map)?;
        map.end()
    }
}

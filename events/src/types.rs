//! The one declaration of each event type. [`InputType`] and [`DerivedType`] say what the fields mean.

use serde::Serialize;

use crate::{
    DerivedType, Id, InputType,
    derived::{
        explained::*, goals::*, groups::*, imported::*, links::*, payout::*, progression::*,
        receipt::*, town::*, trade::*,
    },
    diagnose::{self, Fault},
    input::{
        action::*, follow_up::*, fork::Forking, groups::*, import::Import, life::*, links::*,
        payout::*, progression::*, reversal::*, sims::*, staff::*, town::*, trade::*, world::*,
    },
    ledger::{CoinMove, GoodsMove},
};

inputs! {
    // A world, its rule books and its clock.
    WorldCreated(WorldCreated) = "world.created" {
        owners: [Gateway], scope: World, roles: [Game, Admin], class: Book, on_feed: false,
    }
    WorldForking(Box<Forking>) = "world.forking" {
        owners: [Gateway], scope: World, roles: [], class: Request, on_feed: false,
    }
    WorldForked(Empty) = "world.forked" {
        owners: [Gateway], scope: World, roles: [], class: Request, on_feed: false,
    }
    EditionBegan(EditionBegan) = "edition.began" {
        owners: [Gateway], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    IdFreed(IdFreed) = "id.freed" {
        owners: [Gateway], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    RulesPublished(RulesPublished) = "rules.published" {
        owners: [Gateway, Progression, Payout, Town], scope: World, roles: [Admin],
        class: Book, on_feed: false,
    }
    RulesScheduled(RulesScheduled) = "rules.scheduled" {
        owners: [Gateway], scope: World, roles: [Admin], class: Book, on_feed: false,
    }
    RulesUnscheduled(Empty) = "rules.unscheduled" {
        owners: [Gateway], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    WorldClosed(Empty) = "world.closed" {
        owners: [Gateway, Progression, Payout], scope: World, roles: [Admin],
        class: Request, on_feed: false,
    }
    PlayerImported(Box<Import>) = "player.imported" {
        owners: [Progression, Payout], scope: ToPlayer, roles: [Admin],
        class: Request, on_feed: false,
    }
    PlayerErased(Erasure) = "player.erased" {
        owners: [Gateway], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    ClockAdvanced(Empty) = "clock.advanced" {
        owners: [Gateway, Payout, Town], scope: World, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    HourStruck(Empty) = "hour.struck" {
        owners: [Payout, Town], scope: World, roles: [], class: Strike, on_feed: true,
    }
    DayBegan(Strike) = "day.began" {
        owners: [Payout, Town], scope: World, roles: [], class: Strike, on_feed: true,
    }
    NightEnded(Strike) = "night.ended" {
        owners: [Progression], scope: World, roles: [], class: Strike, on_feed: true,
    }

    // Payout's.
    ActionPerformed(Box<Action>) = "action.performed" {
        owners: [Progression, Payout], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    PlayerJoined(PlayerJoined) = "player.joined" {
        owners: [Progression, Payout], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    PlayerLeft(Empty) = "player.left" {
        owners: [Progression, Payout], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    PlayerActive(Empty) = "player.active" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ProfessionSelected(ProfessionChoice) = "profession.selected" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ProfessionDropped(ProfessionChoice) = "profession.dropped" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    MasterySelected(MasteryChoice) = "mastery.selected" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    CoinsGranted(Coins) = "coins.granted" {
        owners: [Payout], scope: ToPlayer, roles: [Game, Support, Admin],
        class: Request, on_feed: false,
    }
    CoinsSpent(Coins) = "coins.spent" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    CoinsTransferred(Transfer) = "coins.transferred" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    XpGranted(XpGrant) = "xp.granted" {
        owners: [Progression, Payout], scope: ToPlayer, roles: [Admin],
        class: Request, on_feed: false,
    }
    RushStarted(Rush) = "rush.started" {
        owners: [Payout], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    ShopOrdered(Order) = "shop.ordered" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    SaleRequested(Sale) = "sale.requested" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    SegmentJoined(SegmentJoin) = "segment.joined" {
        owners: [Payout], scope: ToPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    SegmentLeft(SegmentChoice) = "segment.left" {
        owners: [Payout], scope: ToPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    CompanyFounded(Founding) = "company.founded" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    CompanyJoined(CompanyChoice) = "company.joined" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    CompanyLeft(CompanyChoice) = "company.left" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ShiftStarted(Empty) = "shift.started" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ShiftEnded(Empty) = "shift.ended" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    PayrollRequested(CompanyChoice) = "payroll.requested" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    AbilityTriggered(AbilityTrigger) = "ability.triggered" {
        owners: [Progression, Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ChunksRevealed(ChunksRevealed) = "chunks.revealed" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    PlayerFrozen(Empty) = "player.frozen" {
        owners: [Payout], scope: ToPlayer, roles: [Support, Admin], class: Request, on_feed: false,
    }
    PlayerUnfrozen(Empty) = "player.unfrozen" {
        owners: [Payout], scope: ToPlayer, roles: [Support, Admin], class: Request, on_feed: false,
    }
    ReversalOrdered(Box<Reversal>) = "reversal.ordered" {
        owners: [Progression, Payout], scope: World, roles: [Support, Admin],
        class: Request, on_feed: false,
    }

    // The support desk's.
    CorrectionOrdered(Correction) = "correction.ordered" {
        owners: [Gateway], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    ReversalUndone(Box<Reversal>) = "reversal.undone" {
        owners: [Progression, Payout], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    ClawbackOrdered(Box<Clawback>) = "clawback.ordered" {
        owners: [Payout], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    PlayerBanned(Ban) = "player.banned" {
        owners: [Progression, Payout], scope: ToPlayer, roles: [Support, Admin], class: Request, on_feed: false,
    }
    PlayerUnbanned(Ban) = "player.unbanned" {
        owners: [Progression, Payout], scope: ToPlayer, roles: [Support, Admin], class: Request, on_feed: false,
    }
    ApprovalRequested(Box<ApprovalRequest>) = "approval.requested" {
        owners: [Gateway], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    ApprovalAnswered(ApprovalAnswer) = "approval.answered" {
        owners: [Gateway], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    GrantsPaused(Box<GrantsPause>) = "grants.paused" {
        owners: [Gateway], scope: World, roles: [Support, Admin], class: Request, on_feed: false,
    }
    GrantsResumed(GrantsResumption) = "grants.resumed" {
        owners: [Gateway], scope: World, roles: [Support, Admin], class: Request, on_feed: false,
    }
    AlertClosed(AlertClosing) = "alert.closed" {
        owners: [Gateway], scope: World, roles: [Support, Admin], class: Request, on_feed: false,
    }

    // Payout's: goods, escrow, the market and groups.
    TransactionRequested(Transaction) = "transaction.requested" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    PropertiesSet(NewProperties) = "properties.set" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    HoldRequested(HoldRequest) = "hold.requested" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    HoldCaptured(Box<Capture>) = "hold.captured" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    HoldReleased(HoldChoice) = "hold.released" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    TradeOffered(Box<TradeOffer>) = "trade.offered" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    TradeAccepted(OfferChoice) = "trade.accepted" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    TradeDeclined(OfferChoice) = "trade.declined" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    OrderPlaced(Box<MarketOrder>) = "order.placed" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    OrderCancelled(OrderChoice) = "order.cancelled" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    AuctionStarted(Box<AuctionStart>) = "auction.started" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    AuctionCancelled(AuctionChoice) = "auction.cancelled" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    BidPlaced(Bid) = "bid.placed" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    DeliveryConfirmed(DeliveryChoice) = "delivery.confirmed" {
        owners: [Payout], scope: ToPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    DeadlinePassed(Empty) = "deadline.passed" {
        owners: [Payout], scope: World, roles: [Admin], class: Request, on_feed: false,
    }
    GroupFounded(GroupChoice) = "group.founded" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    GroupDisbanded(GroupChoice) = "group.disbanded" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    MemberAdded(Box<Membership>) = "member.added" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    MemberRemoved(MemberChoice) = "member.removed" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    RoleDefined(Box<GroupRole>) = "role.defined" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ChargeScheduled(Box<ChargeSchedule>) = "charge.scheduled" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ChargeCancelled(ChargeCancellation) = "charge.cancelled" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ArrearsPaid(ChargeChoice) = "arrears.paid" {
        owners: [Payout], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }

    // Progression's.
    BedEntered(Empty) = "bed.entered" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    BedLeft(Empty) = "bed.left" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    PlayerDamaged(Damage) = "player.damaged" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    PlayerKnockedOut(Knockout) = "player.knocked_out" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    PerkSelected(PerkChoice) = "perk.selected" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    AchievementCompleted(Achievement) = "achievement.completed" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    PlayerRan(Run) = "player.ran" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    DodgeTriggered(Empty) = "dodge.triggered" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    WorshipInvoked(Invocation) = "worship.invoked" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    CemeteryVisited(Empty) = "cemetery.visited" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }
    ProfileImported(Box<Profile>) = "profile.imported" {
        owners: [Progression], scope: ByPlayer, roles: [Game, Admin],
        class: Request, on_feed: false,
    }

    // Those that join the systems.
    FoodConsumed(Meal) = "food.consumed" {
        owners: [Progression, Payout, Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    CraftRequested(CraftOrder) = "craft.requested" {
        owners: [Progression, Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    QuestStarted(QuestChoice) = "quest.started" {
        owners: [Progression, Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    QuestHandedIn(QuestChoice) = "quest.handed_in" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ItemsDonated(Items) = "items.donated" {
        owners: [Payout], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    FollowUpArrived(Box<FollowUp>) = "follow_up.arrived" {
        owners: [Progression, Payout, Town], scope: ToPlayer, roles: [Admin], class: Request, on_feed: false,
    }
    FollowUpsSupplied(Supply) = "follow_ups.supplied" {
        owners: [Gateway], scope: World, roles: [Admin], class: Request, on_feed: false,
    }

    // The sims'.
    RegionMapped(RegionMap) = "region.mapped" {
        owners: [Sims], scope: World, roles: [Game, Admin], class: Request, on_feed: false,
    }
    RegionEntered(RegionEntry) = "region.entered" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    RegionLeft(Empty) = "region.left" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    MobEngaged(MobChoice) = "mob.engaged" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    MobKilled(MobChoice) = "mob.killed" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    RoleSought(RoleSearch) = "role.sought" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    OfferAnswered(OfferAnswer) = "offer.answered" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    SimInvited(SimChoice) = "sim.invited" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    SimDismissed(SimChoice) = "sim.dismissed" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    PartyJoined(SimChoice) = "party.joined" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    PartyOrdered(PartyOrder) = "party.ordered" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    RoomClaimed(RoomClaim) = "room.claimed" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    RosterAdded(SimChoice) = "roster.added" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    RosterRemoved(SimChoice) = "roster.removed" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    SimWhispered(Whisper) = "sim.whispered" {
        owners: [Sims], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    SimAnswered(Box<SimAnswer>) = "sim.answered" {
        owners: [Sims], scope: ToPlayer, roles: [Game, Admin], class: Request, on_feed: true,
    }
    SimLevelled(SimLevel) = "sim.levelled" {
        owners: [Sims], scope: ToPlayer, roles: [Game, Admin], class: Request, on_feed: true,
    }
    SimDied(SimDeath) = "sim.died" {
        owners: [Sims], scope: ToPlayer, roles: [Game, Admin], class: Request, on_feed: true,
    }
    SimsTicked(Empty) = "sims.ticked" {
        owners: [Sims], scope: World, roles: [Game, Admin], class: Request, on_feed: false,
    }

    // The town's.
    TownFounded(TownChoice) = "town.founded" {
        owners: [Town], scope: Either, roles: [Game, Admin], class: Request, on_feed: false,
    }
    TownJoined(TownChoice) = "town.joined" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    TownUpgraded(Empty) = "town.upgraded" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ResidentMoved(Step) = "resident.moved" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    TileSearched(Empty) = "tile.searched" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ItemsDeposited(Items) = "items.deposited" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ItemsWithdrawn(Items) = "items.withdrawn" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ItemsDropped(Items) = "items.dropped" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ItemsCollected(Items) = "items.collected" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ItemsGranted(Items) = "items.granted" {
        owners: [Town], scope: ToPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    ItemCrafted(ItemChoice) = "item.crafted" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    BuildingOrdered(BuildingOrder) = "building.ordered" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    FuelBurned(ItemChoice) = "fuel.burned" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    SentryLoaded(Loading) = "sentry.loaded" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    MonstersAttacked(Attack) = "monsters.attacked" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
    RelayDisabled(Empty) = "relay.disabled" {
        owners: [Town], scope: ByPlayer, roles: [Game, Admin], class: Request, on_feed: false,
    }
}

derived! {
    pub enum DerivedBody;

    // Payout's.
    PayoutIssued(Box<Receipt>) = "payout.issued" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    PayoutSkipped(Skip) = "payout.skipped" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RequestRefused(Refusal) = "request.refused" {
        owners: [Progression, Payout, Town], scope: Either, moves: false, read_downstream: true,
    }
    CoinsMoved(CoinMove) = "coins.moved" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    PayslipIssued(Payslip) = "payslip.issued" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    XpGained(XpGained) = "xp.gained" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RankReached(RankReached) = "rank.reached" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RankKept(RankReached) = "rank.kept" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    SlotFilled(Slot) = "slot.filled" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    SlotEmptied(Slot) = "slot.emptied" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    MasteryGained(MasteryGained) = "mastery.gained" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ItemPurchased(Purchase) = "item.purchased" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ItemSold(ItemSold) = "item.sold" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    SegmentEntered(SegmentEntered) = "segment.entered" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    SegmentExited(SegmentExited) = "segment.exited" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RushBegan(RushBegan) = "rush.began" {
        owners: [Payout], scope: World, moves: false, read_downstream: false,
    }
    CompanyOpened(CompanyOpened) = "company.opened" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EmploymentBegan(Employment) = "employment.began" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EmploymentEnded(Employment) = "employment.ended" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ShiftChanged(ShiftChanged) = "shift.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ZoneEntered(ZoneEntered) = "zone.entered" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ZonesRevealed(ZonesRevealed) = "zones.revealed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    DropGranted(DropGranted) = "drop.granted" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    AbilityUsed(AbilityUsed) = "ability.used" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    CooldownShortened(CooldownShortened) = "cooldown.shortened" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    FreezeChanged(FreezeChanged) = "freeze.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ReversalApplied(ReversalApplied) = "reversal.applied" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ReversalLifted(ReversalApplied) = "reversal.lifted" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ClawbackApplied(Box<ClawbackApplied>) = "clawback.applied" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    BanChanged(BanChanged) = "ban.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RankLost(RankReached) = "rank.lost" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    MasteryLost(MasteryGained) = "mastery.lost" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ItemRevoked(Revocation) = "item.revoked" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    CompanyClosed(CompanyClosed) = "company.closed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    CoinsRecovered(CoinMove) = "coins.recovered" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    JobsImported(JobsImported) = "jobs.imported" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }

    // Payout's: goods, escrow, the market and groups.
    GoodsMoved(GoodsMove) = "goods.moved" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    GoodsRecovered(GoodsMove) = "goods.recovered" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    InstanceMade(InstanceDescribed) = "instance.made" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    InstanceChanged(InstanceDescribed) = "instance.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    TransactionApplied(TransactionApplied) = "transaction.applied" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    HoldOpened(HoldOpened) = "hold.opened" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    HoldClosed(HoldClosed) = "hold.closed" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    OfferOpened(Box<OfferTerms>) = "offer.opened" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    OfferReceived(Box<OfferTerms>) = "offer.received" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    OfferClosed(OfferClosed) = "offer.closed" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    OrderOpened(OrderOpened) = "order.opened" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    OrderFilled(OrderFilled) = "order.filled" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    OrderClosed(OrderClosed) = "order.closed" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    TradeMade(Box<Trade>) = "trade.made" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    AuctionOpened(Box<AuctionOpened>) = "auction.opened" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    AuctionClosed(AuctionClosed) = "auction.closed" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    BidOpened(BidOpened) = "bid.opened" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    BidClosed(BidClosed) = "bid.closed" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    DeliveryOpened(DeliveryOpened) = "delivery.opened" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    DeliveryClosed(DeliveryClosed) = "delivery.closed" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    GroupOpened(GroupChoice) = "group.opened" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    GroupClosed(GroupChoice) = "group.closed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    MemberChanged(RoleHeld) = "member.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RoleChanged(Box<GroupRole>) = "role.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    WithdrawalCounted(Withdrawal) = "withdrawal.counted" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ChargeOpened(Box<ChargeOpened>) = "charge.opened" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ChargeCollected(Box<ChargeCollected>) = "charge.collected" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ChargeStopped(ChargeStopped) = "charge.stopped" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }

    // Goals, and what joins the systems.
    GoalStarted(GoalStarted) = "goal.started" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    GoalAdvanced(GoalAdvanced) = "goal.advanced" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    GoalCompleted(GoalCompleted) = "goal.completed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    LootDrawn(LootDrawn) = "loot.drawn" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    CraftCompleted(CraftCompleted) = "craft.completed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    TraitsFed(TraitsFed) = "traits.fed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    WorkNoted(WorkNoted) = "work.noted" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    StandingChanged(StandingChanged) = "standing.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    GoodsReturned(GoodsReturned) = "goods.returned" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    AchievementLost(AchievementEarned) = "achievement.lost" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EffectsApplied(EffectsApplied) = "effects.applied" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    WardRaised(Ward) = "ward.raised" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    FollowUpRaised(Box<FollowUpRaised>) = "follow_up.raised" {
        owners: [Payout, Town], scope: ToPlayer, moves: false, read_downstream: false,
    }

    // Progression's.
    SkillsImported(SkillsImported) = "skills.imported" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EffortSpent(Effort) = "effort.spent" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EffortRefused(EffortRefused) = "effort.refused" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    SkillTrained(SkillXp) = "skill.trained" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    LevelReached(LevelReached) = "level.reached" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    SkillUntrained(SkillXp) = "skill.untrained" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    LevelLost(LevelReached) = "level.lost" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PerkLost(PerkGained) = "perk.lost" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    GaugesRefilled(Refill) = "gauges.refilled" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PlayerSlept(Slept) = "player.slept" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    PlayerPassedOut(PassedOut) = "player.passed_out" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    KnockoutSuffered(KnockoutSuffered) = "knockout.suffered" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    PlayerRespawned(Respawned) = "player.respawned" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    MealEaten(MealEaten) = "meal.eaten" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    DamageTaken(DamageTaken) = "damage.taken" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    DodgeArmed(DodgeArmed) = "dodge.armed" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    AttackDodged(AttackDodged) = "attack.dodged" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    RunMade(RunMade) = "run.made" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    WorshipAnswered(WorshipAnswered) = "worship.answered" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    PerkGained(PerkGained) = "perk.gained" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    AchievementEarned(AchievementEarned) = "achievement.earned" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    ProfileUpdated(ProfileUpdated) = "profile.updated" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }

    ..Town(InTown)
}

derived! {
    pub enum TownFact;

    Established(Established) = "town.established" {
        owners: [Town], scope: Either, moves: false, read_downstream: false,
    }
    Advanced(Works) = "town.advanced" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    Fell(Ending) = "town.fell" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    Settled(Vitals) = "resident.settled" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    Arrived(Arrived) = "resident.arrived" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    Died(Ending) = "resident.died" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    VitalsChanged(VitalsChanged) = "vitals.changed" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ItemsMoved(ItemMove) = "items.moved" {
        owners: [Town], scope: Either, moves: true, read_downstream: false,
    }
    DonationReceived(DonationReceived) = "donation.received" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    SearchEnded(SearchEnded) = "search.ended" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    BuildingCompleted(BuildingCompleted) = "building.completed" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PoleRaised(OnHex) = "pole.raised" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PoleDestroyed(PoleDestroyed) = "pole.destroyed" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    RelayCorrupted(RelayCorrupted) = "relay.corrupted" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    RelayCleared(OnHex) = "relay.cleared" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PowerDrained(PowerChanged) = "power.drained" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    PowerRestored(PowerChanged) = "power.restored" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    MonstersSlain(MonstersSlain) = "monsters.slain" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    TollTaken(TollTaken) = "toll.taken" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    HordesMarched(HordesMarched) = "hordes.marched" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    SiegeResolved(Siege) = "siege.resolved" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    Produced(Produced) = "production.ended" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    NightTallied(NightTallied) = "night.tallied" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
}

/// A town event's data: the town, then the fields of the fact.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct InTown {
    pub town: Id,
    #[serde(flatten)]
    pub fact: TownFact,
}

impl InTown {
    fn parse(type_name: &str, data: &str) -> Option<Result<Box<Self>, Fault>> {
        #[derive(serde::Deserialize)]
        struct Place {
            town: Id,
        }
        let fact = TownFact::parse(type_name, data)?;
        Some(
            diagnose::parse(data)
                .and_then(|Place { town }| Ok(Box::new(Self { town, fact: fact? }))),
        )
    }
}

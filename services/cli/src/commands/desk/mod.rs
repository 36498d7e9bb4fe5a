//! The commands with which staff act, and read what staff did.

mod approvals;
pub(super) mod sending;
mod staff_log;
pub(super) mod target;

use anyhow::Result;
use tollgate_events::{Amount, Id, Text};
use tollgate_support::{order::Action, typed_amount};

use self::sending::Sending;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Give a player new coins or items
    #[command(
        after_help = "Example:\n  tollgate grant --world demo ash 500 --category prize --reason \"build contest\""
    )]
    Grant {
        /// The grant's own reason, which names its faucet [default: the first that the key lists, or support]
        #[arg(long)]
        category: Option<Id>,
        #[command(flatten)]
        gift: Gift,
    },
    /// Give a player coins or items to make up for a loss. To refund a purchase and revoke it, use `reverse`
    #[command(
        after_help = "Example:\n  tollgate refund --world demo ash 120 --reason \"lost in a crash\" --id ticket-81"
    )]
    Refund(Gift),
    /// Stop a player from spending, buying and giving. They can still earn
    #[command(
        after_help = "Example:\n  tollgate freeze --world demo ash --reason \"looking into a dupe\""
    )]
    Freeze(OnPlayer),
    /// End a freeze
    #[command(
        after_help = "Example:\n  tollgate unfreeze --world demo ash --reason \"no dupe found\""
    )]
    Unfreeze(OnPlayer),
    /// Stop a player's earnings, and leave them off the leaderboards
    #[command(after_help = "Example:\n  tollgate ban --world demo ash --reason \"a mining bot\"")]
    Ban(OnPlayer),
    /// End a ban
    #[command(
        after_help = "Example:\n  tollgate unban --world demo ash --reason \"won the appeal\""
    )]
    Unban(OnPlayer),
    /// Undo a reversal, and give back what it took
    #[command(
        after_help = "Example:\n  tollgate undo --world demo ticket-90 --reason \"the wrong player\""
    )]
    Undo(Undo),
    #[command(subcommand)]
    Approvals(approvals::Approvals),
    StaffLog(staff_log::StaffLog),
}

#[derive(clap::Args)]
pub(crate) struct OnPlayer {
    /// The id of a player whom the world has
    player: Id,
    /// Why, for the staff log
    #[arg(long)]
    reason: Text,
    #[command(flatten)]
    sending: Sending,
}

#[derive(clap::Args)]
pub(crate) struct Gift {
    /// The id of a player whom the world has
    player: Id,
    /// Such as 1500 or 12.50
    #[arg(value_parser = typed_amount::parse, allow_negative_numbers = true)]
    amount: Amount,
    /// The currency [default: the world's own]
    #[arg(long)]
    currency: Option<Id>,
    /// Give this item, and not coins
    #[arg(long, conflicts_with = "currency")]
    item: Option<Id>,
    /// Why, for the staff log
    #[arg(long)]
    reason: Text,
    #[command(flatten)]
    sending: Sending,
}

#[derive(clap::Args)]
pub(crate) struct Undo {
    /// The id of the order, of one reversal or clawback, or of the event that was reversed
    #[arg(value_name = "ID")]
    event: Id,
    /// Why, for the staff log
    #[arg(long, required_unless_present = "dry_run")]
    reason: Option<Text>,
    /// Only show what would be given back
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    sending: Sending,
}

impl Command {
    pub(crate) async fn run(self) -> Result<()> {
        match self {
            Self::Grant { category, gift } => gift.run(Action::Grant, category).await,
            Self::Refund(gift) => gift.run(Action::Refund, None).await,
            Self::Freeze(on) => on.run(Action::Freeze).await,
            Self::Unfreeze(on) => on.run(Action::Unfreeze).await,
            Self::Ban(on) => on.run(Action::Ban).await,
            Self::Unban(on) => on.run(Action::Unban).await,
            Self::Undo(undo) => undo.run().await,
            Self::Approvals(approvals) => approvals.run().await,
            Self::StaffLog(log) => log.run().await,
        }
    }
}

impl OnPlayer {
    async fn run(self, action: Action) -> Result<()> {
        let mut order = self.sending.new_order(action, Some(self.reason))?;
        order.player = Some(self.player);
        self.sending.run(&order, false).await
    }
}

impl Gift {
    async fn run(self, action: Action, category: Option<Id>) -> Result<()> {
        let mut order = self.sending.new_order(action, Some(self.reason))?;
        order.player = Some(self.player);
        order.amount = Some(self.amount);
        order.currency = self.currency;
        order.item = self.item;
        order.category = category;
        self.sending.run(&order, false).await
    }
}

impl Undo {
    async fn run(self) -> Result<()> {
        let mut order = self.sending.new_order(Action::Undo, self.reason)?;
        order.event = Some(self.event);
        self.sending.run(&order, self.dry_run).await
    }
}

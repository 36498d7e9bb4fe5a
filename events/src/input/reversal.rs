use uuid::Uuid;

use crate::{Id, Text, derived::XpGained, ledger::CoinMove};

requests! {
    /// `reversal.ordered`. The rules keep no history, so it carries what it undoes, and the audit checks that.
    pub struct Reversal {
        pub of: Reversed,
        pub reason: Text,
    }

    pub struct Reversed {
        /// The id of the derived event.
        #[schemars(with = "String", extend("format" = "uuid"))]
        pub event: Uuid,
        pub player: Id,
        pub moves: Vec<CoinMove>,
        pub xp: Option<XpGained>,
    }
}

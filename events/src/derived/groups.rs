//! The data of the events about groups and recurring charges.

use crate::{Amount, Count, Id, ledger::Account};

facts! {
    pub struct RoleHeld {
        pub group: Id,
        /// Null once the player is no member.
        pub role: Option<Id>,
    }

    /// It counts against the member's limit for the day. The `transaction.applied` beside it has the moves.
    pub struct Withdrawal {
        pub group: Id,
        /// Null for items.
        pub currency: Option<Id>,
        pub amount: Amount,
    }

    pub struct ChargeOpened {
        pub charge: Id,
        pub reason: Id,
        pub from: Account,
        pub to: Account,
        pub amount: Amount,
        pub currency: Id,
        pub every_days: Count,
        /// The `day` of the midnight at which it first falls due.
        pub first_day: Count,
    }

    /// A `transaction.applied` beside it moves what was paid.
    pub struct ChargeCollected {
        pub charge: Id,
        pub reason: Id,
        pub from: Account,
        pub currency: Id,
        /// What newly fell due.
        pub due: Amount,
        pub paid: Amount,
        /// What is still owed.
        pub arrears: Amount,
    }

    /// Nothing more falls due. It is over once there are no arrears.
    pub struct ChargeStopped {
        pub charge: Id,
        pub forgiven: Amount,
        pub arrears: Amount,
    }
}

//! Where the moves of money are kept: in a payout's own row, or else in `moves`.

use smol_str::SmolStr;
use tollgate_events::{
    Amount, Id, Timestamp,
    derived::Derived,
    ledger::{Account, AccountKind, CoinMove},
};

use crate::{
    copy::{ByPlayer, OfPlayer},
    database::Transaction,
    error::Error,
    rows::row,
};

row! {
    struct MoveRow {
        position: i64,
        leg: i32,
        at: Timestamp,
        received_at: Timestamp,
        world: Id,
        cause: Id,
        from_kind: &'static str,
        from_owner: SmolStr,
        to_kind: &'static str,
        to_owner: SmolStr,
        currency: Id,
        amount: Amount,
        reason: Id,
    }
}

impl OfPlayer for MoveRow {
    fn player(&self) -> Option<&str> {
        let is_from_player = [AccountKind::Player, AccountKind::Escrow]
            .map(AccountKind::as_str)
            .contains(&self.from_kind);
        Some(if is_from_player {
            &self.from_owner
        } else {
            &self.to_owner
        })
    }
}

#[derive(Default)]
pub(super) struct Moves(ByPlayer<MoveRow>);

impl Moves {
    pub(super) fn add(
        &mut self,
        position: i64,
        received_at: Timestamp,
        derived: &Derived,
        entry: &CoinMove,
    ) {
        let same_event = self.0.last_mut().filter(|last| last.position == position);
        let leg = same_event.map_or(0, |last| last.leg + 1);
        self.0.push(MoveRow {
            position,
            leg,
            at: derived.at,
            received_at,
            world: derived.world.clone(),
            cause: derived.cause.clone(),
            from_kind: entry.from.kind.as_str(),
            from_owner: entry.from.owner.clone(),
            to_kind: entry.to.kind.as_str(),
            to_owner: entry.to.owner.clone(),
            currency: entry.currency.clone(),
            amount: entry.amount,
            reason: entry.reason.clone(),
        });
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.0.held_bytes()
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.0.write(transaction, "moves").await
    }
}

/// The column `payouts.moves`: a line for each move, with tabs between its fields. No id holds a control character.
///
/// A move that names another player goes to `set_apart`, because a player's statement reads only their own payouts.
pub(super) fn pack(
    paid: Option<&str>,
    moves: &[CoinMove],
    mut set_apart: impl FnMut(&CoinMove),
) -> Vec<u8> {
    let is_another_player = |account: &Account| {
        account.kind == AccountKind::Player && Some(account.owner.as_str()) != paid
    };
    let mut lines = Vec::with_capacity(96);
    for entry in moves {
        if is_another_player(&entry.from) || is_another_player(&entry.to) {
            set_apart(entry);
            continue;
        }
        if !lines.is_empty() {
            lines.push(b'\n');
        }
        for account in [&entry.from, &entry.to] {
            lines.extend_from_slice(account.kind.as_str().as_bytes());
            lines.push(b'\t');
            // The row has the player's id already.
            if account.kind != AccountKind::Player {
                lines.extend_from_slice(account.owner.as_bytes());
            }
            lines.push(b'\t');
        }
        lines.extend_from_slice(entry.currency.as_bytes());
        lines.push(b'\t');
        entry.amount.write_digits(&mut lines);
        lines.push(b'\t');
        lines.extend_from_slice(entry.reason.as_bytes());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payout_keeps_any_number_of_moves_but_none_of_another_player() {
        let pay = |to| CoinMove {
            from: Account::system("labour"),
            to,
            currency: Id::literal("coin"),
            amount: "1.5".parse().unwrap(),
            reason: Id::literal("payout"),
        };
        let moves = [
            pay(Account::player(&Id::literal("ash"))),
            pay(Account::player(&Id::literal("bo"))),
            pay(Account::company(&Id::literal("mill"))),
            pay(Account::system("tax")),
        ];
        let mut apart = Vec::new();
        let packed = pack(Some("ash"), &moves, |entry| apart.push(entry.clone()));
        assert_eq!(
            String::from_utf8(packed).unwrap(),
            "system\tlabour\tplayer\t\tcoin\t1.5\tpayout\n\
             system\tlabour\tcompany\tmill\tcoin\t1.5\tpayout\n\
             system\tlabour\tsystem\ttax\tcoin\t1.5\tpayout"
        );
        assert_eq!(apart, moves[1..2]);
    }
}

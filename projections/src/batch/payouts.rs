//! The row of a paid action: its receipt, with its moves.

use tollgate_events::{
    Amount, Id, Multiplier, Timestamp,
    derived::{Derived, Factors, Receipt},
    input::Record,
    quick::Quick,
};
use uuid::Uuid;

use crate::{column::Jsonb, copy::OfPlayer, rows::row};

row! {
    pub(super) struct PayoutRow {
        position: i64,
        at: Timestamp,
        received_at: Timestamp,
        id: Uuid,
        world: Id,
        player: Option<Id>,
        cause: Id,
        server: Option<Id>,
        key: Option<Id>,
        meta: Option<Jsonb>,
        action: Id,
        profession: Id,
        base: Amount,
        factors: String,
        clamped: bool,
        multiplier: Multiplier,
        gross: Amount,
        tax: Amount,
        net: Amount,
        xp: Amount,
        cut: Amount,
        company: Option<Id>,
        currency: Id,
        trait_boost: bool,
        trait_gain: i32,
        rules_version: i32,
        evidence: String,
        moves: String,
        count: Option<i32>,
        bonuses: Option<String>,
        detail: Option<String>,
    }
}

impl PayoutRow {
    pub(super) fn new(
        position: i64,
        input: &Record,
        derived: &Derived,
        receipt: &Receipt,
        moves: Vec<u8>,
        detail: Option<String>,
    ) -> Self {
        let mut evidence = Vec::with_capacity(96);
        receipt.evidence.write(&mut evidence);
        Self {
            position,
            at: derived.at,
            received_at: input.received_at,
            id: derived.id,
            world: derived.world.clone(),
            player: derived.player.clone(),
            cause: derived.cause.clone(),
            server: input.event.server.clone(),
            key: input.key.clone(),
            meta: input.event.meta.as_ref().map(Jsonb::of),
            action: receipt.action.clone(),
            profession: receipt.profession.clone(),
            base: receipt.base,
            factors: text(array_literal(&receipt.factors)),
            clamped: receipt.clamped,
            multiplier: receipt.multiplier.clone(),
            gross: receipt.gross,
            tax: receipt.tax,
            net: receipt.net,
            xp: receipt.xp,
            cut: receipt.cut,
            company: receipt.company.clone(),
            currency: receipt.currency.clone(),
            trait_boost: receipt.trait_boost,
            trait_gain: receipt.trait_gain as i32,
            rules_version: receipt.rules_version as i32,
            evidence: text(evidence),
            moves: text(moves),
            count: receipt.count.map(|count| count.0 as i32),
            bonuses: (!receipt.bonuses.is_empty()).then(|| receipt.bonuses.join("\t")),
            detail,
        }
    }
}

impl OfPlayer for PayoutRow {
    fn player(&self) -> Option<&str> {
        self.player.as_deref()
    }
}

fn array_literal(factors: &Factors) -> Vec<u8> {
    let mut literal = Vec::with_capacity(48);
    literal.push(b'{');
    for factor in factors.first {
        factor.write_digits(&mut literal);
        literal.push(b',');
    }
    factors.last.write_digits(&mut literal);
    literal.push(b'}');
    literal
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("it was written from strings and digits")
}

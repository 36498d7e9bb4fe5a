//! What a span of the town log does to the tables.

use serde_json::{Value, json};
use tollgate_decider::Decider;
use tollgate_engine::{Towns, state::merge};
use tollgate_events::{
    Hex, Id, Map, Service,
    derived::{
        Derived, DerivedBody, InTown, TownFact,
        town::{Horde, TollTaken, VitalsChanged},
    },
    ledger::Account,
};
use tollgate_host::{
    join::{EVERYTHING, Recorded},
    replay::InputSpan,
};
use tollgate_log::{Commit, Halt, Partition};
use tollgate_protocol::status::TOWN_PROJECTOR;

use super::{
    events::EventRow,
    fold::{Batch, ENTRY_BYTES},
    metas::Metas,
};
use crate::{
    column::Jsonb,
    copy::ByPlayer,
    database::Transaction,
    error::Error,
    rows::{row, upsert},
};

row! {
    struct PartRow {
        world: Id,
        town: Id,
        kind: &'static str,
        name: String,
        data: Jsonb,
    }
}

row! {
    struct StockRow {
        world: Id,
        town: Id,
        kind: &'static str,
        owner: String,
        item: Id,
        count: i64,
    }
}

type WorldTown = (Id, Id);

/// The kind and name of a part of a town, and the keys to merge into it.
type Patch = (&'static str, String, Value);

#[derive(Default)]
pub(crate) struct TownBatch {
    events: ByPlayer<EventRow>,
    metas: Metas,
    parts: Map<(WorldTown, &'static str, String), Value>,
    stock: Map<(WorldTown, Account, Id), i64>,
}

impl Batch for TownBatch {
    type Follows = Towns;
    const PROJECTOR: &'static str = TOWN_PROJECTOR;
    const READS_QUIET_INPUTS: bool = false;

    fn add(&mut self, span: &InputSpan, output: &Commit) -> Result<(), Halt> {
        let mut position = output.start as i64;
        let recorded = Recorded::new(Service::Town, [&output.body[..]], EVERYTHING)?;
        recorded.join(&span.inputs, Towns::reads, |input, events| {
            self.metas.begin_input();
            for derived in events {
                position += 1;
                let meta = self.metas.columns("town_events", position, input);
                self.events
                    .push(EventRow::new(position, input, derived, meta, None));
                if let DerivedBody::Town(in_town) = &derived.body {
                    self.change(derived, in_town);
                }
            }
        })
    }

    fn held_bytes(&self) -> usize {
        // A part is a tree of JSON values, which takes far more than other entries do.
        self.events.held_bytes()
            + self.metas.held_bytes()
            + (4 * self.parts.len() + self.stock.len()) * ENTRY_BYTES
    }

    async fn write(self, transaction: &Transaction<'_>, _: Partition) -> Result<(), Error> {
        self.events.write(transaction, "town_events").await?;
        self.metas.write(transaction).await?;
        let parts = Vec::from_iter(self.parts.into_iter().map(
            |(((world, town), kind, name), data)| PartRow {
                world,
                town,
                kind,
                name,
                data: Jsonb::of(&data),
            },
        ));
        upsert(
            transaction,
            "town_parts",
            include_str!("sql/merge_town_parts.sql"),
            &parts,
        )
        .await?;
        let stock = Vec::from_iter(self.stock.into_iter().map(
            |(((world, town), holder, item), count)| StockRow {
                world,
                town,
                kind: holder.kind.as_str(),
                owner: holder.owner.to_string(),
                item,
                count,
            },
        ));
        upsert(
            transaction,
            "town_stock",
            include_str!("sql/merge_town_stock.sql"),
            &stock,
        )
        .await?;
        Ok(())
    }
}

impl TownBatch {
    fn change(&mut self, derived: &Derived, InTown { town, fact }: &InTown) {
        let place = || (derived.world.clone(), town.clone());
        if let TownFact::ItemsMoved(entry) = fact {
            *self
                .stock
                .entry((place(), entry.from.clone(), entry.item.clone()))
                .or_default() -= entry.count as i64;
            *self
                .stock
                .entry((place(), entry.to.clone(), entry.item.clone()))
                .or_default() += entry.count as i64;
        }
        for (kind, name, keys) in patches(derived, fact) {
            merge(
                self.parts
                    .entry((place(), kind, name))
                    .or_insert_with(|| json!({})),
                keys,
            );
        }
    }
}

fn patches(Derived { at, player, .. }: &Derived, fact: &TownFact) -> Vec<Patch> {
    let town = |keys| ("town", String::new(), keys);
    let resident = |keys| {
        (
            "resident",
            player.as_deref().unwrap_or_default().into(),
            keys,
        )
    };
    let built = |kind, name: String, building: &str, Hex { q, r }| {
        (
            kind,
            name,
            json!({ "building": building, "q": q, "r": r, "built_at": at, "standing": true }),
        )
    };
    match fact {
        TownFact::Established(new) => {
            vec![
                town(json!(new.works)),
                town(json!({ "power": new.power, "nights": 0, "fallen": false, "founded_at": at })),
            ]
        }
        TownFact::Advanced(works) => vec![town(json!(works))],
        TownFact::Fell(ending) => {
            vec![town(
                json!({ "fallen": true, "fell_at": at, "fell_by": ending.reason }),
            )]
        }
        TownFact::PowerDrained(change) | TownFact::PowerRestored(change) => {
            vec![town(json!({ "power": change.power }))]
        }
        TownFact::SiegeResolved(siege) => vec![town(json!({ "nights": siege.night }))],
        TownFact::Settled(vitals) => {
            vec![
                resident(json!(vitals)),
                resident(json!(Hex::BASE)),
                resident(json!({ "alive": true, "joined_at": at })),
            ]
        }
        TownFact::Arrived(arrived) => vec![resident(json!(arrived.hex))],
        TownFact::Died(ending) => {
            vec![resident(
                json!({ "alive": false, "died_at": at, "died_of": ending.reason }),
            )]
        }
        TownFact::VitalsChanged(VitalsChanged { vitals, .. })
        | TownFact::TollTaken(TollTaken { left: vitals, .. }) => {
            vec![resident(json!(vitals))]
        }
        TownFact::BuildingCompleted(done) => {
            vec![
                town(json!(done.works)),
                built(
                    "building",
                    done.building.to_string(),
                    &done.building,
                    Hex::BASE,
                ),
            ]
        }
        TownFact::PoleRaised(pole) => vec![built("pole", pole.hex.to_string(), "pole", pole.hex)],
        TownFact::PoleDestroyed(pole) => {
            vec![("pole", pole.hex.to_string(), json!({ "standing": false }))]
        }
        TownFact::MonstersSlain(slain) => vec![horde(&slain.horde)],
        TownFact::HordesMarched(marched) => marched.hordes.iter().map(horde).collect(),
        TownFact::DonationReceived(_)
        | TownFact::ItemsMoved(_)
        | TownFact::SearchEnded(_)
        | TownFact::RelayCorrupted(_)
        | TownFact::RelayCleared(_)
        | TownFact::Produced(_)
        | TownFact::NightTallied(_) => Vec::new(),
    }
}

/// A horde that reaches the base is used up by that night's siege, so its size becomes 0.
fn horde(
    &Horde {
        horde,
        hex,
        size,
        gathering,
    }: &Horde,
) -> Patch {
    let size = if hex == Hex::BASE { 0 } else { size };
    (
        "horde",
        horde.to_string(),
        json!({ "q": hex.q, "r": hex.r, "size": size, "gathering": gathering }),
    )
}

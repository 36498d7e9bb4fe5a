//! What everyone in a population knows: the rule book, and what the results have said of companies
//! and towns.

use tollgate_decider::book::PartOfBook;
use tollgate_engine::book::{Book, Overlay};
use tollgate_events::{
    Amount, Hex, Id, Map, Set,
    derived::{Derived, DerivedBody, TownFact, town::ItemMove},
    diagnose::Fault,
    ledger::AccountKind,
};
use tollgate_payout::rules as payout;
use tollgate_progression::rules as progression;
use tollgate_town::rules as town;

const TOOLS: [(&str, &str); 4] = [
    ("miner", "pickaxe"),
    ("woodcutter", "axe"),
    ("farmer", "hoe"),
    ("fisher", "rod"),
];

pub(super) struct Knowledge {
    pub payout: payout::Rules,
    pub preset: progression::Preset,
    pub town: town::Rules,
    /// The first company that was opened for each profession.
    pub companies: Map<Id, Id>,
    /// The professions for which someone has asked to found a company.
    pub chartered: Set<Id>,
    pub towns: Map<Id, TownState>,
}

#[derive(Default)]
pub(super) struct TownState {
    pub bank: Inventory,
    pub buildings: Set<Id>,
    pub poles: Set<Hex>,
    pub power: Amount,
    pub capacity: Amount,
    pub has_fallen: bool,
}

#[derive(Default)]
pub(super) struct Inventory(pub Map<Id, u64>);

/// One of a profession's actions, with how often a worker chooses it.
pub(super) struct Task {
    pub action: Id,
    pub weight: u32,
    /// The most that are done in a row.
    pub longest_run: u32,
    pub once_per_chunk: bool,
}

impl Knowledge {
    pub(super) fn new(overlay: Option<&Overlay>) -> Result<Self, Fault> {
        let book = overlay.map_or_else(
            || Ok(Book::default()),
            |overlay| Book::default().overlaid(overlay),
        )?;
        Ok(Self {
            payout: book.payout_rules()?,
            preset: book.progression_rules()?.preset,
            town: town::Rules::read(book.into_recorded().get())?,
            companies: Map::default(),
            chartered: Set::default(),
            towns: Map::default(),
        })
    }

    /// The tool of a profession, with the most that a swing costs, where the preset makes it cost
    /// energy.
    pub(super) fn tiring_tool(&self, profession: &Id) -> Option<(Id, Amount)> {
        let (_, tool) = TOOLS
            .iter()
            .find(|(user, _)| *user == profession.as_str())?;
        self.preset.energy.as_ref()?;
        Some((
            Id::literal(tool),
            self.preset.tools.get(*tool)?.cost.amount(),
        ))
    }

    /// A task's weight follows its tier's name and not its pay, so that a change of pay does not
    /// change what the sims do.
    pub(super) fn tasks(&self, profession: &Id) -> Vec<Task> {
        let earns_coins = self
            .payout
            .professions
            .get(profession)
            .is_some_and(|entry| entry.earns_coins);
        let own = self
            .payout
            .actions
            .iter()
            .filter(|(_, entry)| entry.is_for(profession));
        let task = |(action, entry): (&Id, &payout::CatalogueAction)| {
            let (weight, longest_run) = match entry.tier.as_deref().unwrap_or_default() {
                _ if self.payout.base(entry) < Amount::ZERO => (0, 1),
                "none" if earns_coins => (0, 1),
                "trivial" => (30, 10),
                "uncommon" => (30, 2),
                "rare" => (8, 1),
                "epic" => (1, 1),
                _ => (40, 10),
            };
            Task {
                action: entry.example(action),
                weight,
                longest_run,
                once_per_chunk: entry.once_per_chunk,
            }
        };
        own.map(task).collect()
    }

    pub(super) fn observe(&mut self, result: &Derived) {
        match &result.body {
            DerivedBody::CompanyOpened(opened) => {
                self.companies
                    .entry(opened.profession.clone())
                    .or_insert(opened.company.clone());
            }
            DerivedBody::Town(news) => self
                .towns
                .entry(news.town.clone())
                .or_default()
                .observe(&news.fact),
            _ => {}
        }
    }
}

impl TownState {
    fn observe(&mut self, fact: &TownFact) {
        match fact {
            TownFact::Established(town) => {
                self.power = town.power;
                self.capacity = town.works.capacity;
            }
            TownFact::BuildingCompleted(built) => {
                self.buildings.insert(built.building.clone());
                self.capacity = built.works.capacity;
            }
            TownFact::PowerDrained(change) | TownFact::PowerRestored(change) => {
                self.power = change.power
            }
            TownFact::ItemsMoved(moved) => self.bank.observe(moved, AccountKind::Bank),
            TownFact::PoleRaised(pole) => drop(self.poles.insert(pole.hex)),
            TownFact::PoleDestroyed(pole) => drop(self.poles.shift_remove(&pole.hex)),
            TownFact::Fell(_) => self.has_fallen = true,
            _ => {}
        }
    }
}

impl Inventory {
    pub(super) fn count(&self, item: &Id) -> u64 {
        self.0.get(item).copied().unwrap_or(0)
    }

    pub(super) fn observe(
        &mut self,
        ItemMove {
            from,
            to,
            item,
            count,
        }: &ItemMove,
        holder: AccountKind,
    ) {
        let held = self.0.entry(item.clone()).or_default();
        *held = (*held + count * u64::from(to.kind == holder))
            .saturating_sub(count * u64::from(from.kind == holder));
    }
}

//! Moving a player in, at once or part by part.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use super::Meta;
use crate::{Balance, Count, Id, Map, Quantity, Text, is_default};

requests! {
    /// `player.imported`: a player's standing in another system, or at the end of another season.
    #[derive(Default)]
    #[serde(default)]
    pub struct Import {
        /// Never written to a log, so that it can be erased.
        #[serde(skip_serializing)]
        pub name: Option<Text>,
        /// In the book's own currency. Below zero it is a debt.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
        pub balance: Balance,
        /// In other currencies.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub balances: Map<Id, Balance>,
        #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
        pub slots_bought: Count,
        /// Those in the player's slots, in order.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
        pub professions: Vec<Id>,
        /// Job XP, by profession.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub xp: Map<Id, Quantity>,
        /// By profession.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub masteries: Map<Id, Id>,
        /// Skill XP, by skill.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub skills: Map<Id, Quantity>,
        /// Counts, by item. Those of a unique item become instances with no properties.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub items: Map<Id, Count>,
        /// By instance. They are not counted in `items`.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub instances: Map<Id, ImportedInstance>,
        /// What they owe, by item.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub item_debts: Map<Id, Count>,
        /// The gateway writes it: whether the event came with a `name`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub named: Option<bool>,
        /// The gateway writes it: the parts that an earlier import gave, and that this one does not give again.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
        pub passed_over: Vec<String>,
    }

    pub struct ImportedInstance {
        pub item: Id,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub properties: Option<Meta>,
    }
}

/// Something that a player can be given once. A zero gives nothing, and so is no part.
pub struct ImportPart {
    /// Such as `balance`, `professions.miner` or `xp.miner`.
    pub name: SmolStr,
    pub value: SmolStr,
}

impl Import {
    /// Slots come before the professions that may need them. The display name is not among the parts.
    pub fn parts(&self) -> Vec<ImportPart> {
        let mut parts = Vec::new();
        let mut add = |name, value| parts.push(ImportPart { name, value });
        if !is_default(&self.balance) {
            add("balance".into(), self.balance.amount().to_smolstr());
        }
        for (currency, balance) in self.balances.iter().filter(|(_, held)| !is_default(*held)) {
            add(keyed("balances", currency), balance.amount().to_smolstr());
        }
        if !is_default(&self.slots_bought) {
            add("slots_bought".into(), self.slots_bought.to_smolstr());
        }
        for profession in &self.professions {
            add(keyed("professions", profession), SmolStr::default());
        }
        for (field, amounts) in [("xp", &self.xp), ("skills", &self.skills)] {
            for (id, xp) in amounts.iter().filter(|(_, xp)| !is_default(*xp)) {
                add(keyed(field, id), xp.amount().to_smolstr());
            }
        }
        for (profession, mastery) in &self.masteries {
            add(keyed("masteries", profession), mastery.text());
        }
        for (field, counts) in [("items", &self.items), ("item_debts", &self.item_debts)] {
            for (item, count) in counts.iter().filter(|(_, count)| !is_default(*count)) {
                add(keyed(field, item), count.to_smolstr());
            }
        }
        for (id, instance) in &self.instances {
            add(keyed("instances", id), crate::to_json(instance).into());
        }
        parts
    }

    /// With only the parts whose names `keep` takes.
    pub fn only(&self, keep: impl Fn(&str) -> bool) -> Self {
        let mut kept = self.clone();
        if !keep("balance") {
            kept.balance = Balance::default();
        }
        if !keep("slots_bought") {
            kept.slots_bought = Count::default();
        }
        kept.balances.retain(|id, _| keep(&keyed("balances", id)));
        kept.professions
            .retain(|id| keep(&keyed("professions", id)));
        kept.xp.retain(|id, _| keep(&keyed("xp", id)));
        kept.skills.retain(|id, _| keep(&keyed("skills", id)));
        kept.masteries.retain(|id, _| keep(&keyed("masteries", id)));
        kept.items.retain(|id, _| keep(&keyed("items", id)));
        kept.item_debts
            .retain(|id, _| keep(&keyed("item_debts", id)));
        kept.instances.retain(|id, _| keep(&keyed("instances", id)));
        kept
    }

    /// What it gives the player: all but the parts that are passed over.
    pub fn given(&self) -> Cow<'_, Self> {
        if self.passed_over.is_empty() {
            return Cow::Borrowed(self);
        }
        Cow::Owned(self.only(|name| self.passed_over.iter().all(|part| part != name)))
    }

    /// The same for every retry: without what the gateway writes, and with its maps in order of key.
    pub fn as_sent(&self) -> Self {
        let mut sent = Self {
            named: None,
            passed_over: Vec::new(),
            ..self.clone()
        };
        sent.balances.sort_keys();
        sent.xp.sort_keys();
        sent.skills.sort_keys();
        sent.masteries.sort_keys();
        sent.items.sort_keys();
        sent.item_debts.sort_keys();
        sent.instances.sort_keys();
        sent
    }
}

fn keyed(field: &str, id: &Id) -> SmolStr {
    format_smolstr!("{field}.{id}")
}

/// A null counts as left out.
fn or_default<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

//! EssentialsX's `worth.yml`: what the server pays for each item.

use std::fmt::Write;

use tollgate_events::{Amount, Id, Map, diagnose::dotted, limits};

use crate::{
    ids::{self, MATERIALS},
    notes::Notes,
    yaml::Node,
};

#[derive(Default)]
pub(crate) struct Worth(Map<Id, Amount>);

impl Worth {
    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn add(&mut self, file: &str, prices: &Node, notes: &mut Notes) {
        // An item's own name comes before an old name for it.
        let (current, others): (Vec<_>, Vec<_>) = prices
            .entries()
            .partition(|(name, _)| MATERIALS.is_current(name));
        for (name, node) in current.into_iter().chain(others) {
            let place = format!("{name} ({file}:{})", node.line);
            if let Err(why) = self.add_item(name, node, &place, notes) {
                notes.add(format!("prices left out, since {why}"), place);
            }
        }
    }

    fn add_item(
        &mut self,
        name: &str,
        node: &Node,
        place: &str,
        notes: &mut Notes,
    ) -> Result<(), String> {
        // Since 1.13 the plugin reads a data value only where it is `*`, or a 0 that stands alone.
        let kinds = node.entries().count();
        let price = match node.is_table() {
            true => node.get("*").or(node.get("0").filter(|_| kinds == 1)),
            false => Some(node),
        };
        let price = price
            .ok_or("they go by data values from before Minecraft 1.13")?
            .amount()?;
        if price < Amount::ZERO {
            return Err("a price below zero means that it is not for sale".into());
        }
        if price > Amount::whole(limits::AMOUNT_COINS.into()) {
            return Err("they are over 10^12".into());
        }
        let known = MATERIALS.find(name);
        let id = known.map(String::from).or_else(|| ids::as_written(name));
        let id = id.and_then(|id| format!("minecraft:{id}").parse::<Id>().ok());
        let id =
            id.ok_or("their names are no item's, or are numbers from before Minecraft 1.13")?;
        if self.0.contains_key(&id) {
            return Err("another line has a price for the same item".into());
        }
        if kinds > 1 {
            notes.add(
                "prices for single data values, where the one for `*` is used",
                place,
            );
        }
        if known.is_none() {
            notes.add(
                "items that Tollgate does not know, kept as they are written",
                place,
            );
        } else if !MATERIALS.is_current(name) {
            notes.add(
                "items under an old name, which now sell under the new one",
                place,
            );
        }
        self.0.insert(id, price);
        Ok(())
    }

    pub(crate) fn write(&self, toml: &mut String) {
        if !self.0.is_empty() {
            *toml += "\n## What `sale.requested` pays for one.\n[items]\n";
        }
        for (id, price) in &self.0 {
            let _ = writeln!(
                toml,
                r#"{} = {{ sell = {price}, held_by = "game" }}"#,
                dotted(&[id])
            );
        }
    }
}

//! The column `detail` of an action's receipt or skip, which the view `actions` unpacks.

use tollgate_events::{
    Amount,
    derived::Effort,
    input::{Action, Input},
};

/// Fields with tabs between them, and empty where there is none. No id holds a control character.
///
/// They are x, y, z, map, dimension, biome, region, tool, charge, flags, the energy cost and the energy left. A skill
/// and its XP follow for each that was trained.
pub(super) fn detail(input: &Input, effort: Option<&Effort>) -> Option<String> {
    let Input::ActionPerformed(action) = input else {
        return None;
    };
    let Action { pos, .. } = &**action;
    let mut fields = Fields(Vec::with_capacity(96));
    for coordinate in [Some(pos.x), pos.y, Some(pos.z)] {
        fields.number(coordinate.map(Amount::from));
    }
    for id in [
        &action.map,
        &action.dimension,
        &action.biome,
        &action.region,
        &action.tool,
    ] {
        fields.text(id.as_deref().unwrap_or_default());
    }
    fields.number(action.charge.map(Amount::from));
    fields.text(
        match (action.failed == Some(true), action.is_party_share()) {
            (false, false) => "",
            (true, false) => "f",
            (false, true) => "p",
            (true, true) => "fp",
        },
    );
    if let Some(effort) = effort {
        fields.number(effort.energy_cost);
        fields.number(effort.gauges.energy);
        for gained in &effort.xp {
            fields.text(&gained.skill);
            fields.number(Some(gained.amount));
        }
    }
    Some(fields.finish())
}

struct Fields(Vec<u8>);

impl Fields {
    fn text(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
        self.0.push(b'\t');
    }

    fn number(&mut self, number: Option<Amount>) {
        if let Some(number) = number {
            number.write_digits(&mut self.0);
        }
        self.0.push(b'\t');
    }

    /// A field that is missing reads as an empty one, so those at the end are left off.
    fn finish(mut self) -> String {
        while self.0.pop_if(|byte| *byte == b'\t').is_some() {}
        String::from_utf8(self.0).expect("it was written from strings and digits")
    }
}

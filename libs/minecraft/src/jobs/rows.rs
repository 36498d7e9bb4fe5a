//! One section's rows: what each pays, and from which level.

use tollgate_events::{Amount, Id, Set, limits};
use tollgate_gate::is_pattern;

use super::sections::{Section, Targets};
use crate::{
    notes::Notes,
    yaml::{self, Node},
};

pub(super) struct Row {
    pub section: Section,
    /// Never empty.
    pub ids: Vec<Id>,
    pub is_harvest: bool,
    pub pay: Amount,
    pub xp: Amount,
    pub from_level: u32,
    pub place: String,
}

/// A row as it is written. Its numbers are its income, points and experience.
struct Written<'a> {
    name: &'a str,
    numbers: [Option<&'a str>; 3],
    /// Only a row with keys of its own can have more.
    keys: Option<&'a Node>,
    line: usize,
}

/// One job's rows.
#[derive(Default)]
pub(super) struct Rows {
    pub rows: Vec<Row>,
    /// With those that were left out.
    pub count: usize,
    /// Jobs pays by the first row that fits.
    taken: Set<Id>,
}

impl Rows {
    pub(super) fn add_section(
        &mut self,
        file: &str,
        section: Section,
        node: &Node,
        notes: &mut Notes,
    ) {
        if !node.is_table() {
            notes.add(
                "sections left out, since they are no tables of rows",
                format!("{file}:{}", node.line),
            );
        }
        let listed = node.get("materials").map_or(&[][..], Node::items).iter();
        let keyed = node
            .entries()
            .filter(|(name, _)| !name.eq_ignore_ascii_case("materials"));
        for written in listed.map(Written::listed).chain(keyed.map(Written::keyed)) {
            self.count += 1;
            let place = format!(
                "{} {} ({file}:{})",
                section.verb, written.name, written.line
            );
            match self.row(file, section, &written, &place, notes) {
                Ok(row) => self.rows.push(row),
                Err(why) => notes.add(format!("rows left out, since {why}"), place),
            }
        }
    }

    fn row(
        &mut self,
        file: &str,
        section: Section,
        written: &Written,
        place: &str,
        notes: &mut Notes,
    ) -> Result<Row, String> {
        if written.numbers == [None; 3] {
            return Err("they have no income, points or experience".into());
        }
        let [pay, points, xp] = written.numbers.map(number);
        let [pay, points, xp] = [pay?, points?, xp?];
        let Targets {
            ids,
            is_known,
            is_harvest,
        } = section.targets(written.name)?;
        let ids: Result<Vec<Id>, _> = ids.iter().map(|id| id.parse()).collect();
        let mut ids = ids?;
        if ids
            .iter()
            .any(|id| is_pattern(id) || id.contains(['?', '{', '|', '\\', '[', '$']))
        {
            return Err("their names would be read as patterns".into());
        }
        let from_level = match written.keys.and_then(|keys| keys.text_of("from-level")) {
            Some(level) => level
                .parse()
                .map_err(|_| "their `from-level` is no whole number")?,
            None => 1,
        };
        ids.retain(|id| self.taken.insert(id.clone()));
        if ids.is_empty() {
            return Err("an earlier row of the job pays for the same".into());
        }
        if !is_known {
            notes.add(
                "names that Tollgate does not know, kept as they are written",
                place,
            );
        }
        if points != Amount::ZERO {
            notes.add("points, since an action pays in one currency", file);
        }
        if xp < Amount::ZERO {
            notes.add("experience below zero, which is now 0", place);
        }
        for (key, _) in written.keys.iter().flat_map(|keys| keys.entries()) {
            if !["income", "points", "experience", "from-level"]
                .contains(&&*key.to_ascii_lowercase())
            {
                notes.add(format!("the `{key}` of a row"), place);
            }
        }
        Ok(Row {
            section,
            ids,
            is_harvest,
            pay,
            xp: xp.max(Amount::ZERO),
            from_level,
            place: place.into(),
        })
    }
}

impl<'a> Written<'a> {
    /// As in `oak_log;1.0;1.0;2.5`.
    fn listed(node: &'a Node) -> Self {
        let mut parts = node
            .text()
            .unwrap_or_default()
            .splitn(4, ';')
            .map(str::trim);
        Self {
            name: parts.next().unwrap_or_default(),
            numbers: [(); 3].map(|()| parts.next().filter(|part| !part.is_empty())),
            keys: None,
            line: node.line,
        }
    }

    fn keyed((name, node): (&'a str, &'a Node)) -> Self {
        let number = |key| node.get(key).map(|value| value.text().unwrap_or_default());
        Self {
            name,
            numbers: ["income", "points", "experience"].map(number),
            keys: Some(node),
            line: node.line,
        }
    }
}

fn number(text: Option<&str>) -> Result<Amount, String> {
    let number = text.map_or(Ok(Amount::ZERO), yaml::amount)?;
    if number.max(-number) > Amount::whole(limits::AMOUNT_COINS.into()) {
        return Err("they have a number over 10^12".into());
    }
    Ok(number)
}

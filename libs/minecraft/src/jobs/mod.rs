//! Jobs Reborn's jobs, as professions with a catalogue and a ladder of ranks.

mod boosts;
mod entries;
mod levels;
mod rows;
mod sections;

use std::fmt::Write;

use tollgate_events::{
    Amount, Id, Map, Text,
    diagnose::{dotted, printable},
    limits, to_json,
};

use self::{boosts::Boost, entries::Entries, levels::Ladder, rows::Rows, sections::Section};
use crate::{ids::MATERIALS, notes::Notes, yaml::Node};

/// Jobs Reborn's own default.
const USUAL_SLOTS: u32 = 3;
const MAX_SLOTS: u32 = 100;
/// A job's keys that are read, or that only say how it looks.
const READ_OR_COSMETIC: [&str; 14] = [
    "fullname",
    "shortname",
    "displayname",
    "description",
    "fulldescription",
    "chatcolour",
    "bossbarcolour",
    "chat-display",
    "gui",
    "max-level",
    "leveling-progression-equation",
    "income-progression-equation",
    "experience-progression-equation",
    "points-progression-equation",
];

#[derive(Default)]
pub(crate) struct Jobs {
    jobs: Map<Id, Job>,
    /// Of the jobs that were left out whole.
    rows_left_out: usize,
    slots: Option<u32>,
    boosts: Vec<Boost>,
    boosts_are_off: bool,
    timers: Map<String, u32>,
}

struct Job {
    name: Option<Text>,
    rows: Rows,
    ladder: Ladder,
}

impl Jobs {
    pub(crate) fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub(crate) fn count(&self) -> usize {
        self.jobs.len()
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows_left_out + self.jobs.values().map(|job| job.rows.count).sum::<usize>()
    }

    /// Returns whether the file is one of the plugin's.
    pub(crate) fn add(&mut self, file: &str, root: &Node, notes: &mut Notes) -> bool {
        if let Some(most) = root.text_of("max-jobs") {
            // Below zero it means any number.
            self.slots = Some(most.parse().unwrap_or(MAX_SLOTS).min(MAX_SLOTS));
            let schedule = root.get("ScheduleManager");
            self.boosts_are_off =
                schedule.is_some_and(|own| own.get("Use").is_some() && !own.is_true("Use"));
            notes.add("all settings but `max-jobs` and `ScheduleManager`", file);
        } else if let Some(boosts) = root.get("Boost") {
            self.boosts = Boost::all_in(file, boosts, notes);
        } else if let Some(timers) = root.get("blocksTimer") {
            self.timers.extend(timers.entries().filter_map(timer));
        } else {
            let jobs = root.get("Jobs").unwrap_or(root).entries();
            let jobs = Vec::from_iter(jobs.filter(|(_, node)| is_job(node)));
            jobs.iter()
                .for_each(|(key, job)| self.add_job(file, key, job, notes));
            return !jobs.is_empty();
        }
        true
    }

    fn add_job(&mut self, file: &str, key: &str, node: &Node, notes: &mut Notes) {
        if key.eq_ignore_ascii_case("exampleJob") || file.eq_ignore_ascii_case("_EXAMPLE.yml") {
            return notes.add(
                "the example job, which the plugin does not load either",
                file,
            );
        }
        // What is noted of a job that is left out whole would only mislead.
        let id = self.new_id(key);
        let mut unread = Notes::default();
        let own_notes = if id.is_ok() { &mut *notes } else { &mut unread };
        let mut rows = Rows::default();
        for (name, value) in node.entries().filter(|(_, value)| !value.is_null()) {
            match Section::named(name) {
                Some(section) => rows.add_section(file, section, value, own_notes),
                None if READ_OR_COSMETIC.contains(&&*name.to_ascii_lowercase()) => {}
                None => own_notes.add(
                    format!("the `{name}` of a job"),
                    format!("{key} ({file}:{})", value.line),
                ),
            }
        }
        let id = match id {
            Ok(id) => id,
            Err(_) if rows.count == 0 => return,
            Err(why) => {
                self.rows_left_out += rows.count;
                return notes.add(
                    format!("jobs left out, since {why}"),
                    format!("{key} ({file})"),
                );
            }
        };
        if !levels::has_flat_xp(node) {
            notes.add("experience that changes with the level", key);
        }
        if levels::counts_other_jobs(node) {
            notes.add(
                "equations that change with the number of jobs, which are now as for one",
                key,
            );
        }
        let ladder = Ladder::of(node, &mut |remark| notes.add(remark, key));
        let name = node
            .text_of("fullname")
            .and_then(|name| printable(name).parse().ok());
        self.jobs.insert(id, Job { name, rows, ladder });
    }

    fn new_id(&self, key: &str) -> Result<Id, String> {
        match profession_id(key).parse::<Id>()? {
            id if id.as_str() == "none" => Err("only a profession in a slot is paid".into()),
            id if self.jobs.contains_key(&id) => {
                Err("an earlier file has a job of that name".into())
            }
            id => Ok(id),
        }
    }

    /// Returns how many rows it wrote.
    pub(crate) fn write(&self, toml: &mut String, notes: &mut Notes) -> usize {
        let _ = writeln!(
            toml,
            "\n[payout.slots]\nfree = {}",
            self.slots.unwrap_or(USUAL_SLOTS)
        );
        let pays = |id: &str| {
            self.jobs
                .get(id)
                .is_some_and(|job| job.rows.rows.iter().any(|row| row.pay > Amount::ZERO))
        };
        for boost in &self.boosts {
            match self.boosts_are_off {
                true => notes.add(
                    "boosts left out, since `ScheduleManager.Use` is false",
                    &boost.place,
                ),
                false => boost.write(pays, toml, notes),
            }
        }
        *toml += "\n[professions]\n";
        for (id, job) in &self.jobs {
            let name = job.name.as_ref().map_or(id.as_str(), Text::as_str);
            let _ = writeln!(toml, "{} = {{ name = {} }}", dotted(&[id]), to_json(&name));
        }
        let ladder = self.commonest_ladder(notes);
        *toml += "\n[actions]\n";
        let mut entries = Entries {
            timers: &self.timers,
            keys: Default::default(),
        };
        let mut written = 0;
        let mut paid_by = Map::<&Id, &Id>::default();
        for (id, job) in &self.jobs {
            let _ = writeln!(toml, "\n## {}", printable(id));
            for row in &job.rows.rows {
                if row.from_level > ladder.top() {
                    notes.add(
                        "rows left out, since their `from-level` is past the top level",
                        &row.place,
                    );
                    continue;
                }
                if *paid_by.entry(&row.ids[0]).or_insert(id) != id {
                    notes.add(
                        "pay from several jobs for one action, which is now from the best of them",
                        row.ids[0].as_str(),
                    );
                }
                entries.write(id, row, toml);
                written += 1;
            }
        }
        ladder.write(toml);
        written
    }

    /// A book has one ladder for all of its professions.
    fn commonest_ladder(&self, notes: &mut Notes) -> Ladder {
        let mut counts = Map::<&Ladder, usize>::default();
        for ladder in self.jobs.values().map(|job| &job.ladder) {
            *counts.entry(ladder).or_default() += 1;
        }
        let commonest = counts.into_iter().rev().max_by_key(|(_, count)| *count);
        let commonest = commonest
            .map(|(ladder, _)| ladder.clone())
            .unwrap_or_default();
        for (id, job) in &self.jobs {
            if job.ladder != commonest {
                notes.add(
                    "a job's own levels, since all professions share the commonest",
                    id.as_str(),
                );
            }
        }
        commonest
    }
}

fn is_job(node: &Node) -> bool {
    node.get("fullname").is_some()
        || node
            .entries()
            .any(|(name, rows)| rows.is_table() && Section::named(name).is_some())
}

fn profession_id(job: &str) -> String {
    job.trim().to_lowercase().replace(' ', "_")
}

/// A timer below zero lasts for good.
fn timer((block, seconds): (&str, &Node)) -> Option<(String, u32)> {
    let seconds = seconds
        .text()?
        .parse::<i64>()
        .ok()
        .filter(|seconds| *seconds != 0)?;
    let seconds = if seconds < 0 {
        limits::MAGNITUDE
    } else {
        seconds.min(limits::MAGNITUDE)
    };
    Some((
        format!("break.minecraft:{}", MATERIALS.find(block)?),
        seconds as u32,
    ))
}

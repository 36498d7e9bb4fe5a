//! Makes one preset of several.

use serde_json::json;
use tollgate_events::{Id, Map};

use super::{Include, Levels, Preset, Rules};

impl Preset {
    /// With all that it includes. A book is checked for includes that exist, and that have none of their own.
    pub(super) fn whole(&self, presets: &Map<Id, Self>) -> Self {
        let mut whole = self.clone();
        for Include {
            preset: name,
            prefix,
        } in &self.includes
        {
            if let Some(other) = presets.get(name) {
                whole.take_in(name, other.clone(), prefix.as_deref().unwrap_or_default());
            }
        }
        whole
    }

    fn take_in(&mut self, name: &Id, other: Self, prefix: &str) {
        let Self {
            includes: _,
            skills,
            levels,
            curves,
            home,
            energy,
            tools,
            health,
            knockout,
            foods,
            night,
            perks,
            combat,
            run,
            dodge,
            sleep_points,
            achievements,
            worship,
            atlas,
            unknown,
        } = other;
        let curve = if self.levels == Levels::default() {
            self.levels = levels;
            None
        } else {
            self.curves.entry(name.clone()).or_insert(levels);
            Some(name)
        };
        let renamed = |id: &Id| {
            format!("{prefix}{id}")
                .parse()
                .unwrap_or_else(|_| id.clone())
        };
        for (id, mut skill) in skills {
            skill.curve = skill.curve.or_else(|| curve.cloned());
            skill.follows = skill
                .follows
                .or_else(|| (!prefix.is_empty()).then(|| id.clone()));
            let kind = skill.kind;
            // A skill that two presets share still costs the sleep point that either asks for.
            let kept = self.skills.entry(renamed(&id)).or_insert(skill);
            kept.kind = kept.kind.or(kind);
        }
        for (id, mut perk) in perks {
            perk.skill = renamed(&perk.skill);
            self.perks.entry(id).or_insert(perk);
        }
        add_new(&mut self.curves, curves);
        add_new(&mut self.tools, tools);
        add_new(&mut self.foods, foods);
        add_new(&mut self.achievements, achievements);
        add_new(&mut self.unknown, unknown);
        fill(&mut self.home, home);
        fill(&mut self.energy, energy);
        fill(&mut self.health, health);
        fill(&mut self.knockout, knockout);
        fill(&mut self.night, night);
        fill(&mut self.combat, combat);
        fill(&mut self.run, run);
        fill(&mut self.dodge, dodge);
        fill(&mut self.sleep_points, sleep_points);
        fill(&mut self.worship, worship);
        fill(&mut self.atlas, atlas);
    }

    /// Whether no table but its perks names a skill, so that a prefix can rename them.
    pub(super) fn has_only_skills_and_perks(&self) -> bool {
        self.tools.is_empty()
            && self.health.is_none()
            && self.combat.is_none()
            && self.run.is_none()
            && self.dodge.is_none()
            && self.worship.is_none()
            && self.atlas.is_none()
    }
}

fn add_new<T>(own: &mut Map<Id, T>, other: Map<Id, T>) {
    for (id, entry) in other {
        own.entry(id).or_insert(entry);
    }
}

fn fill<T>(own: &mut Option<T>, other: Option<T>) {
    *own = own.take().or(other);
}

impl Rules {
    /// Where the book has the value at `path` in the preset in force.
    pub fn key_of(&self, mut path: Vec<String>) -> Vec<String> {
        let mut owner = &self.name;
        let has_it = |preset: &Preset, path: &[String]| {
            let found = path.iter().try_fold(json!(preset), |mut tree, key| {
                Some(tree.get_mut(key)?.take())
            });
            found.is_some() && (path[0] != "levels" || preset.levels != Levels::default())
        };
        if let Some((name, _)) = self.parts.iter().find(|(_, part)| has_it(part, &path)) {
            owner = name;
        } else if let [table, curve, ..] = path.as_slice()
            && table == "curves"
            && let Some((name, _)) = self.parts.iter().find(|(name, _)| name.as_str() == curve)
        {
            owner = name;
            path.splice(..2, ["levels".to_owned()]);
        }
        let root = ["progression", "presets", owner].map(String::from);
        root.into_iter().chain(path).collect()
    }
}

//! An export of the view `inventories` or `instances`. It has rows for every kind of account, and not only players.

use tollgate_engine::import::Vocabulary;
use tollgate_events::{Count, Set, diagnose::quote, input::Import};
use tollgate_files::Cell;

/// Its columns that say nothing of the goods. `player` repeats `owner`.
const OTHER_COLUMNS: [&str; 4] = ["world", "kind", "player", "made_at"];
/// What is in escrow is still its player's.
const PLAYERS_KINDS: [&str; 2] = ["player", "escrow"];
const OTHER_KINDS: [&str; 3] = ["system", "group", "company"];

pub(crate) struct View {
    world_column: Option<usize>,
    kind_column: usize,
    item_column: usize,
    /// Its columns of ids.
    id_columns: Vec<usize>,
    lists_instances: bool,
    first_world: Option<String>,
    /// How many rows were left out as a group's or a company's.
    others_rows: u64,
    /// How many were left out as goods that the game keeps, which were on offer or waiting for delivery.
    games_rows: u64,
    /// The unique items whose counts were left out.
    unique_items: Set<String>,
}

impl View {
    /// `None` for any other table.
    pub(crate) fn of(headings: &[String]) -> Option<Self> {
        let place = |name: &str| {
            headings
                .iter()
                .position(|heading| heading.eq_ignore_ascii_case(name))
        };
        place("owner")?;
        Some(Self {
            world_column: place("world"),
            kind_column: place("kind")?,
            item_column: place("item")?,
            id_columns: ["owner", "item", "instance"]
                .into_iter()
                .filter_map(place)
                .collect(),
            lists_instances: place("instance").is_some(),
            first_world: None,
            others_rows: 0,
            games_rows: 0,
            unique_items: Set::default(),
        })
    }

    pub(crate) fn passes_over(heading: &str) -> bool {
        OTHER_COLUMNS.contains(&heading.to_lowercase().as_str())
    }

    /// Whether the row is to be imported. An error is one of the whole file.
    pub(crate) fn takes(
        &mut self,
        cells: &mut [Cell],
        vocabulary: &Vocabulary,
    ) -> Result<bool, String> {
        for column in &self.id_columns {
            if let Some(Cell::Bare(id) | Cell::Quoted(id)) = cells.get_mut(*column) {
                remove_formula_guard(id);
            }
        }
        let text = |column: usize| cells.get(column).map_or(Ok(""), Cell::text);
        if let Some(world) = self.world_column.map(text).transpose()? {
            let first = self.first_world.get_or_insert_with(|| world.into());
            if first != world {
                return Err(format!(
                    "the file has the worlds {} and {}; export one, with --world",
                    quote(first),
                    quote(world)
                ));
            }
        }
        let kind = text(self.kind_column)?;
        if OTHER_KINDS.contains(&kind) {
            self.others_rows += u64::from(kind != "system");
            return Ok(false);
        }
        if !PLAYERS_KINDS.contains(&kind) {
            return Err(format!("{} is no kind of account", quote(kind)));
        }
        let item = text(self.item_column)?;
        if !self.lists_instances && vocabulary.is_unique(item) {
            self.unique_items.insert(item.into());
            return Ok(false);
        }
        if kind == "escrow" && is_held_by_game(item, vocabulary) {
            self.games_rows += 1;
            return Ok(false);
        }
        Ok(true)
    }

    pub(crate) fn remarks(self) -> impl Iterator<Item = String> {
        let counts = [
            (self.others_rows, "a group or a company holds them"),
            (self.games_rows, "the game keeps their items"),
        ];
        let counts = counts.into_iter().filter(|(rows, _)| *rows > 0);
        let counts = counts.map(|(rows, why)| format!("{rows} rows are left out, since {why}"));
        let unique = self.unique_items.into_iter().map(|item| {
            format!(
                "{} is unique, so its counts are left out; import the view `instances` for it",
                quote(&item)
            )
        });
        counts.chain(unique)
    }
}

/// That is the only reason why one of a known item cannot be imported.
fn is_held_by_game(item: &str, vocabulary: &Vocabulary) -> bool {
    let one = Import {
        items: item.parse().map(|id| (id, Count(1))).into_iter().collect(),
        ..Import::default()
    };
    vocabulary.has_item(item) && vocabulary.check(&one).is_err()
}

/// `tollgate export` puts an apostrophe before text that a spreadsheet would run.
fn remove_formula_guard(text: &mut String) {
    let is_formula = |rest: &str| rest.trim_start().starts_with(['=', '+', '-', '@']);
    if text.strip_prefix('\'').is_some_and(is_formula) {
        text.remove(0);
    }
}

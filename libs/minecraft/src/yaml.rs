//! A YAML file as Bukkit reads it, with the line of each key. Every value stays text, so no amount becomes a float.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use saphyr::{MarkedYaml, YamlData, YamlLoader};
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};
use tollgate_events::{Amount, Map};

const MAX_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub(crate) struct Node {
    pub line: usize,
    value: Value,
}

#[derive(Default)]
enum Value {
    #[default]
    Null,
    Text(String),
    List(Vec<Node>),
    Table(Map<String, Node>),
}

/// The `.yml` files of a folder, in order of name. Hidden ones are an editor's or macOS's.
pub(crate) fn files_in(folder: &Path, limit: usize) -> Result<Vec<PathBuf>, String> {
    let cannot = |error| format!("cannot read {}: {error}", folder.display());
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(cannot)? {
        let entry = entry.map_err(cannot)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if !name.starts_with('.') && (name.ends_with(".yml") || name.ends_with(".yaml")) {
            files.push(entry.path());
        }
        if files.len() > limit {
            return Err(format!(
                "{} has over {limit} .yml files, the limit",
                folder.display()
            ));
        }
    }
    files.sort();
    Ok(files)
}

/// The error does not name the file.
pub(crate) fn read(path: &Path) -> Result<Node, String> {
    parse(&text_of(path)?)
}

pub(crate) fn text_of(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| tollgate_files::decode(file, None))
        .and_then(|text| text.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("it cannot be read: {error}"))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err("it is over 4 MiB, the limit".into());
    }
    tollgate_files::whole_text(&bytes)
        .map_err(|line| format!("line {line} is not UTF-8 text; save it as UTF-8"))
}

pub(crate) fn parse(text: &str) -> Result<Node, String> {
    load(text).map_err(|error| {
        format!(
            "it is not valid YAML from line {} on: {}",
            error.marker().line(),
            error.info()
        )
    })
}

/// Each key that its table has again further down, with its line.
pub(crate) fn overridden_keys(text: &str) -> Vec<(String, usize)> {
    // For each open table: the line of each key so far, and whether a key comes next. A list has `None`.
    let mut open = Vec::<Option<(Map<String, usize>, bool)>>::new();
    let mut overridden = Vec::new();
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
            open.pop();
            continue;
        }
        if let Some(Some((lines, is_key))) = open.last_mut() {
            if let (true, Event::Scalar(key, ..)) = (*is_key, &event) {
                let earlier = lines.insert(key.to_string(), span.start.line());
                overridden.extend(earlier.map(|line| (key.to_string(), line)));
            }
            *is_key = !*is_key;
        }
        match event {
            Event::MappingStart(..) => open.push(Some((Map::default(), true))),
            Event::SequenceStart(..) => open.push(None),
            _ => {}
        }
    }
    overridden
}

fn load(text: &str) -> Result<Node, ScanError> {
    let mut loader = YamlLoader::<MarkedYaml>::default();
    loader.early_parse(false);
    // Bukkit takes the last, and so that is what the server has been running on.
    loader.allow_duplicate_keys(true);
    Parser::new_from_str(text).load(&mut loader, true)?;
    if let Some(error) = loader.error() {
        return Err(error.clone());
    }
    let documents = loader.into_documents();
    let mut filled = documents
        .iter()
        .filter(|document| !Node::of(document).is_null());
    match (filled.next(), filled.next()) {
        (_, Some(second)) => Err(ScanError::new_str(
            second.span.start,
            "a second document starts here",
        )),
        (first, None) => Ok(first.map(Node::of).unwrap_or_default()),
    }
}

impl Node {
    fn of(yaml: &MarkedYaml) -> Self {
        let value = match &yaml.data {
            YamlData::Representation(text, ScalarStyle::Plain, _)
                if ["", "~", "null"].contains(&&**text) =>
            {
                Value::Null
            }
            YamlData::Representation(text, ..) => Value::Text(text.trim().into()),
            YamlData::Sequence(items) => Value::List(items.iter().map(Self::of).collect()),
            YamlData::Mapping(entries) => {
                let mut table = Map::default();
                for (key, value) in entries {
                    let key = Self::of(key);
                    let value = Self {
                        line: key.line,
                        ..Self::of(value)
                    };
                    match key.text() {
                        Some("<<") => value.merge_into(&mut table),
                        name => drop(table.insert(name.unwrap_or_default().into(), value)),
                    }
                }
                Value::Table(table)
            }
            YamlData::Tagged(_, inner) => return Self::of(inner),
            _ => Value::Null,
        };
        Self {
            line: yaml.span.start.line(),
            value,
        }
    }

    fn merge_into(self, table: &mut Map<String, Self>) {
        match self.value {
            Value::Table(entries) => {
                for (key, value) in entries {
                    table.entry(key).or_insert(value);
                }
            }
            Value::List(tables) => tables.into_iter().for_each(|one| one.merge_into(table)),
            Value::Null | Value::Text(_) => {}
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn amount(&self) -> Result<Amount, String> {
        amount(self.text().unwrap_or_default())
    }

    /// A list's items, or else itself.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let table = match &self.value {
            Value::Table(table) => Some(table),
            _ => None,
        };
        table
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), value))
    }

    /// In any case. A null counts as left out.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        let mut entries = self.entries();
        let found =
            entries.find(|(name, value)| name.eq_ignore_ascii_case(key) && !value.is_null());
        found.map(|(_, value)| value)
    }

    pub(crate) fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        let word = self.text_of(key).unwrap_or_default();
        ["true", "yes", "on"]
            .iter()
            .any(|yes| word.eq_ignore_ascii_case(yes))
    }
}

/// To the nearest millionth. Java also reads `+1`, `.5` and `5.`.
pub(crate) fn amount(text: &str) -> Result<Amount, String> {
    let text = text.trim();
    let (sign, digits) = match text.strip_prefix('-') {
        Some(digits) => ("-", digits),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let zero = if digits.starts_with('.') { "0" } else { "" };
    let digits = digits.strip_suffix('.').unwrap_or(digits);
    Amount::nearest(&format!("{sign}{zero}{digits}")).map(|(amount, _)| amount)
}

//! An overlay written as TOML, which remembers where each key is so that an error can point at it.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;
use serde_json::{Number, Value};
use tollgate_events::{
    Edition, Map,
    diagnose::{Fault, dotted, printable},
};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{Book, Overlay, overlay::REMOVE};

#[derive(Clone)]
pub struct OverlayFile {
    name: String,
    text: String,
    overlay: Overlay,
    /// Where each key or list item is first written.
    spans: Map<Vec<String>, Range<usize>>,
}

/// Why an overlay cannot be used. It prints with the line that is to blame.
#[derive(Debug, Clone, PartialEq, Serialize, thiserror::Error)]
#[error("{error}")]
pub struct OverlayError {
    pub key: Option<String>,
    /// From 1.
    pub line: Option<usize>,
    pub error: String,
}

impl OverlayFile {
    pub fn parse(name: &str, text: &str) -> Result<Self, OverlayError> {
        let text = text.trim_start_matches('\u{feff}');
        let mut source = Self {
            name: name.into(),
            text: text.into(),
            overlay: Overlay::new(),
            spans: Map::default(),
        };
        match DeTable::parse(text) {
            Ok(table) => source.overlay = source.table(table.get_ref(), &mut Vec::new()),
            Err(error) => {
                return Err(source.report(
                    &format!("not valid TOML: {}", error.message()),
                    error.span(),
                ));
            }
        }
        Ok(source)
    }

    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    /// `book` with this overlay on it.
    pub fn lay_on(&self, book: &Book) -> Result<Book, OverlayError> {
        self.lay_on_in(Edition::NEWEST, book)
    }

    /// As [`Self::lay_on`], with only the checks that `edition` has.
    pub fn lay_on_in(&self, edition: Edition, book: &Book) -> Result<Book, OverlayError> {
        book.overlaid_in(edition, &self.overlay)
            .map_err(|fault| OverlayError {
                key: Some(dotted(&fault.path)),
                ..self.report(&fault.to_string(), self.blame(&fault))
            })
    }

    /// The line that holds `path`, or as much of `path` as is written, and the lines above it, nearest first.
    pub(super) fn lines_up_from(&self, path: &[String]) -> impl Iterator<Item = &str> {
        let start = self.deepest(path).map_or(0, |(_, span)| span.start);
        let end = self.text[start..]
            .find('\n')
            .map_or(self.text.len(), |length| start + length);
        self.text[..end].lines().rev()
    }

    /// A fault at a key that the overlay does not write is most likely the work of `remove`.
    fn blame(&self, fault: &Fault) -> Option<Range<usize>> {
        let written = self.deepest(&fault.path);
        let is_near = |(depth, _): &(usize, _)| depth + 1 >= fault.path.len();
        let (_, span) = written
            .clone()
            .filter(is_near)
            .or_else(|| self.deepest(&[REMOVE.into()]))
            .or(written)?;
        Some(span)
    }

    fn deepest(&self, path: &[String]) -> Option<(usize, Range<usize>)> {
        (1..=path.len())
            .rev()
            .find_map(|depth| Some((depth, self.spans.get(&path[..depth])?.clone())))
    }

    fn report(&self, message: &str, span: Option<Range<usize>>) -> OverlayError {
        let name = printable(&self.name);
        let message = printable(message);
        let Some(span) = span else {
            return OverlayError {
                key: None,
                line: None,
                error: format!("error: {name}: {message}"),
            };
        };
        let line = self
            .text
            .bytes()
            .take(span.start)
            .filter(|byte| *byte == b'\n')
            .count()
            + 1;
        let snippet = Snippet::source(&self.text)
            .path(&name)
            .annotation(AnnotationKind::Primary.span(span));
        let report =
            Renderer::plain().render(&[Level::ERROR.primary_title(&message).element(snippet)]);
        OverlayError {
            key: None,
            line: Some(line),
            error: report.lines().map(printable).collect::<Vec<_>>().join("\n"),
        }
    }

    fn table(&mut self, table: &DeTable, path: &mut Vec<String>) -> Overlay {
        let entry = |(key, value): (&Spanned<toml::de::DeString>, &Spanned<DeValue>)| {
            let name = key.get_ref().to_string();
            (
                name.clone(),
                self.value_at(path, name, key.span(), value.get_ref()),
            )
        };
        table.iter().map(entry).collect()
    }

    fn value_at(
        &mut self,
        path: &mut Vec<String>,
        key: String,
        span: Range<usize>,
        value: &DeValue,
    ) -> Value {
        path.push(key);
        self.spans.insert(path.clone(), span);
        let value = match value {
            DeValue::String(text) => Value::String(text.to_string()),
            DeValue::Integer(integer) => {
                match i128::from_str_radix(integer.as_str(), integer.radix()) {
                    Ok(integer) => number(&integer.to_string()),
                    Err(_) => Value::String(integer.to_string()),
                }
            }
            DeValue::Float(float) => number(float.as_str().trim_start_matches('+')),
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Datetime(time) => Value::String(time.to_string()),
            DeValue::Array(items) => (items.iter().enumerate())
                .map(|(index, item)| {
                    self.value_at(path, index.to_string(), item.span(), item.get_ref())
                })
                .collect(),
            DeValue::Table(table) => Value::Object(self.table(table, path)),
        };
        path.pop();
        value
    }
}

/// `inf` and `nan` are no JSON numbers. As text they are refused by name, like any other.
fn number(text: &str) -> Value {
    text.parse::<Number>()
        .map_or_else(|_| Value::String(text.into()), Value::Number)
}

//! Where a commit's entries are. It grows with the commit's inputs, and not with what they caused.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;
use tollgate_events::{
    Service,
    derived::StoredDerived,
    input::{Event, Input},
};
use tollgate_log::{Commit, Halt};

use super::entry::{Chunk, RawDerived, parse_input, text, type_in, world_in};

/// A chunk ends with the line that passes this.
const CHUNK_BYTES: usize = 256 * 1024;

pub(super) struct Index {
    service: Service,
    /// The lines of the inputs that have runs. They are copied, so that the others are freed.
    inputs: Bytes,
    runs: Vec<Run>,
    pub chunks: Vec<ChunkPlace>,
}

/// The entries of one input.
struct Run {
    input: u64,
    /// In [`Index::inputs`].
    line: Range<usize>,
    /// In its line.
    world: Range<usize>,
    entries: Range<usize>,
    /// Whether the first entry is the input itself.
    passes_on: bool,
    /// The number, in the commit, of its first event's line.
    first_line: usize,
}

pub(super) struct ChunkPlace {
    first_line: usize,
    /// In the commit's body.
    pub bytes: Range<usize>,
    /// Whether an input's events end in it. The other chunks are the middle of a night or a payroll.
    pub ends_a_run: bool,
}

impl Index {
    /// Of `body`, a commit of `service` that answers `commits`.
    pub(super) fn new(service: Service, commits: &[Commit], body: &[u8]) -> Result<Self, Halt> {
        let mut inputs = Vec::new();
        let mut runs = Vec::<Run>::new();
        let mut chunks = Vec::new();
        let mut own_lines = lines(body)
            .map(|line| (StoredDerived::input_of(line), line))
            .peekable();
        let mut line_count = 0;
        let input_lines = commits
            .iter()
            .flat_map(|commit| (commit.start + 1..).zip(lines(&commit.body)));
        for (input, line) in input_lines {
            let first_line = line_count;
            while let Some((_, own)) = own_lines.next_if(|(of, _)| *of == Some(input)) {
                add_line(&mut chunks, line_count, own.len() + 1);
                line_count += 1;
            }
            if let Some(chunk) = chunks.last_mut().filter(|_| line_count > first_line) {
                chunk.ends_a_run = true;
            }
            // Progression answers every input, so those that are news to a game go out with its results.
            let type_name = (service == Service::Progression).then(|| type_in(line));
            let type_name = text(type_name.flatten().unwrap_or_default());
            let passes_on = Input::declared(type_name).is_some_and(|input| input.on_feed);
            let count = usize::from(passes_on) + line_count - first_line;
            // A `clock.advanced` has no entries, but its strikes are found from it.
            if count == 0 && type_name != "clock.advanced" {
                continue;
            }
            let first_entry = runs.last().map_or(0, |run| run.entries.end);
            runs.push(Run {
                input,
                line: inputs.len()..inputs.len() + line.len(),
                world: world_in(line)
                    .ok_or_else(|| Halt(format!("input {input} has no envelope")))?,
                entries: first_entry..first_entry + count,
                passes_on,
                first_line,
            });
            inputs.extend_from_slice(line);
        }
        if own_lines.next().is_some() {
            return Err(Halt(format!(
                "an event of the {service} log is recorded out of its place"
            )));
        }
        runs.shrink_to_fit();
        Ok(Self {
            service,
            inputs: inputs.into_boxed_slice().into(),
            runs,
            chunks,
        })
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        self.inputs.len() + size_of_val(&self.runs[..]) + size_of_val(&self.chunks[..])
    }

    pub(super) fn entry_count(&self) -> usize {
        self.runs.last().map_or(0, |run| run.entries.end)
    }

    /// Each input's world, as a JSON string, with its entries.
    pub(super) fn runs(&self) -> impl Iterator<Item = (&[u8], Range<usize>)> {
        (self.runs.iter()).map(|run| (self.world_of(run), run.entries.clone()))
    }

    pub(super) fn caused_by(&self, input: u64) -> Range<usize> {
        let found = self.runs.binary_search_by_key(&input, |run| run.input);
        found.map_or(0..0, |found| self.runs[found].entries.clone())
    }

    pub(super) fn input_of(&self, entry: usize) -> u64 {
        self.runs[self.run_of(entry)].input
    }

    /// The first entry from `entry` on that is of `world`, or else the count.
    pub(super) fn next_in_world(&self, entry: usize, world: &[u8]) -> usize {
        let found = self.runs[self.run_of(entry)..]
            .iter()
            .find(|run| !run.entries.is_empty() && self.world_of(run) == world);
        found.map_or(self.entry_count(), |run| run.entries.start.max(entry))
    }

    /// The first input of `world` from position `from` on that has a run.
    pub(super) fn next_input(&self, from: u64, world: &[u8]) -> Result<Option<(u64, Event)>, Halt> {
        let later = &self.runs[self.runs.partition_point(|run| run.input < from)..];
        let found = later.iter().find(|run| self.world_of(run) == world);
        let parse = |run: &Run| Ok((run.input, parse_input(run.input, self.line_of(run))?));
        found.map(parse).transpose()
    }

    /// The chunk that holds the entry's line, and its number there. An input that is passed on has neither.
    pub(super) fn place_of(&self, entry: usize) -> Option<(usize, usize)> {
        let run = &self.runs[self.run_of(entry)];
        let line =
            run.first_line + (entry - run.entries.start).checked_sub(run.passes_on.into())?;
        let chunk = self
            .chunks
            .partition_point(|chunk| chunk.first_line <= line)
            - 1;
        Some((chunk, line - self.chunks[chunk].first_line))
    }

    /// `own` is what [`Self::place_of`] names.
    pub(super) fn entry(&self, entry: usize, own: Option<(Arc<Chunk>, usize)>) -> RawDerived {
        let run = &self.runs[self.run_of(entry)];
        RawDerived {
            input: run.input,
            service: self.service,
            input_line: self.inputs.slice(run.line.clone()),
            own,
            world: run.world.clone(),
        }
    }

    fn run_of(&self, entry: usize) -> usize {
        self.runs.partition_point(|run| run.entries.end <= entry)
    }

    fn line_of(&self, run: &Run) -> &[u8] {
        &self.inputs[run.line.clone()]
    }

    fn world_of(&self, run: &Run) -> &[u8] {
        &self.line_of(run)[run.world.clone()]
    }
}

fn add_line(chunks: &mut Vec<ChunkPlace>, number: usize, length: usize) {
    let start = chunks.last().map_or(0, |chunk| chunk.bytes.end);
    match chunks.last_mut() {
        Some(chunk) if chunk.bytes.len() < CHUNK_BYTES => chunk.bytes.end += length,
        _ => chunks.push(ChunkPlace {
            first_line: number,
            bytes: start..start + length,
            ends_a_run: false,
        }),
    }
}

fn lines(body: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', body)
        .map(move |end| &body[std::mem::replace(&mut start, end + 1)..end])
}

//! Reads a partition from its start: each input, with what the services recorded for it.

use std::collections::VecDeque;

use tollgate_events::{
    Id, Service,
    derived::{BareDerived, Derived, StoredDerived},
    input::{Event, Record},
};
use tollgate_log::{Commit, INPUT_LOG, Log, LogError, Logs, Partition, Store, parse_lines};

use crate::{
    join::{self, EVERYTHING},
    replay::cursor_in,
};

/// One commit of inputs can hold a year of nights, so a reader is given about this many events at a time.
const MAX_EVENTS: usize = 20_000;

/// The logs as far as they reached when it was opened.
pub struct History<S> {
    inputs: Log<S>,
    /// The rest of the commit that was last read.
    unread: VecDeque<(u64, Record)>,
    /// In the order of [`Service::ALL`].
    services: [Option<ServiceLog<S>>; 3],
    world: Option<Id>,
}

pub struct Answered {
    pub position: u64,
    pub input: Record,
    /// In the order of [`Service::ALL`]. `None` where that service is not read, or has not answered the input yet.
    pub recorded: [Option<Vec<BareDerived>>; 3],
}

impl<S: Store> History<S> {
    /// With no `world`, it reads them all.
    pub async fn open(
        logs: &impl Logs<Store = S>,
        partition: Partition,
        world: Option<&Id>,
        wanted: &[Service],
    ) -> Result<Self, LogError> {
        let mut services = [None, None, None];
        // Downstream first, so that no log's end lies past the end of one that it read.
        for place in (0..services.len()).rev() {
            let service = Service::ALL[place];
            if wanted.contains(&service) {
                let mut log = Log::new(logs.log(partition, service.as_str()).await?);
                log.refresh().await?;
                services[place] = Some(ServiceLog {
                    log,
                    commit: None,
                    answered: 0,
                });
            }
        }
        let mut inputs = Log::new(logs.log(partition, INPUT_LOG).await?);
        inputs.refresh().await?;
        Ok(Self {
            inputs,
            unread: VecDeque::new(),
            services,
            world: world.cloned(),
        })
    }

    /// The wanted inputs of the next commit, or of a part of it.
    pub async fn next(&mut self) -> Result<Option<Vec<Answered>>, LogError> {
        if self.unread.is_empty() {
            let Some(commit) = self.inputs.next().await? else {
                return Ok(None);
            };
            self.unread = join::inputs(&[commit], EVERYTHING).collect::<Result<_, _>>()?;
        }
        let mut answered = Vec::new();
        let mut count = 0;
        while count < MAX_EVENTS
            && let Some((position, input)) = self.unread.pop_front()
        {
            let is_wanted = self
                .world
                .as_ref()
                .is_none_or(|id| *id == input.event.world);
            let mut recorded = [None, None, None];
            for (log, events) in self.services.iter_mut().zip(&mut recorded) {
                if let Some(log) = log {
                    *events = log
                        .take(position, is_wanted.then_some(&input.event))
                        .await?;
                }
            }
            if is_wanted {
                count += recorded.iter().flatten().map(Vec::len).sum::<usize>();
                answered.push(Answered {
                    position,
                    input,
                    recorded,
                });
            }
        }
        Ok(Some(answered))
    }

    /// How many inputs it has passed, in all worlds.
    pub fn position(&self) -> u64 {
        self.inputs.position() - self.unread.len() as u64
    }
}

impl Answered {
    /// Takes the recorded events out, whole and in order.
    pub fn take_results(&mut self) -> Vec<Derived> {
        let recorded = Service::ALL.iter().zip(std::mem::take(&mut self.recorded));
        recorded
            .flat_map(|(service, events)| {
                service.derive(&self.input.event, events.unwrap_or_default())
            })
            .collect()
    }
}

struct ServiceLog<S> {
    log: Log<S>,
    /// Its body is what is left of it.
    commit: Option<Commit>,
    /// The position of the last input that it answers.
    answered: u64,
}

impl<S: Store> ServiceLog<S> {
    /// Moves past the events for the input at `position`, and reads them if that input is given.
    async fn take(
        &mut self,
        position: u64,
        input: Option<&Event>,
    ) -> Result<Option<Vec<BareDerived>>, LogError> {
        while self.answered < position {
            let Some(commit) = self.log.next().await? else {
                return Ok(None);
            };
            self.answered = cursor_in(&commit, INPUT_LOG)?.position;
            self.commit = Some(commit);
        }
        let commit = self
            .commit
            .as_mut()
            .expect("positions count from 1, so a commit has been read");
        let length = StoredDerived::split_off(&mut &commit.body[..], position).len();
        let lines = commit.body.split_to(length);
        let Some(input) = input else { return Ok(None) };
        let events =
            parse_lines(&lines, StoredDerived::parse).map(|stored| Ok(stored?.bare(input)));
        events.collect::<Result<_, LogError>>().map(Some)
    }
}

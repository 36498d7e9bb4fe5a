//! A world's inputs, each with what the services recorded for it.

use anyhow::Result;
use tollgate_events::{
    Id, Service,
    derived::{BareDerived, StoredDerived},
    input::{Event, Record},
};
use tollgate_host::replay::cursor_in;
use tollgate_log::{Broker, Commit, INPUT_LOG, Log, LogError, Stream, parse_lines};

use crate::replay::InputReader;

/// In the order of [`Service::ALL`]. `None` where that service has not answered the input yet.
pub(crate) type RecordedEvents = [Option<Vec<BareDerived>>; 3];

pub(crate) async fn for_each_recorded(
    broker: &Broker,
    world: &Id,
    mut take: impl FnMut(Record, RecordedEvents) -> Result<()>,
) -> Result<()> {
    let partition = crate::partition_of(broker, world).await?;
    let mut logs = Vec::new();
    for service in Service::ALL {
        let mut log = Log::new(broker.stream(partition, service.as_str()).await?);
        log.refresh().await?;
        logs.push(ServiceLog {
            log,
            commit: None,
            answered: 0,
        });
    }
    let mut inputs = InputReader::open(broker, partition).await?;
    while let Some(commit) = inputs.next().await? {
        for (position, input) in commit {
            let wanted = Some(&input.event).filter(|event| event.world == *world);
            let mut recorded = RecordedEvents::default();
            for (log, events) in logs.iter_mut().zip(&mut recorded) {
                *events = log.take(position, wanted).await?;
            }
            if wanted.is_some() {
                take(input, recorded)?;
            }
        }
    }
    Ok(())
}

struct ServiceLog {
    log: Log<Stream>,
    /// Its body is what is left of it.
    commit: Option<Commit>,
    /// The position of the last input that it answers.
    answered: u64,
}

impl ServiceLog {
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

use std::io::Write;

use futures_util::future::try_join_all;
use serde::Serialize;
use tollgate_control::names::Names;
use tollgate_events::Service;
use tollgate_log::{Broker, Chain, INPUT_LOG, Partition, Store, Stream};

use super::{
    Error,
    file::{FileEntry, LogName, Writer},
};

const AT_ONCE: u64 = 16;

#[derive(Debug, Default, Serialize)]
pub struct Saved {
    pub partitions: usize,
    pub inputs: u64,
    pub bytes: u64,
    pub names: u64,
    /// Where a log is damaged. It is saved up to there.
    pub faults: Vec<String>,
}

/// Traffic may flow: each log's end is fixed before the end of any log that its writer reads.
///
/// With `only` it is an archive: that partition's logs, with no keys, and no names that an erasure could miss.
pub async fn save(
    broker: &Broker,
    only: Option<Partition>,
    out: impl Write,
    progress: impl Fn(u64),
) -> Result<Saved, Error> {
    let mut partitions = broker.stored_partitions().await?;
    partitions.retain(|partition| only.is_none_or(|only| only == *partition));
    if partitions.is_empty() {
        return Err(Error::Refused("this NATS holds no Tollgate logs".into()));
    }
    let mut logs = Vec::new();
    for &partition in partitions.iter().rev() {
        for log in Service::ALL
            .iter()
            .rev()
            .map(|service| service.as_str())
            .chain([INPUT_LOG])
        {
            let stream = broker.stream(partition, log).await?;
            logs.push((
                LogName::Partition {
                    partition,
                    log: log.into(),
                },
                stream.last_seq().await?,
                stream,
            ));
        }
    }
    // Upstream first, so that a restore can check each cursor against what it has copied already.
    logs.reverse();
    if only.is_none() {
        // A world is placed before it is created, so this end is fixed last.
        let control = broker.control_stream().await?;
        logs.push((LogName::Control, control.last_seq().await?, control));
    }

    let mut file = Writer::new(out)?;
    let mut saved = Saved {
        partitions: partitions.len(),
        ..Saved::default()
    };
    // A name is written before its join, so every join up to those ends has one by now.
    if only.is_none() {
        let save_name = |key, name| {
            saved.names += 1;
            file.write(FileEntry::Name { key, name })
                .map_err(Error::from)
        };
        Names::open(broker).await?.for_each(save_name).await?;
    }
    for (source, last_seq, stream) in logs {
        let is_input = matches!(&source, LogName::Partition { log, .. } if log == INPUT_LOG);
        file.write(FileEntry::Log(source))?;
        let events = copy(&stream, last_seq, &mut file, &mut saved, &progress).await?;
        saved.inputs += if is_input { events } else { 0 };
    }
    file.finish()?;
    Ok(saved)
}

/// Gives the number of events in the whole commits that it copied.
async fn copy(
    stream: &Stream,
    last_seq: u64,
    file: &mut Writer<impl Write>,
    saved: &mut Saved,
    progress: impl Fn(u64),
) -> Result<u64, Error> {
    let mut chain = Chain::new(stream.name());
    for first in (1..=last_seq).step_by(AT_ONCE as usize) {
        let wanted = first..=last_seq.min(first + AT_ONCE - 1);
        for message in try_join_all(wanted.map(|seq| stream.fetch(seq))).await? {
            let sound = match message {
                Some(message) => chain.take(&message).map(|_| message),
                None => Err(chain.halt(chain.head().seq + 1, "is missing")),
            };
            match sound {
                Ok(message) => {
                    saved.bytes += message.payload.len() as u64;
                    progress(message.payload.len() as u64);
                    file.write(FileEntry::Message(message))?;
                }
                Err(halt) => {
                    let left = last_seq - chain.head().seq;
                    saved.faults.push(format!(
                        "{}; {left} messages from there on are left out",
                        halt.0
                    ));
                    return Ok(chain.head().position);
                }
            }
        }
    }
    Ok(chain.head().position)
}

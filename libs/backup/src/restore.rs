use std::io::{BufRead, Seek};

use serde::Serialize;
use tollgate_control::{
    Control,
    names::{COPIED_AT_ONCE, Names},
};
use tollgate_events::{Id, Map, Set};
use tollgate_host::join;
use tollgate_log::{
    Broker, Chain, Commit, Cursor, Frame, Halt, INPUT_LOG, Message, Partition, Store, Stream,
};

use super::{
    Error,
    file::{FileEntry, LogName, Reader},
};

#[derive(Debug, Default, Serialize)]
pub struct Restored {
    pub partitions: usize,
    pub inputs: u64,
    pub names: u64,
    pub dropped: Vec<Dropped>,
}

/// The end of a log that rests on something that the backup does not have.
#[derive(Debug, Serialize)]
pub struct Dropped {
    pub stream: String,
    pub from_message: u64,
    pub events: u64,
    /// The log that it ran ahead of.
    pub ahead_of: String,
}

/// One log on its way back.
struct LogCopy {
    source: LogName,
    stream: Stream,
    chain: Chain,
    /// The messages of a commit that is not whole yet.
    held: Vec<Message>,
    /// How many messages have been copied, and how many were there before.
    copied: u64,
    found: u64,
    dropped: Option<Dropped>,
}

/// Copies the longest consistent prefix of a backup to a broker that no Tollgate has run on.
///
/// One that was cut short can be run again and goes on where it was, unless it had reached the control log.
pub async fn restore(
    broker: &Broker,
    mut file: impl BufRead + Seek,
    progress: impl Fn(u64),
) -> Result<Restored, Error> {
    check_whole(&mut file)?;
    file.rewind()?;
    // Every service writes here when it starts, and a restore does last.
    if broker.control_stream().await?.last_seq().await? > 0 {
        return Err(not_empty());
    }

    let mut reader = Reader::new(file)?;
    let mut restored = Restored::default();
    let names = Names::open(broker).await?;
    let mut unwritten = Map::default();
    let mut copies = Vec::<LogCopy>::new();
    let mut worlds = Map::<Partition, Set<Id>>::default();
    while let Some(entry) = reader.next()? {
        match entry {
            FileEntry::Name { key, name } => {
                restored.names += 1;
                unwritten.insert(key, Some(name));
                if unwritten.len() >= COPIED_AT_ONCE {
                    names.set_by_key(std::mem::take(&mut unwritten)).await?;
                }
            }
            FileEntry::Log(source) => {
                names.set_by_key(std::mem::take(&mut unwritten)).await?;
                copies
                    .last()
                    .map_or(Ok(()), LogCopy::check_nothing_else_was_there)?;
                if let LogName::Partition { partition, .. } = source {
                    worlds.entry(partition).or_default();
                }
                copies.push(LogCopy::open(broker, source).await?);
            }
            FileEntry::Message(message) => {
                progress(message.payload.len() as u64);
                let no_log = || Error::Refused("the backup has a message of no log".into());
                let (copy, upstream) = copies.split_last_mut().ok_or_else(no_log)?;
                if let Some(commit) = copy.take(message, upstream).await?
                    && let LogName::Partition { partition, log } = &copy.source
                    && log == INPUT_LOG
                {
                    restored.inputs += commit.cursor.position - commit.start;
                    for creation in
                        join::inputs(&[commit], |type_name| type_name == "world.created")
                    {
                        worlds
                            .entry(*partition)
                            .or_default()
                            .insert(creation?.1.event.world);
                    }
                }
            }
        }
    }

    // The control log can lose its tail too, and with it where the newest worlds live.
    let control = Control::open(broker, &Vec::from_iter(worlds.keys().copied())).await?;
    for (partition, worlds) in &worlds {
        control
            .place(&Vec::from_iter(worlds), &[*partition])
            .await?;
    }
    // One that was added while the backup ran has no logs in it.
    for partition in control.partitions() {
        broker
            .create_partition(partition, &tollgate_host::LOGS)
            .await?;
    }
    restored.partitions = control.partitions().len();
    restored.dropped = copies.into_iter().filter_map(|copy| copy.dropped).collect();
    Ok(restored)
}

/// Nothing is written until the whole file is known to be sound, and of formats and editions that this build has.
fn check_whole(file: impl BufRead) -> Result<(), Error> {
    let mut reader = Reader::new(file)?;
    let mut chain = Chain::new("the backup");
    let mut is_input = false;
    let mut fault = Ok(());
    while let Some(entry) = reader.next()? {
        match entry {
            FileEntry::Name { .. } => {}
            FileEntry::Log(LogName::Control) => {
                chain = Chain::new("the backup's control log");
                is_input = false;
            }
            FileEntry::Log(LogName::Partition { partition, log }) => {
                chain = Chain::new(&format!("the backup's {log} log of partition {partition}"));
                is_input = log == INPUT_LOG;
            }
            // The rest is still read, since damage to the file is the better explanation.
            FileEntry::Message(message) => {
                fault = fault.and_then(|()| check_message(&mut chain, &message, is_input))
            }
        }
    }
    fault.map_err(|Halt(fault)| Error::Refused(format!("{fault}; nothing was restored")))
}

fn check_message(chain: &mut Chain, message: &Message, is_input: bool) -> Result<(), Halt> {
    let Some(commit) = chain.take(message)?.filter(|_| is_input) else {
        return Ok(());
    };
    // Even with no input wanted, it reads each type and each edition.
    join::inputs(&[commit], |_| false).try_for_each(|input| input.map(drop))
}

impl LogCopy {
    async fn open(broker: &Broker, source: LogName) -> Result<Self, Error> {
        let stream = match &source {
            LogName::Control => broker.control_stream().await?,
            LogName::Partition { partition, log } => {
                broker
                    .create_partition(*partition, &tollgate_host::LOGS)
                    .await?;
                broker.stream(*partition, log).await?
            }
        };
        let chain = Chain::new(stream.name());
        let found = stream.last_seq().await?;
        Ok(Self {
            source,
            stream,
            chain,
            held: Vec::new(),
            copied: 0,
            found,
            dropped: None,
        })
    }

    /// Gives the commit that `message` completes, if it is kept.
    async fn take(&mut self, message: Message, upstream: &[Self]) -> Result<Option<Commit>, Error> {
        let commit = self.chain.take(&message)?;
        // Cursors count a stray, so its place must be filled. It may be too large to send with the fence.
        let is_stray = matches!(Frame::open(&message), Ok(None));
        self.held.push(if is_stray {
            Message {
                payload: "stray".into(),
                ..message
            }
        } else {
            message
        });
        let Some(commit) = commit else {
            return Ok(None);
        };

        for (log, cursor) in &commit.cursors {
            if self.dropped.is_none() && !self.can_rest_on(log, *cursor, upstream).await? {
                let stream = self.stream.name().into();
                let ahead_of = log.clone();
                self.dropped = Some(Dropped {
                    stream,
                    from_message: self.copied + 1,
                    events: 0,
                    ahead_of,
                });
            }
        }
        let held = std::mem::take(&mut self.held);
        if let Some(dropped) = &mut self.dropped {
            dropped.events += commit.cursor.position - commit.start;
            return Ok(None);
        }
        for message in held {
            if self.copied >= self.found {
                self.stream.put(self.copied, message).await?;
            } else if self
                .stream
                .fetch(self.copied + 1)
                .await?
                .is_none_or(|there| there.payload != message.payload)
            {
                return Err(not_empty());
            }
            self.copied += 1;
        }
        Ok(Some(commit))
    }

    /// Whether the commit that `cursor` names has been restored.
    async fn can_rest_on(
        &self,
        log: &str,
        cursor: Cursor,
        upstream: &[Self],
    ) -> Result<bool, Error> {
        let LogName::Partition { partition, .. } = self.source else {
            return Ok(false);
        };
        let source = LogName::Partition {
            partition,
            log: log.into(),
        };
        let Some(read) = upstream
            .iter()
            .find(|copy| copy.source == source && cursor.seq <= copy.copied)
        else {
            return Ok(false);
        };
        let message = read.stream.fetch(cursor.seq).await?;
        let frame = message.and_then(|message| Frame::open(&message).ok().flatten());
        Ok(frame.is_some_and(|frame| frame.hash == cursor.hash))
    }

    fn check_nothing_else_was_there(&self) -> Result<(), Error> {
        if self.found > self.copied {
            Err(not_empty())
        } else {
            Ok(())
        }
    }
}

fn not_empty() -> Error {
    Error::Refused(
        "this NATS already holds Tollgate's logs, and they are left as they are; restore to an empty one, before any \
         service has started on it"
            .into(),
    )
}

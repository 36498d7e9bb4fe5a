//! Reads a service's log together with the logs that its writer read.

use tollgate_decider::Decider;
use tollgate_events::Service;
use tollgate_log::{
    Commit, Cursor, Cursors, Halt, INPUT_LOG, Log, LogError, Logs, Outage, Partition, Store,
    Unavailable,
};

use crate::{nights, snapshot::Seek};

/// Commits that hold more than this are taken a night at a time.
const SPAN_BYTES: usize = 8 * 1024 * 1024;

/// What a service reads: the input log, and perhaps another service's.
pub struct Sources<S> {
    pub input: Log<S>,
    pub upstream: Option<(Service, Log<S>)>,
}

/// Some inputs, with the upstream service's commits for exactly those.
pub struct InputSpan {
    pub inputs: Vec<Commit>,
    pub upstream: Vec<Commit>,
    /// Where it ends in each log.
    pub through: Cursors,
}

/// Follows a service's log, giving each commit with what it answers.
pub struct Replay<S> {
    service: Service,
    pub(crate) sources: Sources<S>,
    pub(crate) output: Log<S>,
}

impl<S: Store> Sources<S> {
    /// A log that `cursors` does not name goes back to its start.
    pub async fn seek(&mut self, cursors: &Cursors) -> Result<(), LogError> {
        self.input
            .seek(cursors.get(INPUT_LOG).copied().unwrap_or_default())
            .await?;
        match &mut self.upstream {
            Some((service, log)) => {
                log.seek(cursors.get(service.as_str()).copied().unwrap_or_default())
                    .await
            }
            None => Ok(()),
        }
    }

    /// The log that sets the pace. With an upstream service, inputs are read only as far as it has answered them.
    pub(crate) fn leader(&mut self) -> &mut Log<S> {
        self.upstream
            .as_mut()
            .map_or(&mut self.input, |(_, log)| log)
    }

    /// What goes with the leader's next commit, or with a piece of it.
    pub(crate) async fn next(&mut self) -> Result<Option<InputSpan>, LogError> {
        let Some(commit) = self.leader().next().await? else {
            return Ok(None);
        };
        let mut span = match self.upstream {
            None => InputSpan {
                through: Cursors::from([(INPUT_LOG.into(), commit.cursor)]),
                inputs: vec![commit],
                upstream: Vec::new(),
            },
            Some((service, _)) => {
                let input = cursor_in(&commit, INPUT_LOG)?;
                InputSpan {
                    through: Cursors::from([
                        (INPUT_LOG.into(), input),
                        (service.to_string(), commit.cursor),
                    ]),
                    inputs: self.input.read_through(input).await?,
                    upstream: vec![commit],
                }
            }
        };
        // With no service upstream, nothing tells how much the nights will cause.
        if self.upstream.is_none() || span.bytes() > SPAN_BYTES {
            self.keep_first_night(&mut span)?;
        }
        Ok(Some(span))
    }

    /// Puts back whatever `span` has after its first night, and says whether it had any.
    fn keep_first_night(&mut self, span: &mut InputSpan) -> Result<bool, Halt> {
        let mut nights = (span.inputs.iter().enumerate())
            .filter_map(|(place, commit)| Some((place, nights::first_night(&commit.body)?)));
        let Some((place, length)) = nights.next() else {
            return Ok(false);
        };
        let mut later = span.inputs.split_off(place);
        let night = match length < later[0].body.len() {
            true => later[0].split_to(length),
            false => later.remove(0),
        };
        let end = night.cursor;
        span.inputs.push(night);
        if later.is_empty() {
            return Ok(false);
        }
        (later.into_iter().rev()).for_each(|commit| self.input.put_back(commit));
        span.through.insert(INPUT_LOG.into(), end);

        let Some((service, log)) = &mut self.upstream else {
            return Ok(true);
        };
        let mut later = std::mem::take(&mut span.upstream).into_iter();
        let mut rest = None;
        for mut commit in later.by_ref() {
            let answered = cursor_in(&commit, INPUT_LOG)?.position;
            if answered > end.position {
                let length = nights::results_through(&commit.body, end.position);
                span.upstream.push(commit.split_to(length));
                rest = Some(commit);
            } else {
                span.upstream.push(commit);
            }
            if answered >= end.position {
                break;
            }
        }
        later
            .rev()
            .chain(rest)
            .for_each(|commit| log.put_back(commit));
        let last = span.upstream.last();
        (span.through).extend(last.map(|commit| (service.to_string(), commit.cursor)));
        Ok(true)
    }

    /// What the writer of `output` read for it.
    pub(crate) async fn answered_by(&mut self, output: &Commit) -> Result<InputSpan, Halt> {
        let inputs = self
            .input
            .read_through(cursor_in(output, INPUT_LOG)?)
            .await?;
        let upstream = match &mut self.upstream {
            Some((service, log)) => {
                log.read_through(cursor_in(output, service.as_str())?)
                    .await?
            }
            None => Vec::new(),
        };
        Ok(InputSpan {
            inputs,
            upstream,
            through: output.cursors.clone(),
        })
    }
}

impl InputSpan {
    pub fn bytes(&self) -> usize {
        self.inputs
            .iter()
            .chain(&self.upstream)
            .map(|commit| commit.body.len())
            .sum()
    }

    pub fn input_cursor(&self) -> Cursor {
        self.through.get(INPUT_LOG).copied().unwrap_or_default()
    }
}

impl<S: Store> Seek for Replay<S> {
    async fn seek(&mut self, cursors: &Cursors) -> Result<(), LogError> {
        Self::seek(self, cursors).await
    }
}

impl<S: Store> Replay<S> {
    pub async fn open<D: Decider>(
        logs: &impl Logs<Store = S>,
        partition: Partition,
    ) -> Result<Self, Unavailable> {
        let upstream = match D::UPSTREAM {
            Some(service) => Some((
                service,
                Log::new(logs.log(partition, service.as_str()).await?),
            )),
            None => None,
        };
        let sources = Sources {
            input: Log::new(logs.log(partition, INPUT_LOG).await?),
            upstream,
        };
        Ok(Self::new(
            D::SERVICE,
            sources,
            logs.log(partition, D::SERVICE.as_str()).await?,
        ))
    }

    pub fn new(service: Service, sources: Sources<S>, output: S) -> Self {
        Self {
            service,
            sources,
            output: Log::new(output),
        }
    }

    pub async fn seek(&mut self, cursors: &Cursors) -> Result<(), LogError> {
        self.sources.seek(cursors).await?;
        self.output
            .seek(
                cursors
                    .get(self.service.as_str())
                    .copied()
                    .unwrap_or_default(),
            )
            .await
    }

    /// Waits for the next commit, through any outage of the broker. The span's cursors include that commit's.
    /// A very large one comes in pieces.
    ///
    /// With `quiet_inputs` false, the inputs of a commit that has no events are left unread.
    pub async fn next(&mut self, quiet_inputs: bool) -> Result<(InputSpan, Commit), Halt> {
        let mut outage = Outage::default();
        let output = loop {
            let next = self.next_output().await;
            if let Some(commit) = outage.retry_after_pause(next).await? {
                break commit;
            }
        };
        self.with_span(output, quiet_inputs).await
    }

    /// Whether it has given every commit that it knows of.
    pub fn is_caught_up(&self) -> bool {
        !self.output.has_more()
    }

    /// Fixes the end for [`Self::next_stored`] at where the log ends now.
    pub async fn stop_at_tip(&mut self) -> Result<(), LogError> {
        self.output.refresh().await.map(drop)
    }

    /// As [`Self::next`], but it never waits for more.
    pub async fn next_stored(
        &mut self,
        quiet_inputs: bool,
    ) -> Result<Option<(InputSpan, Commit)>, LogError> {
        let Some(output) = self.output.next().await? else {
            return Ok(None);
        };
        Ok(Some(self.with_span(output, quiet_inputs).await?))
    }

    async fn with_span(
        &mut self,
        mut output: Commit,
        quiet_inputs: bool,
    ) -> Result<(InputSpan, Commit), Halt> {
        if !quiet_inputs && output.body.is_empty() {
            self.sources.input.jump(cursor_in(&output, INPUT_LOG)?);
        }
        let mut span = self.sources.answered_by(&output).await?;
        if span.bytes() + output.body.len() > SPAN_BYTES
            && self.sources.keep_first_night(&mut span)?
        {
            let length = nights::results_through(&output.body, span.input_cursor().position);
            let piece = Commit {
                cursors: span.through.clone(),
                ..output.split_to(length)
            };
            self.output.put_back(std::mem::replace(&mut output, piece));
        }
        span.through.insert(self.service.to_string(), output.cursor);
        Ok((span, output))
    }

    async fn next_output(&mut self) -> Result<Commit, LogError> {
        loop {
            if let Some(commit) = self.output.next().await? {
                return Ok(commit);
            }
            if !self.output.poll_tip().await? {
                self.output.changed().await;
            }
        }
    }
}

/// How far into `log` the writer of `commit` had come.
pub fn cursor_in(commit: &Commit, log: &str) -> Result<Cursor, Halt> {
    let missing = || {
        Halt(format!(
            "commit {} names no place in the {log} log",
            commit.cursor.seq
        ))
    };
    commit.cursors.get(log).copied().ok_or_else(missing)
}

//! The requests that a writer has in hand. A key whose request is away for a look-up waits, and nobody else does.

use std::{collections::VecDeque, sync::Arc};

use tokio::sync::oneshot;
use tollgate_engine::admission::Candidate;
use tollgate_events::{Id, Map};
use tollgate_log::Unavailable;
use tollgate_protocol::{answer::Verdict, key::Key};

/// One request's events for one partition.
pub(crate) struct WriteJob {
    pub candidates: Vec<Candidate>,
    pub key: Option<Arc<Key>>,
    /// Whether the sender wants to know where each event is in the log.
    pub locates: bool,
    /// For the candidates that are settled. A large job takes several commits.
    pub verdicts: Vec<Located>,
    pub reply: oneshot::Sender<Result<Stored, Unavailable>>,
    /// How far the results have been searched for the derived events that its reversals name.
    pub scanned: u64,
}

/// With the event's position, where that was asked for and it is stored.
pub(crate) type Located = (Verdict, Option<u64>);

pub(crate) struct Stored {
    pub verdicts: Vec<Located>,
    pub tip: Tip,
}

#[derive(Clone, Copy)]
pub(crate) struct Tip {
    pub position: u64,
    pub worlds: usize,
}

/// How far a commit takes one job.
#[derive(Default)]
pub(super) struct Step {
    pub verdicts: Vec<Located>,
    /// The next candidate cannot be admitted without a look-up.
    pub is_stalled: bool,
}

#[derive(Default)]
pub(super) struct Jobs {
    pub ready: VecDeque<WriteJob>,
    /// By key: those that came after a job that is away. A key's requests are stored in the order that they came.
    held: Map<Option<Id>, VecDeque<WriteJob>>,
}

impl WriteJob {
    pub(super) fn key_name(&self) -> Option<Id> {
        self.key.as_ref().map(|key| key.name.clone())
    }

    pub(super) fn unsettled(&self) -> &[Candidate] {
        &self.candidates[self.verdicts.len()..]
    }

    pub(super) fn unsettled_mut(&mut self) -> &mut [Candidate] {
        &mut self.candidates[self.verdicts.len()..]
    }

    fn fail(self, cause: &Unavailable) {
        let _ = self.reply.send(Err(cause.clone()));
    }
}

impl Jobs {
    pub(super) fn push(&mut self, job: WriteJob) {
        let Some(held) = self.held.get_mut(&job.key_name()) else {
            return self.ready.push_back(job);
        };
        // A sender who has given up no longer counts against the gateway's memory.
        while held.front().is_some_and(|job| job.reply.is_closed()) {
            held.pop_front();
        }
        held.push_back(job);
    }

    /// Answers the jobs that a stored commit completes, and gives those that need a look-up.
    pub(super) fn settle(&mut self, steps: Vec<Step>, tip: Tip) -> Vec<WriteJob> {
        let mut stalled = Vec::new();
        let mut steps = steps.into_iter();
        for mut job in std::mem::take(&mut self.ready) {
            let step = steps.next().unwrap_or_default();
            job.verdicts.extend(step.verdicts);
            if step.is_stalled {
                self.held.insert(job.key_name(), VecDeque::new());
                stalled.push(job);
            } else if job.unsettled().is_empty() {
                // A sender who has gone will send again, and be told `duplicate`.
                let verdicts = job.verdicts;
                let _ = job.reply.send(Ok(Stored { verdicts, tip }));
            } else {
                self.push(job);
            }
        }
        stalled
    }

    /// Takes back a job that was away.
    pub(super) fn resume(&mut self, job: WriteJob, looked_up: Result<(), Unavailable>) {
        let behind = self.held.swap_remove(&job.key_name()).unwrap_or_default();
        let jobs = std::iter::once(job).chain(behind);
        match looked_up {
            Ok(()) => self.ready.extend(jobs),
            Err(cause) => jobs.for_each(|job| job.fail(&cause)),
        }
    }

    pub(super) fn fail_ready(&mut self, cause: &Unavailable) {
        self.ready.drain(..).for_each(|job| job.fail(cause));
    }
}

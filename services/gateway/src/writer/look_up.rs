//! What a request needs from the index, the logs or payout, and the check of a large book. These are done away from the
//! writer, and reads are charged to the key.

use tollgate_engine::admission::{Admission, BookCheck, Copies, Search, WalletQuestion};
use tollgate_host::requests::ask_state;
use tollgate_log::{LogError, Partition, Unavailable};
use tollgate_payout::{
    Economy,
    view::{Query, Topic},
};

use super::{Shared, WriteJob, index::Index, reversals::Reversals};

#[derive(Clone)]
pub(super) struct LookUps {
    pub shared: Shared,
    pub partition: Partition,
    pub index: Index,
}

enum Need {
    Copies(Copies),
    Book(BookCheck),
    Wallet(WalletQuestion),
    Reversals(Reversals),
}

impl Need {
    fn of(admission: &Admission, job: &WriteJob) -> Self {
        // First, since an event that was stored long ago is a duplicate, whatever the logs or payout now say.
        let copies = admission.look_for_copies(job.unsettled());
        if !copies.is_empty() {
            return Self::Copies(copies);
        }
        let next = &job.unsettled()[0];
        if let Some(check) = admission.book_check(next) {
            return Self::Book(check);
        }
        match admission.wallet_question(next) {
            Some(question) => Self::Wallet(question),
            None => Self::Reversals(Reversals::of(admission, job)),
        }
    }
}

impl LookUps {
    /// For a job whose next candidate has stalled. It looks up as much for the later ones as it can.
    pub(super) fn begin(
        &self,
        admission: &Admission,
        mut job: WriteJob,
    ) -> impl Future<Output = (WriteJob, Result<(), Unavailable>)> + use<> {
        let need = Need::of(admission, &job);
        let tip = admission.position();
        let own = self.clone();
        async move {
            let looking = async {
                match need {
                    Need::Book(check) => check_book(check, &mut job).await,
                    Need::Wallet(question) => own.ask_about_wallet(question, tip, &mut job).await,
                    Need::Reversals(reversals) => reversals.resolve(&own, &mut job).await,
                    Need::Copies(mut copies) => {
                        own.search(&mut copies.search, &job).await?;
                        copies.finish(job.unsettled_mut());
                        Ok(())
                    }
                }
            };
            // A damaged log is reported by whoever follows it. Here it costs only this request.
            let looked_up = looking.await.map_err(|error| match error {
                LogError::Unavailable(cause) => cause,
                halt => Unavailable(halt.to_string()),
            });
            (job, looked_up)
        }
    }

    /// For a job whose next candidate is a book that drops the shared wallet.
    async fn ask_about_wallet(
        &self,
        question: WalletQuestion,
        tip: u64,
        job: &mut WriteJob,
    ) -> Result<(), LogError> {
        let query = Query {
            world: job.unsettled()[0].event().world.clone(),
            topic: Topic::IsSharedWalletEmpty,
        };
        let answer = ask_state::<Economy>(&self.shared.broker, self.partition, tip, &query).await?;
        let is_empty = answer.ok().and_then(|answer| answer.as_bool());
        let is_empty = is_empty.ok_or_else(|| Unavailable("payout runs another build".into()))?;
        job.unsettled_mut()[0].answer(question, is_empty);
        self.charge(job, 1);
        Ok(())
    }

    pub(super) async fn search(&self, search: &mut Search, job: &WriteJob) -> Result<(), LogError> {
        let pages = self.index.search(search).await?;
        self.charge(job, pages);
        Ok(())
    }

    /// Each page of the index, or commit of a log, counts as a read.
    pub(super) fn charge(&self, job: &WriteJob, reads: usize) {
        if let Some(key) = &job.key {
            self.shared.rates.charge(key, reads);
        }
    }
}

/// For a job whose next candidate changes a large book.
async fn check_book(check: BookCheck, job: &mut WriteJob) -> Result<(), LogError> {
    (job.candidates.iter_mut()).for_each(|candidate| candidate.set_checked_book(None));
    let next = &mut job.unsettled_mut()[0];
    let event = next.event().clone();
    let checked = tokio::task::spawn_blocking(move || check.run(&event)).await;
    let checked = checked.map_err(|_| Unavailable("the gateway is stopping".into()))?;
    next.set_checked_book(Some(checked));
    Ok(())
}

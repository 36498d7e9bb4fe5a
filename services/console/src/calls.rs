//! Requests to the gateway that outlive the page which made them. A page can then answer at once, and a
//! form that is sent twice finds its first call.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::watch;
use tollgate_protocol::key::Key;

use crate::{error::PageError, params::Params};

/// The gateway reads the log for one request at a time, so more would only queue.
const MAX_RUNNING_PER_KEY: usize = 4;
const MAX_KEPT: usize = 200;
/// Long enough for a small world's answer, and short enough that a page still comes at once.
pub(crate) const BRIEFLY: Duration = Duration::from_millis(200);

pub(crate) type Reply = Result<Value, PageError>;

#[derive(Default)]
pub(crate) struct GatewayCalls(Mutex<VecDeque<Arc<Call>>>);

pub(crate) struct Call {
    /// Only this very key finds the call, and not a later one with its name.
    key: Arc<Key>,
    name: String,
    /// What was typed, to show again beside an error.
    pub form: Params,
    pub started: Instant,
    reply: watch::Sender<Option<(Reply, Instant)>>,
}

impl GatewayCalls {
    /// Gives the key's earlier call of this name in place of a new one, unless the gateway was away for that.
    pub(crate) fn start(
        &self,
        key: &Arc<Key>,
        name: &str,
        form: &Params,
        work: impl Future<Output = Reply> + Send + 'static,
    ) -> Result<Arc<Call>, PageError> {
        let mut calls = self.lock();
        calls.retain(|call| !(call.is(key, name) && call.may_work_later()));
        if let Some(earlier) = calls.iter().find(|call| call.is(key, name)) {
            return Ok(earlier.clone());
        }
        let own = calls.iter().filter(|call| Arc::ptr_eq(&call.key, key));
        if own.filter(|call| call.ended().is_none()).count() >= MAX_RUNNING_PER_KEY {
            let detail = format!(
                "{MAX_RUNNING_PER_KEY} of your key's previews and orders are running, which is the limit; \
                 try again when one has ended"
            );
            return Err(PageError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "rate_limited",
                detail,
            ));
        }
        let call = Arc::new(Call {
            key: key.clone(),
            name: name.into(),
            form: form.clone(),
            started: Instant::now(),
            reply: watch::Sender::new(None),
        });
        let sender = call.reply.clone();
        tokio::spawn(async move { sender.send_replace(Some((work.await, Instant::now()))) });
        calls.push_front(call.clone());
        if calls.len() > MAX_KEPT
            && let Some(oldest) = calls.iter().rposition(|call| call.ended().is_some())
        {
            calls.remove(oldest);
        }
        Ok(call)
    }

    pub(crate) fn find(&self, key: &Arc<Key>, name: &str) -> Option<Arc<Call>> {
        self.lock().iter().find(|call| call.is(key, name)).cloned()
    }

    /// Forgets the call if it ended at least `age` ago.
    pub(crate) fn forget(&self, key: &Arc<Key>, name: &str, age: Duration) {
        let is_old = |call: &Call| call.ended().is_some_and(|ended| ended.elapsed() >= age);
        self.lock()
            .retain(|call| !(call.is(key, name) && is_old(call)));
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Arc<Call>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Call {
    /// `None` if the gateway has not answered by then.
    pub(crate) async fn wait<T: DeserializeOwned>(
        &self,
        patience: Duration,
    ) -> Option<Result<T, PageError>> {
        let mut replies = self.reply.subscribe();
        let answered = tokio::time::timeout(patience, replies.wait_for(Option::is_some)).await;
        let (reply, _) = answered.ok()?.ok()?.clone()?;
        let odd =
            |fault| PageError::unavailable(format!("the gateway runs another build: {fault}"));
        Some(reply.and_then(|value| serde_json::from_value(value).map_err(odd)))
    }

    /// Takes a field out of the reply, so that only one request ever gets it.
    pub(crate) fn take_secret(&self, field: &str) -> Option<Value> {
        let mut secret = None;
        self.reply.send_modify(|reply| {
            if let Some((Ok(Value::Object(fields)), _)) = reply {
                secret = fields.remove(field);
            }
        });
        secret
    }

    /// Whether it failed for a cause that passes, and so may or may not have been carried out.
    pub(crate) fn may_work_later(&self) -> bool {
        matches!(&*self.reply.borrow(), Some((Err(error), _))
            if error.status.is_server_error() || error.status == StatusCode::TOO_MANY_REQUESTS)
    }

    fn ended(&self) -> Option<Instant> {
        self.reply.borrow().as_ref().map(|(_, ended)| *ended)
    }

    fn is(&self, key: &Arc<Key>, name: &str) -> bool {
        Arc::ptr_eq(&self.key, key) && self.name == name
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use serde_json::json;

    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    #[tokio::test]
    async fn a_name_is_called_once_for_each_key_unless_the_gateway_was_away() {
        let calls = GatewayCalls::default();
        let form = Params::parse(b"").unwrap();
        let [first, namesake] = [(); 2].map(|()| Arc::new(Key::root()));
        let answer = async |key, reply| {
            let call = calls.start(key, "a", &form, ready(reply)).unwrap();
            call.wait::<u8>(LONG).await.unwrap().ok()
        };
        assert_eq!(
            answer(&first, Err(PageError::unavailable("away"))).await,
            None
        );
        assert_eq!(answer(&first, Ok(json!(1))).await, Some(1));
        assert_eq!(answer(&first, Ok(json!(2))).await, Some(1));
        assert_eq!(answer(&namesake, Ok(json!(3))).await, Some(3));
    }

    #[tokio::test]
    async fn running_calls_are_limited_for_each_key_and_never_forgotten() {
        let calls = GatewayCalls::default();
        let form = Params::parse(b"").unwrap();
        let [busy, other] = [(); 2].map(|()| Arc::new(Key::root()));
        for number in 0..=MAX_RUNNING_PER_KEY {
            let started = calls.start(&busy, &number.to_string(), &form, pending());
            assert_eq!(started.is_ok(), number < MAX_RUNNING_PER_KEY);
        }
        for number in 0..MAX_KEPT {
            let call = calls.start(&other, &number.to_string(), &form, ready(Ok(json!(0))));
            call.unwrap().wait::<u8>(LONG).await;
        }
        calls.forget(&busy, "0", Duration::ZERO);
        assert!(calls.find(&busy, "0").is_some() && calls.find(&other, "0").is_none());
    }
}

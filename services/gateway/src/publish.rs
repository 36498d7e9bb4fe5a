//! `POST /v1/events`.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Extension, Json,
    extract::{Request, State},
    http::StatusCode,
};
use futures_util::future::try_join_all;
use tollgate_engine::admission::Candidate;
use tollgate_events::{
    Id, Set,
    answer::{Answer, Answers, PartitionPosition, Rejection, Status, Verdict},
    diagnose::quote,
    input::{Input, Unfit},
    limits::REQUEST_EVENTS,
    split::Splitter,
};
use tollgate_runtime::{LogError, Partition, Unavailable};

use crate::{Gateway, body, problem::Problem, routes::Key};

/// Above this, checking a body would hold up other requests on the same thread.
const CHECKED_IN_PLACE_BYTES: usize = 32 * 1024;

/// An event of the request, with the line that it starts on.
type Checked = (u64, Result<Candidate, Unfit>);

/// The events of a request that go to one partition, in order.
#[derive(Default)]
struct Share {
    /// For each candidate: its place in the request, its id and its line.
    slots: Vec<(usize, Id, u64)>,
    candidates: Vec<Candidate>,
}

pub(crate) async fn events(
    State(gateway): State<Arc<Gateway>>,
    Extension(Key(key)): Extension<Key>,
    request: Request,
) -> Result<(StatusCode, Json<Answers>), Problem> {
    if let Some(query) = request.uri().query().filter(|query| !query.is_empty()).map(quote) {
        body::discard(request).await;
        return Err(Problem::bad_request(format!("this route takes no parameters, and was given {query}")));
    }
    let (body, _memory) = body::read(request, &gateway.memory).await?;
    let checked = if body.len() <= CHECKED_IN_PLACE_BYTES {
        check(&body)?
    } else {
        let checking = tokio::task::spawn_blocking(move || check(&body));
        checking.await.map_err(|_| Unavailable("the gateway is stopping".into()))??
    };
    let answers = store(&gateway, checked, key).await?;
    let status = match answers.results.iter().filter(|answer| answer.status == Status::Rejected).count() {
        0 => StatusCode::OK,
        rejected if rejected == answers.results.len() => StatusCode::UNPROCESSABLE_ENTITY,
        _ => StatusCode::MULTI_STATUS,
    };
    Ok((status, Json(answers)))
}

fn check(body: &[u8]) -> Result<Vec<Checked>, Problem> {
    let pieces = Splitter::new(body).map_while(Result::ok).take(REQUEST_EVENTS + 1);
    let checked: Vec<_> = pieces.map(|piece| (piece.line, piece.event().map(Candidate::new))).collect();
    if checked.len() > REQUEST_EVENTS {
        return Err(Problem::too_large(format!(
            "a request has {REQUEST_EVENTS} events at most; nothing was stored"
        )));
    }
    Ok(checked)
}

async fn store(
    gateway: &Gateway,
    checked: Vec<Checked>,
    key: Arc<tollgate_engine::admission::Key>,
) -> Result<Answers, LogError> {
    place_new_worlds(gateway, &checked).await?;

    let mut results = vec![None; checked.len()];
    let mut shares = BTreeMap::<Partition, Share>::new();
    for (index, (line, candidate)) in checked.into_iter().enumerate() {
        let routed = candidate.and_then(|candidate| {
            let event = candidate.event();
            let unknown =
                || Unfit { id: Some(event.id.clone()), rejection: Rejection::unknown_world(&event.world) };
            Ok((gateway.control.partition_of(&event.world).ok_or_else(unknown)?, candidate))
        });
        match routed {
            Ok((partition, candidate)) => {
                let share = shares.entry(partition).or_default();
                share.slots.push((index, candidate.event().id.clone(), line));
                share.candidates.push(candidate);
            }
            Err(Unfit { id, rejection }) => {
                results[index] = Some(Answer::new(id, line, Verdict::Rejected(rejection)))
            }
        }
    }

    let (writers, key) = (&gateway.writers, &key);
    let storing = shares.into_iter().map(|(partition, Share { slots, candidates })| async move {
        let town =
            candidates.iter().any(|candidate| Input::concerns_town(candidate.event().body.type_name()));
        writers
            .queue(partition, candidates, Some(key.clone()), false)
            .await?
            .stored()
            .await
            .map(|stored| (partition, town, slots, stored))
    });
    let mut positions = Vec::new();
    for (partition, town, slots, stored) in try_join_all(storing).await? {
        positions.push(PartitionPosition { partition, position: stored.tip.position, town });
        for ((index, id, line), (verdict, _)) in slots.into_iter().zip(stored.verdicts) {
            results[index] = Some(Answer::new(Some(id), line, verdict));
        }
    }
    Ok(Answers { results: results.into_iter().flatten().collect(), positions })
}

/// A world gets its partition before its `world.created` is stored. This also brings the control log up to
/// its tip, so that a world still without one is surely unknown.
async fn place_new_worlds(gateway: &Gateway, checked: &[Checked]) -> Result<(), LogError> {
    let events = checked.iter().filter_map(|(_, candidate)| candidate.as_ref().ok()).map(Candidate::event);
    let unplaced: Vec<_> =
        events.filter(|event| gateway.control.partition_of(&event.world).is_none()).collect();
    if unplaced.is_empty() {
        return Ok(());
    }
    let creations = unplaced.iter().filter(|event| matches!(event.body, Input::WorldCreated(_)));
    let created: Set<&Id> = creations.map(|event| &event.world).collect();
    gateway.control.place(&Vec::from_iter(created), &gateway.placements).await
}

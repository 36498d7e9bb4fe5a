//! Under other rules an input raises other follow-ups. Each that really arose keeps its recorded place.

use std::{borrow::Cow, collections::VecDeque};

use tollgate_clock::Offsets;
use tollgate_engine::Services;
use tollgate_events::{
    Id, Set,
    derived::{Derived, DerivedBody},
    input::{Event, Record},
};

/// By world and id: those that only this side has raised. They come before the next input, as in `eval`.
#[derive(Default)]
pub(super) struct Unplaced(VecDeque<(Id, Id)>);

impl Unplaced {
    /// `caused` and `happened` are this side's events for one input, and the real ones.
    pub(super) fn note(&mut self, caused: &[Derived], happened: &[Derived]) {
        let real = Set::from_iter(happened.iter().filter_map(raised_by));
        let own = caused
            .iter()
            .filter_map(|event| Some((&event.world, raised_by(event)?)));
        let own = own.filter(|(_, id)| !real.contains(id));
        self.0
            .extend(own.map(|(world, id)| (world.clone(), id.clone())));
    }

    pub(super) fn next(&mut self, services: &Services, offsets: &Offsets) -> Option<Record> {
        let (world, id) = self.0.pop_front()?;
        let event = pending(services, &world, &id)?;
        let at = event.at;
        Some(Record {
            utc_offset_s: offsets.at(at),
            ..Record::bare(event, at)
        })
    }
}

/// `input` as this side takes it. `None` for a follow-up that did not arise here.
pub(super) fn adapt<'a>(services: &Services, input: Cow<'a, Record>) -> Option<Cow<'a, Record>> {
    if input.event.body.news().is_none() {
        return Some(input);
    }
    let event = pending(services, &input.event.world, &input.event.id)?;
    Some(Cow::Owned(Record {
        event,
        ..input.into_owned()
    }))
}

fn pending(services: &Services, world: &Id, id: &Id) -> Option<Event> {
    let found = services
        .follow_ups()
        .find_map(|raised| raised.find(world, id));
    found.cloned().map(Event::from)
}

fn raised_by(event: &Derived) -> Option<&Id> {
    match &event.body {
        DerivedBody::FollowUpRaised(raised) => Some(&raised.follow_up),
        _ => None,
    }
}

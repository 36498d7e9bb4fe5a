//! One row for what an import gave a player in both services, since a whole population is imported at once.

use tollgate_events::{
    Id, Timestamp,
    derived::{Derived, DerivedBody},
    input::Record,
    to_json,
};
use uuid::Uuid;

use crate::{
    column::Jsonb,
    copy::{ByPlayer, OfPlayer},
    database::Transaction,
    error::Error,
    rows::row,
};

row! {
    struct ImportRow {
        position: i64,
        at: Timestamp,
        received_at: Timestamp,
        world: Id,
        player: Option<Id>,
        cause: Id,
        server: Option<Id>,
        meta: Option<Jsonb>,
        skills_position: Option<i64>,
        skills_id: Option<Uuid>,
        skills: Option<String>,
        jobs_position: Option<i64>,
        jobs_id: Option<Uuid>,
        jobs: Option<String>,
    }
}

impl OfPlayer for ImportRow {
    fn player(&self) -> Option<&str> {
        self.player.as_deref()
    }
}

#[derive(Default)]
pub(super) struct Imports(ByPlayer<ImportRow>);

impl Imports {
    /// Takes a `skills.imported` or a `jobs.imported`. The two events of one import come one after the other.
    pub(super) fn add(&mut self, position: i64, input: &Record, event: Derived) {
        let is_skills = matches!(event.body, DerivedBody::SkillsImported(_));
        let joins_latest = self.0.last_mut().is_some_and(|row| {
            let part = if is_skills { &row.skills } else { &row.jobs };
            part.is_none()
                && (&row.world, &row.player, &row.cause, row.at)
                    == (&event.world, &event.player, &event.cause, event.at)
        });
        if !joins_latest {
            self.0.push(ImportRow {
                position,
                at: event.at,
                received_at: input.received_at,
                world: event.world,
                player: event.player,
                cause: event.cause,
                server: input.event.server.clone(),
                meta: input.event.meta.as_ref().map(Jsonb::of),
                skills_position: None,
                skills_id: None,
                skills: None,
                jobs_position: None,
                jobs_id: None,
                jobs: None,
            });
        }
        let row = self.0.last_mut().expect("a row was found or added");
        if is_skills {
            row.skills_position = Some(position);
            row.skills_id = Some(event.id);
            row.skills = Some(to_json(&event.body));
        } else {
            row.jobs_position = Some(position);
            row.jobs_id = Some(event.id);
            row.jobs = Some(to_json(&event.body));
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.0.held_bytes()
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.0.write(transaction, "imports").await
    }
}

//! A world's rule book, and the professions in it.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use tollgate_payout::view::{ProfessionsPage, RulesView, Topic};

use super::{
    forwarded::Forwarded,
    paging::{PageParameters, page_number},
    reader::WorldReader,
};
use crate::{extract::Query, problem::Problem, state::Gateway};

pub(crate) async fn rules(
    State(gateway): State<Arc<Gateway>>,
    Path(world): Path<String>,
) -> Result<Json<Forwarded<RulesView<'static>>>, Problem> {
    let reader = WorldReader::new(&gateway, &world).await?;
    Ok(Json(Forwarded::new(
        reader.ask_in_turn(Topic::Rules).await?,
    )))
}

pub(crate) async fn professions(
    State(gateway): State<Arc<Gateway>>,
    Path(world): Path<String>,
    Query(parameters): Query<PageParameters>,
) -> Result<Json<Forwarded<ProfessionsPage<'static>>>, Problem> {
    let page = page_number(parameters.page)?;
    let reader = WorldReader::new(&gateway, &world).await?;
    Ok(Json(Forwarded::new(
        reader.ask_in_turn(Topic::Professions { page }).await?,
    )))
}

//! Leaderboards, by wallet or by XP, as the views rank them.

use maud::html;
use serde::Deserialize;
use tollgate_events::{Amount, diagnose::quote};

use crate::{
    csv_table::{CsvCell, CsvTable},
    error::PageError,
    format::{humanize, rounded_beside, share},
    layout::{Page, render},
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{
        Column::*, Pagination, ROWS_PER_PAGE, card_with, cell, empty_state, meter, sims_filter,
        table,
    },
};

/// Each of these queries gives a board's rows with `score` and `standing`, for the world `$1` and
/// the currency, profession or skill `$2`.
const WEALTH: &str = "SELECT *, balance AS score, NULL AS standing
    FROM tollgate.wealth_leaderboard WHERE (world, currency) = ($1, $2)";
const PROFESSION: &str = "SELECT *, xp AS score,
    (SELECT rank FROM tollgate.player_professions
     WHERE (world, player, profession) = ($1, board.player, $2)) AS standing
    FROM tollgate.profession_leaderboard AS board WHERE (world, profession) = ($1, $2)";
const SKILL: &str = "SELECT *, xp AS score, 'level ' || level AS standing
    FROM tollgate.skill_leaderboard WHERE (world, skill) = ($1, $2)";

#[derive(Deserialize)]
struct Board {
    section: String,
    name: String,
}

#[derive(Deserialize)]
struct BoardEntry {
    #[serde(flatten)]
    who: PlayerRef,
    place: i64,
    score: Amount,
    standing: Option<String>,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let world = request.world.id.as_str();
    let board = request.params.get("board").unwrap_or("wealth");
    let sql = "SELECT section, name FROM entries WHERE world = $1
        AND section IN ('professions', 'skills') ORDER BY section, place";
    let boards: Vec<Board> = request.db.rows(sql, &[&world]).await?;
    let is_listed = boards.iter().any(|subject| subject.key() == board);
    let (source, subject, title, unit) = match board.split_once(':') {
        None if board == "wealth" => (
            WEALTH,
            request.world.currency.as_str(),
            "Wealth".into(),
            request.world.currency.as_str(),
        ),
        Some(("professions", name)) if is_listed => (PROFESSION, name, humanize(name), "Job XP"),
        Some(("skills", name)) if is_listed => (SKILL, name, humanize(name), "Skill XP"),
        _ => {
            return Err(PageError::not_found(format!(
                "this world has no leaderboard {}",
                quote(board)
            )));
        }
    };
    let pagination = Pagination::of(&request.params, "page", ROWS_PER_PAGE)?;
    let rank = if request.params.with_sims()? {
        "rank"
    } else {
        "rank_without_sims"
    };
    let sql = format!(
        "SELECT player, name, sim, score, standing, {rank} AS place FROM ({source}) AS board
         WHERE {rank} - $4::bigint BETWEEN 1 AND $3::bigint ORDER BY {rank}"
    );
    let mut entries: Vec<BoardEntry> = request
        .db
        .rows(
            &sql,
            &[&world, &subject, &pagination.limit, &pagination.offset],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut entries);
    let best = entries.first().map(|entry| entry.score).unwrap_or_default();
    let rows = entries.iter().map(|entry| {
        let who = html! {
            (entry.who.link(&request))
            @if let Some(standing) = &entry.standing { " " small { (humanize(standing)) } }
        };
        [
            cell(entry.place),
            who,
            meter("accent", share(entry.score, best)),
            rounded_beside(entry.score, best),
        ]
    });
    let when_empty = empty_state(
        "Nobody is on this board",
        "Players show here once they have taken part.",
    );
    let list = table(
        [Text("Rank"), Text("Player"), ExtraText(""), Number(unit)],
        rows,
        when_empty,
    );
    let csv = request.csv_link("leaderboard", &title, || {
        let row = |BoardEntry {
                       who, place, score, ..
                   }: &BoardEntry| {
            [
                CsvCell::number(place),
                CsvCell::text(&who.player),
                CsvCell::text(who.name.as_deref().unwrap_or_default()),
                CsvCell::number(score),
            ]
        };
        CsvTable::new(["rank", "player", "name", "score"], entries.iter().map(row))
    });
    let body = html! {
        form.filters {
            label {
                span { "Board" }
                select name="board" {
                    option value="wealth" { "Wealth" }
                    @for group in boards.chunk_by(|one, next| one.section == next.section) {
                        optgroup label=(humanize(&group[0].section)) {
                            @for subject in group {
                                option value=(subject.key()) selected[subject.key() == board] {
                                    (humanize(&subject.name))
                                }
                            }
                        }
                    }
                }
            }
            (sims_filter(&request.params))
            button { "Apply" }
        }
        div #board.board { (card_with(&title, "", csv, html! { (list) (pager) })) }
    };
    let lead = html! { "Who leads by wallet, profession or skill." };
    render(
        request,
        Page {
            section: "/leaderboards",
            title: "Leaderboards".into(),
            lead,
            body,
        },
    )
}

impl Board {
    fn key(&self) -> String {
        format!("{}:{}", self.section, self.name)
    }
}

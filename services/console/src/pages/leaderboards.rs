//! Leaderboards, by wallet or by XP. Ties go by player id, as they do in the views.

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

/// Each of these queries gives `player`, `score` and `standing` for the world `$1` and the
/// currency, profession or skill `$2`.
const WEALTH: &str = "SELECT player, coalesce(balance, 0) AS score, NULL AS standing, name, sim
    FROM players
    LEFT JOIN balances ON (owner, balances.world, kind, currency) = (player, $1, 'player', $2)
    WHERE players.world = $1";
const PROFESSION: &str = "SELECT player, xp AS score,
    coalesce(rank, (SELECT rank FROM ranks WHERE (world, place) = ($1, 1))) AS standing,
    name, sim
    FROM jobs JOIN players USING (world, player) WHERE (world, profession) = ($1, $2)";
const SKILL: &str = "SELECT player, xp AS score,
    'level ' || greatest(level, (SELECT first_level FROM worlds WHERE world = $1)) AS standing,
    name, sim
    FROM skills JOIN players USING (world, player) WHERE (world, skill) = ($1, $2)";

#[derive(Deserialize)]
struct Board {
    section: String,
    name: String,
}

#[derive(Deserialize)]
struct BoardEntry {
    #[serde(flatten)]
    who: PlayerRef,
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
    let sims = request.params.with_sims()?;
    let sql = format!(
        "{source} AND ($3 OR sim IS NOT TRUE) ORDER BY score DESC, player LIMIT $4 OFFSET $5"
    );
    let mut entries: Vec<BoardEntry> = request
        .db
        .rows(
            &sql,
            &[
                &world,
                &subject,
                &sims,
                &pagination.limit,
                &pagination.offset,
            ],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut entries);
    let ranked = || (pagination.offset + 1..).zip(&entries);
    let best = entries.first().map(|entry| entry.score).unwrap_or_default();
    let rows = ranked().map(|(rank, entry)| {
        let who = html! {
            (entry.who.link(&request))
            @if let Some(standing) = &entry.standing { " " small { (humanize(standing)) } }
        };
        [
            cell(rank),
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
        let row = |(rank, BoardEntry { who, score, .. }): (i64, &BoardEntry)| {
            [
                CsvCell::number(rank),
                CsvCell::text(&who.player),
                CsvCell::text(who.name.as_deref().unwrap_or_default()),
                CsvCell::number(score),
            ]
        };
        CsvTable::new(["rank", "player", "name", "score"], ranked().map(row))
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

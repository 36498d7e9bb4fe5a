//! Leaderboards, by wallet or by XP. Ties go by player id, as they do in the views.

use maud::html;
use serde::Deserialize;
use tollgate_events::{Amount, diagnose::quote};

use crate::{
    charts::{Cell, Sheet},
    format::{rounded_beside, share, words},
    layout::Page,
    trouble::Trouble,
    visit::{Reply, Visit},
    widgets::{
        Column::*, PAGE_ROWS, Paging, Who, card_with, cell, empty, meter, sims_choice, table,
    },
};

/// Each gives the `player`, `score` and `standing` of the world `$1` in the subject `$2`.
const WEALTH: &str = "SELECT player, coalesce(balance, 0) AS score, NULL AS standing, name, sim FROM players
                      LEFT JOIN balances ON (owner, balances.world, kind, currency) = (player, $1, 'player', $2)
                      WHERE players.world = $1";
const PROFESSION: &str = "SELECT player, xp AS score, coalesce(rank, (SELECT rank FROM ranks WHERE (world, place) = ($1, 1))) AS standing,
                                 name, sim
                          FROM jobs JOIN players USING (world, player) WHERE (world, profession) = ($1, $2)";
const SKILL: &str = "SELECT player, xp AS score, 'level ' || greatest(level, (SELECT first_level FROM worlds WHERE world = $1)) AS standing,
                            name, sim
                     FROM skills JOIN players USING (world, player) WHERE (world, skill) = ($1, $2)";

#[derive(Deserialize)]
struct Subject {
    section: String,
    name: String,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(flatten)]
    who: Who,
    score: Amount,
    standing: Option<String>,
}

pub(crate) async fn page(visit: Visit) -> Reply {
    let world = visit.world.id.as_str();
    let board = visit.params.get("board").unwrap_or("wealth");
    let sql = "SELECT section, name FROM entries WHERE world = $1 AND section IN ('professions', 'skills') ORDER BY section, place";
    let subjects: Vec<Subject> = visit.store.rows(sql, &[&world]).await?;
    let is_listed = subjects.iter().any(|subject| subject.board() == board);
    let (source, subject, title, unit) = match board.split_once(':') {
        None if board == "wealth" => (
            WEALTH,
            visit.world.currency.as_str(),
            "Wealth".into(),
            visit.world.currency.as_str(),
        ),
        Some(("professions", name)) if is_listed => (PROFESSION, name, words(name), "Job XP"),
        Some(("skills", name)) if is_listed => (SKILL, name, words(name), "Skill XP"),
        _ => {
            return Err(Trouble::not_found(format!(
                "this world has no leaderboard {}",
                quote(board)
            )));
        }
    };
    let paging = Paging::of(&visit.params, "page", PAGE_ROWS)?;
    let sims = visit.params.with_sims()?;
    let sql = format!(
        "{source} AND ($3 OR sim IS NOT TRUE) ORDER BY score DESC, player LIMIT $4 OFFSET $5"
    );
    let mut entries: Vec<Entry> = visit
        .store
        .rows(
            &sql,
            &[&world, &subject, &sims, &paging.limit, &paging.offset],
        )
        .await?;
    let pager = paging.cut(&visit.params, &mut entries);
    let ranked = || (paging.offset + 1..).zip(&entries);
    let best = entries.first().map(|entry| entry.score).unwrap_or_default();
    let rows = ranked().map(|(rank, entry)| {
        let who = html! { (entry.who.link(&visit)) @if let Some(standing) = &entry.standing { " " small { (words(standing)) } } };
        [cell(rank), who, meter("accent", share(entry.score, best)), rounded_beside(entry.score, best)]
    });
    let otherwise = empty(
        "Nobody is on this board",
        "Players show here once they have taken part.",
    );
    let list = table(
        [Text("Rank"), Text("Player"), ExtraText(""), Number(unit)],
        rows,
        otherwise,
    );
    let csv = visit.csv_link("leaderboard", &title, || {
        let row = |(rank, Entry { who, score, .. }): (i64, &Entry)| {
            [
                Cell::number(rank),
                Cell::text(&who.player),
                Cell::text(who.name.as_deref().unwrap_or_default()),
                Cell::number(score),
            ]
        };
        Sheet::new(["rank", "player", "name", "score"], ranked().map(row))
    });
    let body = html! {
        form.filters {
            label {
                span { "Board" }
                select name="board" {
                    option value="wealth" { "Wealth" }
                    @for group in subjects.chunk_by(|one, next| one.section == next.section) {
                        optgroup label=(words(&group[0].section)) {
                            @for subject in group { option value=(subject.board()) selected[subject.board() == board] { (words(&subject.name)) } }
                        }
                    }
                }
            }
            (sims_choice(&visit.params))
            button { "Apply" }
        }
        div #board.board { (card_with(&title, "", csv, html! { (list) (pager) })) }
    };
    let lead = html! { "Who leads by wallet, profession or skill." };
    visit.show(Page {
        section: "/leaderboards",
        title: "Leaderboards".into(),
        lead,
        body,
    })
}

impl Subject {
    fn board(&self) -> String {
        format!("{}:{}", self.section, self.name)
    }
}

//! Generates the SQL function that puts a stored reason into words, from the templates that the services use.

use std::collections::BTreeSet;

use postgres_protocol::escape::escape_literal;
use tollgate_events::derived::{NEAREST, Sentence, TemplatePart, sentences, template_parts};

/// `tollgate_store.sentence(type, data)`. It gives the reason code if no sentence fits, and null for a type with none.
pub(crate) fn function() -> String {
    let cases = String::from_iter(sentences().map(case));
    let nearest = concatenation(NEAREST, "data");
    let with_reason = sentences().filter(|sentence| sentence.reason.is_some());
    let types_with_reason = text_array(BTreeSet::from_iter(
        with_reason.flat_map(|sentence| sentence.types),
    ));
    let body = format!(
        "DECLARE
    reason text := data ->> 'reason';
    args jsonb := data -> 'args';
BEGIN
    RETURN coalesce(CASE
{cases}    END || coalesce({nearest}, ''), CASE WHEN type = ANY ({types_with_reason}) THEN reason END);
END"
    );
    // In PL/pgSQL, because Postgres would copy a SQL function's whole body into the plan of every query.
    format!(
        "CREATE OR REPLACE FUNCTION tollgate_store.sentence(type text, data jsonb) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS {};\n",
        escape_literal(&body)
    )
}

fn case(sentence: &Sentence) -> String {
    let reason = match sentence.reason {
        Some(reason) => format!("reason = {}", escape_literal(reason)),
        None => "reason IS NULL".into(),
    };
    format!(
        "        WHEN {reason} AND type = ANY ({}) AND args ?& {} THEN {}\n",
        text_array(sentence.types),
        text_array(sentence.args),
        concatenation(sentence.template, "args"),
    )
}

/// The template's parts are joined once, so nothing in an argument is ever read as a placeholder.
fn concatenation(template: &str, arguments: &str) -> String {
    let parts = template_parts(template).map(|part| match part {
        TemplatePart::Text(text) => escape_literal(text),
        TemplatePart::Argument(name) => format!("({arguments} ->> {})", escape_literal(name)),
    });
    Vec::from_iter(parts).join(" || ")
}

fn text_array<'a>(texts: impl IntoIterator<Item = &'a &'static str>) -> String {
    let literals = Vec::from_iter(texts.into_iter().map(|text| escape_literal(text)));
    format!("ARRAY[{}]::text[]", literals.join(", "))
}

//! Reason codes and their arguments become sentences on the way out.
#![cfg(test)]

use serde_json::json;
use tollgate_events::{
    Edition, Id,
    derived::{DerivedBody, RefusalReason, SkipReason, refuse, sentences},
    to_json,
};

fn stored(data: serde_json::Value) -> DerivedBody {
    DerivedBody::parse("request.refused", &data.to_string())
        .unwrap()
        .unwrap()
}

#[test]
fn every_reason_has_a_sentence_and_no_sentence_hides_a_later_one() {
    let refusals = RefusalReason::ALL
        .iter()
        .map(|reason| ("request.refused", reason.as_str()));
    let skips = SkipReason::ALL
        .iter()
        .map(|reason| ("payout.skipped", reason.as_str()));
    for (type_name, reason) in refusals.chain(skips) {
        let own: Vec<_> = sentences()
            .filter(|sentence| {
                sentence.types.contains(&type_name) && sentence.reason == Some(reason)
            })
            .collect();
        assert!(!own.is_empty(), "{reason}");
        for (index, sentence) in own.iter().enumerate() {
            let hides = own[..index]
                .iter()
                .find(|earlier| earlier.args.iter().all(|name| sentence.args.contains(name)));
            assert!(hides.is_none(), "{hides:?} hides {sentence:?}");
        }
    }
}

#[test]
fn the_log_gets_the_arguments_and_a_game_gets_the_sentence_too() {
    let known = [Id::literal("booster"), Id::literal("third_slot")];
    let body =
        DerivedBody::RequestRefused(refuse::unknown_item("boster").suggesting("boster", &known));
    assert_eq!(
        to_json(&body),
        r#"{"reason":"unknown_item","args":{"item":"boster"},"nearest":"booster"}"#
    );
    assert_eq!(
        json!(body.in_words())["message"],
        "there is no item `boster`; did you mean `booster`?"
    );
}

#[test]
fn an_argument_is_never_read_as_a_template() {
    let refusal = refuse::wrong_parent("{parent}", "}{perk");
    assert_eq!(refusal.message(), "`{parent}` comes under `}{perk`");
}

#[test]
fn a_stored_sentence_is_shown_as_it_was_stored() {
    let data = json!({ "reason": "wallet_frozen", "message": "in other words" });
    assert_eq!(json!(stored(data.clone()).in_words()), data);
}

#[test]
fn an_audit_passes_over_only_edition_1s_sentences_and_the_nearest_id() {
    let is_same = |edition, recorded| {
        let recorded = stored(recorded);
        let mut decided = DerivedBody::RequestRefused(refuse::unknown_item("hat"));
        decided.adopt_wording(&recorded, edition);
        decided == recorded
    };
    let sentence = json!({ "reason": "unknown_item", "message": "in other words" });
    assert!(is_same(Edition::One, sentence.clone()));
    assert!(!is_same(Edition::Two, sentence));
    assert!(!is_same(
        Edition::One,
        json!({ "reason": "already_owned", "message": "" })
    ));
    for edition in Edition::ALL.iter().copied() {
        assert!(is_same(
            edition,
            json!({ "reason": "unknown_item", "args": { "item": "hat" }, "nearest": "hut" })
        ));
        assert!(!is_same(
            edition,
            json!({ "reason": "unknown_item", "args": { "item": "cap" } })
        ));
        assert!(!is_same(
            edition,
            json!({ "reason": "unknown_item", "args": { "item": "hat" }, "message": "forged" })
        ));
    }
}

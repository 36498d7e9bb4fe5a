//! Sims under books other than the default.

use super::*;

/// Each action's share of the workers' actions, in percent.
fn shares(events: &[Event]) -> Map<&str, usize> {
    let mut counts = Map::<&str, usize>::default();
    for event in events {
        if let (Input::ActionPerformed(action), Some(sim)) = (&event.body, &event.player)
            && (sim.starts_with("worker") || sim.starts_with("farmer"))
        {
            *counts.entry(&action.action).or_default() += 1;
        }
    }
    let all: usize = counts.values().sum();
    counts
        .values_mut()
        .for_each(|count| *count = *count * 100 / all);
    counts
}

const TINY: &str = r#"
    remove = ["actions", "professions", "shop", "items", "tiers"]
    progression.preset = "off"
    professions.scribe = {}
    professions.idler = {}
    [actions]
    copy = { profession = "scribe", pay = 4 }
    bind = { profession = "scribe", pay = 4, weight = 50 }
    gild = { profession = "scribe", pay = 8 }
    blot = { profession = "scribe", pay = -4 }
    doze = { profession = "scribe", pay = 2, weight = 0 }
    seal = { profession = "scribe", pay = 4, rank = "legend" }
"#;

#[test]
fn every_kind_of_sim_is_paid_under_each_template() {
    for name in ["luanti", "minecraft", "farming"] {
        let report = play(&plan(20, "1", template(name)), 1).report;
        assert_eq!(report.refusals, Default::default(), "{name}");
        for (who, line) in report.lines.iter().filter(|(_, line)| line.seconds > 0) {
            let least = match who.as_str() {
                "cheat_breaker" => 0,
                _ if who.starts_with("cheat") => 1,
                _ => 9 * line.skipped_actions + 1,
            };
            assert!(line.paid_actions >= least, "{name}: {who} {line:?}");
        }
        assert!(report.lines["field_hunter"].seconds > 0, "{name}");
        assert!(report.sinks.contains_key("spend:repairs"), "{name}");
    }
}

#[test]
fn the_names_of_tiers_change_nothing() {
    let rules = Knowledge::new(None).unwrap().payout;
    // Each tier takes the name of the next.
    let names = Vec::from_iter(rules.tiers.keys());
    let renamed = |tier: &Id| names[(rules.tiers.get_index_of(tier).unwrap() + 1) % names.len()];
    let tiers = Map::from_iter(rules.tiers.iter().map(|(tier, pay)| (renamed(tier), pay)));
    let actions = rules.actions.iter();
    let actions = Map::from_iter(
        actions.map(|(id, entry)| (id, json!({ "tier": entry.tier.as_ref().map(renamed) }))),
    );
    let book = json!({ "tiers": tiers, "actions": actions });
    let bytes = |rules| json_lines(&play(&plan(20, "1", rules), 1).events[1..]);
    assert!(bytes(Some(book)) == bytes(None));
}

#[test]
fn how_often_goes_by_a_stated_weight_or_else_by_pay() {
    let Played { events, report } = play(&plan(20, "1", toml(TINY)), 2);
    let mut shares = shares(&events);
    shares.sort_keys();
    assert!(shares.keys().eq(&["bind", "copy", "gild"]), "{shares:?}");
    // The weights are 50, 100 and 25.
    for (action, share) in [("bind", 28), ("copy", 57), ("gild", 14)] {
        assert!(shares[action].abs_diff(share) <= 4, "{shares:?}");
    }
    assert_eq!(report.refusals, Default::default());
    for who in ["field_hunter", "cheat_macro", "cheat_afk_farm"] {
        assert!(report.lines[who].paid_actions > 0, "{who}");
    }
}

#[test]
fn with_no_catalogue_everyone_lives_in_towns() {
    let empty = "remove = ['actions', 'professions']\nprogression.preset = 'off'";
    let report = play(&plan(20, "1", toml(empty)), 1).report;
    assert_eq!(report.lines["resident"].sims, 20);
    assert_eq!(report.refusals, Default::default());
}

//! The desk in a real browser, on a phone.

use serde_json::json;

use super::{MARKUP, balances, new_token, world};
use crate::{console::browser::Browser, harness::until};

#[test]
fn support_works_a_case_by_clicking_and_what_they_type_stays_text() {
    let (stack, _) = world(json!({ "support": { "approve_above": { "coin": 1000 } } }));
    let desk = new_token(&stack, "desk --role support --world w --daily-cap 5000");
    let browser = Browser::open(&stack);
    browser.resize(390);
    let sign_in = |token: &str| {
        browser.go(stack
            .run(&["console", "--world", "w", "--token", token])
            .ok()
            .trim())
    };
    let looks_right = || {
        let found = "[document.documentElement.scrollWidth > document.documentElement.clientWidth, \
            document.querySelectorAll('main img:not(.brand img)').length]";
        assert_eq!(
            browser.evaluate(found),
            json!([false, 0]),
            "{}",
            browser.evaluate("location.href")
        );
    };
    let confirm = |status: &str| {
        browser.fill("[name=reason]", MARKUP);
        looks_right();
        browser.click("#confirm");
        assert_eq!(browser.texts("#status"), [status]);
        looks_right();
    };
    // SQL is a moment behind the gateway.
    let open_when = |path: &str, words: &str| {
        until("the page has caught up", || {
            stack.page(path).contains(words)
        });
        browser.go(path);
        looks_right();
    };
    sign_in(&desk);

    let player = "/console/w/players/dup";
    for (action, shown) in [("freeze", "frozen"), ("ban", "banned")] {
        browser.go(player);
        browser.click(&format!("#{action}"));
        confirm("Done");
        open_when(player, &format!(r#"id="{shown}""#));
        let said = browser.texts(&format!("#{shown}")).concat();
        assert!(said.contains("by desk") && said.ends_with(MARKUP), "{said}");
    }
    for (action, back) in [("unban", "ban"), ("unfreeze", "freeze")] {
        browser.click(&format!("#{action}"));
        confirm("Done");
        open_when(player, &format!(r#"id="{back}""#));
    }

    browser.click("#reverse");
    browser.find("#confirm");
    browser.click("[name=follow]");
    browser.click("#preview");
    browser.click("#spared [value=smith]");
    browser.click("#charge");
    browser.find("form[method=post] [name=charge]");
    confirm("Done");
    assert_eq!(balances(&stack, ["dup", "mule", "smith"]), ["0", "0", "0"]);
    open_when("/console/w/staff-log", "/desk/undo");
    browser.click_link("Undo");
    confirm("Done");
    assert_eq!(
        balances(&stack, ["dup", "mule", "smith"]),
        ["100", "700", "100"]
    );

    browser.go("/console/w/players/ash");
    browser.click("#refund");
    browser.fill("[name=amount]", "1 200");
    confirm("Waits for approval");
    sign_in(&stack.settings["TOLLGATE_TOKEN"]);
    browser.go("/console/w/approvals");
    looks_right();
    assert!(browser.texts(".terms")[0].contains(MARKUP));
    browser.fill("[name=reason]", "seen");
    browser.click("[value=approve]");
    assert_eq!(browser.texts("#status"), ["Done"]);
    assert_eq!(balances(&stack, ["ash"]), ["1200"]);
    open_when("/console/w/staff-log", "approved by <bdi>root");

    browser.go("/console/-/keys");
    looks_right();
    browser.fill("[name=name]", "ann");
    browser.fill("[name=worlds]", MARKUP);
    browser.click("#create");
    assert!(browser.texts("#new-token")[0].starts_with("tg_"));
    browser.click("#back");
    browser.find("#keys");
    looks_right();
    browser.click("[aria-label='Revoke ann']");
    browser.click("#confirm");
    assert_eq!(browser.texts("#key-history .badge")[0], "revoked");
    assert_eq!(browser.complaints(), json!([]));
    stack.assert_audits_clean();
}

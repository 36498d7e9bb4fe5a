//! The form for a new key.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde_json::{Value, json};
use tollgate_engine::admission::check_key;
use tollgate_events::{Amount, Id, Role, diagnose};
use tollgate_protocol::key::Key;
use tollgate_support::typed_amount;

use super::super::fields::{Fault, Form, post_form, read};
use crate::{layout::KEYS_PATH, params::Params, widgets::select_field};

pub(super) fn draw(id: &Id, form: Form) -> Markup {
    let roles = Role::ALL.iter().map(|role| (role.as_str(), role.as_str()));
    let fields = html! {
        (form.fault())
        div.columns {
            (form.required("Name", "name", "Of a-z, 0-9, _ and -. Give each person their own key."))
            (select_field("Role", "role", form.typed.get("role").unwrap_or("support"), roles))
        }
        div.columns {
            (form.optional("Worlds", "worlds", "With commas between them."))
            (form.optional("World prefix", "prefix", "A game or admin key may create these."))
        }
        (form.checkbox("Every world, now and later", "all_worlds"))
        div.columns {
            (form.optional("Daily cap", "cap", "The most of a world's own currency that it gives in a day."))
            (form.optional("Grants for", "grants", "Reasons, with commas. Support with a cap gets “refund” by default."))
        }
        div.columns {
            (form.optional("Another currency", "currency", ""))
            (form.optional("Its daily cap", "currency_cap", ""))
            (form.optional("Grants it for", "currency_grants", ""))
        }
        (form.optional("Events and reads a second", "rate", "Left empty, it is 10,000, and an admin has no limit."))
        (form.checkbox("It is also a NATS login, with a stream of its worlds' events", "nats"))
        (form.checkbox("That stream starts at its worlds' start", "from_start"))
        div.buttons { button #create.primary { "Create the key" } }
    };
    post_form(KEYS_PATH, id, fields)
}

pub(super) fn read_key(typed: &Params) -> Result<Key, Fault> {
    let is_ticked = |name| typed.get(name) == Some("true");
    let allowance = |cap, grants| -> Result<Value, Fault> {
        let cap = read_cap(typed, cap)?;
        let mut grants = read_list(typed, grants)?;
        // As `tollgate keys create` does, since a cap with no reason would allow no refund.
        if typed.get("role") == Some("support") && cap.is_some() && grants.is_empty() {
            grants.push(Id::literal("refund"));
        }
        Ok(json!({ "daily_cap": cap, "grants": grants }))
    };
    let own = allowance("cap", "grants")?;
    let other = allowance("currency_cap", "currency_grants")?;
    let currencies = match (read::<Id>(typed, "currency")?, other["daily_cap"].is_null()) {
        (Some(currency), false) => BTreeMap::from([(currency, other)]),
        (Some(_), true) => {
            return Err(Fault::in_field(
                "currency_cap",
                "another currency needs its own cap",
            ));
        }
        (None, true) if typed.get("currency_grants").is_none() => BTreeMap::new(),
        (None, _) => return Err(Fault::in_field("currency", "name the currency")),
    };
    let rate = typed.number::<u32>("rate");
    let key = json!({
        "key": read::<Id>(typed, "name")?.ok_or_else(|| Fault::in_field("name", "give a name"))?,
        "role": typed.get("role"),
        "worlds": read_list(typed, "worlds")?,
        "all_worlds": is_ticked("all_worlds"),
        "create_prefix": read::<Id>(typed, "prefix")?,
        "daily_cap": own["daily_cap"],
        "grants": own["grants"],
        "currencies": currencies,
        "rate": rate.map_err(|_| Fault::in_field("rate", "a rate is a whole number in digits, such as 500"))?,
        "nats": is_ticked("nats"),
        "from_start": is_ticked("from_start"),
    });
    let key =
        diagnose::parse(&key.to_string()).map_err(|fault| Fault::of_form(fault.to_string()))?;
    check_key(&key).map_err(Fault::of_form)?;
    Ok(key)
}

fn read_cap(typed: &Params, field: &'static str) -> Result<Option<Amount>, Fault> {
    let cap = typed.get(field).map(typed_amount::parse).transpose();
    cap.map_err(|fault| Fault::in_field(field, fault))
}

fn read_list(typed: &Params, field: &'static str) -> Result<Vec<Id>, Fault> {
    let items = typed
        .get(field)
        .unwrap_or_default()
        .split(',')
        .map(str::trim);
    let ids = items.filter(|item| !item.is_empty()).map(str::parse);
    ids.collect::<Result<_, String>>()
        .map_err(|fault| Fault::in_field(field, fault))
}

//! Numbers, times and codes as people read them.

use maud::{Markup, Render, html};
use serde::Deserialize;
use tollgate_events::Amount;

/// A time as Postgres gives it in the world's zone.
#[derive(Clone, Deserialize)]
pub(crate) struct LocalTime(String);

impl LocalTime {
    pub(crate) fn text(&self) -> String {
        self.0.get(..19).unwrap_or(&self.0).replace('T', " ")
    }
}

impl Render for LocalTime {
    fn render(&self) -> Markup {
        html! { time datetime=(self.0) { (self.text()) } }
    }
}

/// Shows an amount with every decimal.
pub(crate) fn exact(amount: Amount) -> Markup {
    html! { data value=(amount) { (grouped(amount)) } }
}

/// To two decimals, or whole from ten thousand up. The exact amount is in the tooltip.
pub(crate) fn rounded(amount: Amount) -> Markup {
    rounded_beside(amount, amount)
}

/// Rounds an amount as the `largest` of its column is rounded, so that the digits line up.
pub(crate) fn rounded_beside(amount: Amount, largest: Amount) -> Markup {
    html! { data value=(amount) title=(grouped(amount)) { (text_beside(amount, largest)) } }
}

pub(crate) fn rounded_text(amount: Amount) -> String {
    text_beside(amount, amount)
}

fn text_beside(amount: Amount, largest: Amount) -> String {
    let millionths = amount.millionths();
    let unit = match (millionths.abs(), largest.millionths().abs()) {
        (..10_000, _) => return grouped(amount),
        (..1_000_000, _) | (_, ..10_000_000_000) => 10_000,
        _ => 1_000_000,
    };
    let text = grouped(Amount::from_millionths(
        (millionths + millionths.signum() * unit / 2) / unit * unit,
    ));
    if text
        .rsplit_once('.')
        .is_some_and(|(_, decimals)| decimals.len() == 1)
    {
        text + "0"
    } else {
        text
    }
}

/// Shows an amount as `shown` does, with a sign and a colour.
pub(crate) fn signed(amount: Amount, shown: fn(Amount) -> Markup) -> Markup {
    let is_gain = amount > Amount::ZERO;
    html! { span.gain[is_gain].loss[amount < Amount::ZERO] { @if is_gain { "+" } (shown(amount)) } }
}

pub(crate) fn count(number: u64) -> Markup {
    exact(whole(number))
}

pub(crate) fn whole(number: u64) -> Amount {
    Amount::whole(number.into())
}

/// Loses precision, so it is for drawing and never for sums.
pub(crate) fn float(amount: Amount) -> f64 {
    amount.millionths() as f64 / 1e6
}

/// `part` of `whole`, from 0 to 1.
pub(crate) fn share(part: Amount, whole: Amount) -> f64 {
    if whole > Amount::ZERO {
        (float(part) / float(whole)).clamp(0.0, 1.0)
    } else {
        0.0
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

fn grouped(amount: Amount) -> String {
    let text = amount.to_string();
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or(("", text.as_str()), |digits| ("−", digits));
    let (whole, decimals) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let groups: Vec<_> = whole
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    format!("{sign}{}{decimals}", groups.join(","))
}

/// A code such as `placed_block`, as "Placed block".
pub(crate) fn humanize(code: &str) -> String {
    if code == "afk" {
        "AFK".into()
    } else {
        capitalized(&code.replace(['_', '.'], " "))
    }
}

pub(crate) fn sentence(text: &str) -> String {
    format!("{}.", capitalized(text))
}

/// A message as a sentence, with what it quotes in backticks set as code.
pub(crate) fn message(text: &str) -> Markup {
    html! {
        @for (nth, part) in sentence(text).split('`').enumerate() {
            @if nth % 2 == 1 { code { bdi { (part) } } } @else { (part) }
        }
    }
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_groups_digits_and_never_hides_a_small_amount() {
        for (amount, shown) in [
            ("0", "0"),
            ("0.000004", "0.000004"),
            ("12.5", "12.50"),
            ("999.995", "1,000"),
            ("-1234.567", "−1,234.57"),
            ("1234567.5", "1,234,568"),
        ] {
            assert_eq!(amount.parse().map(rounded_text).as_deref(), Ok(shown));
        }
    }
}

//! Amounts as people type them.

use tollgate_events::{Amount, diagnose::quote, limits::AMOUNT_COINS};

const MAX_CHARACTERS: usize = 40;
/// Each of these may stand between thousands. The last two are what spreadsheets put there.
const SEPARATORS: [char; 7] = [',', ' ', '_', '\'', '’', '\u{a0}', '\u{202f}'];

/// Reads `1500`, `1,500.25` or `1 500`. What could mean two amounts is refused, and never guessed at.
pub fn parse(typed: &str) -> Result<Amount, String> {
    let text = typed.trim();
    let fault = |why: &str| Err(format!("{} {why}", quote(text)));
    if text.is_empty() {
        return Err("give an amount, such as 1500 or 12.50".into());
    }
    if text.chars().count() > MAX_CHARACTERS {
        return fault("is too long for an amount");
    }
    if text.starts_with(['-', '−']) {
        return fault("is below zero; to take coins back, reverse the event that gave them");
    }
    let unsigned = text.strip_prefix('+').unwrap_or(text);
    let is_known = |own: char| own.is_ascii_digit() || own == '.' || SEPARATORS.contains(&own);
    if !unsigned.chars().all(is_known) || !unsigned.chars().any(|own| own.is_ascii_digit()) {
        return fault("is not a number; write digits only, such as 1500 or 12.50, with no unit");
    }
    let (whole, decimals) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let groups = Vec::from_iter(whole.split(SEPARATORS));
    let could_lead = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    let is_grouped = could_lead(groups[0]) && groups[1..].iter().all(|group| group.len() == 3);
    if (groups.len() > 1 && !is_grouped) || !decimals.bytes().all(|byte| byte.is_ascii_digit()) {
        return fault(
            "is unclear; put a point before decimals, and commas only between thousands, as in 1,234.50",
        );
    }
    if could_lead(whole) && decimals.len() == 3 {
        let small = match decimals.strip_suffix('0') {
            Some(shorter) => format!("{whole}.{shorter}"),
            None => format!("{whole}.{decimals}0"),
        };
        return fault(&format!(
            "could mean two amounts; write {whole}{decimals} or {small}"
        ));
    }
    if decimals.trim_end_matches('0').len() > 6 {
        return fault("has more than six decimals");
    }
    match format!("0{}.{decimals}0", groups.concat()).parse() {
        Ok(Amount::ZERO) => fault("is zero; an amount must be above that"),
        Ok(amount) if amount <= Amount::whole(AMOUNT_COINS.into()) => Ok(amount),
        _ => fault("is above the limit of 1,000,000,000,000"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_one_meaning_is_read() {
        for (typed, meant) in [
            ("1500", "1500"),
            (" 1,500 ", "1500"),
            ("1 234 567.5", "1234567.5"),
            ("90\u{202f}000", "90000"),
            ("1'000", "1000"),
            ("+12.50", "12.5"),
            (".5", "0.5"),
            ("7.", "7"),
            ("0.125", "0.125"),
            ("1.2500", "1.25"),
            ("1,000.125", "1000.125"),
            ("1000000000000", "1000000000000"),
        ] {
            assert_eq!(parse(typed), meant.parse(), "{typed}");
        }
    }

    #[test]
    fn anything_else_is_refused_with_its_cause() {
        for (typed, cause) in [
            (" ", "give an amount"),
            ("12,5", "unclear"),
            ("0,500", "unclear"),
            ("1.234,56", "unclear"),
            ("1.000.000", "unclear"),
            ("1.500", "write 1500 or 1.50"),
            ("1.234", "write 1234 or 1.2340"),
            ("5k", "no unit"),
            ("$5", "no unit"),
            ("1e3", "not a number"),
            (".", "not a number"),
            ("-5", "below zero"),
            ("0.00", "zero"),
            ("0.1234567", "six decimals"),
            ("1000000000000.1", "above the limit"),
            (&"9".repeat(39), "above the limit"),
            (&"9".repeat(41), "too long"),
        ] {
            let fault = parse(typed).unwrap_err();
            assert!(fault.contains(cause), "{typed}: {fault}");
        }
    }
}

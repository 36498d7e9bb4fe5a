//! Whether an action's facts are those that a bonus asks for.

use tollgate_events::{
    Amount,
    diagnose::{Checked, require},
    input::{Fact, Facts},
    limits,
};

pub(crate) fn are_met(wanted: &Facts, given: Option<&Facts>) -> bool {
    wanted.iter().all(|(name, wanted)| {
        let given = given.and_then(|given| given.get(name));
        let is_wanted = |given| wanted.values().iter().any(|wanted| is_same(wanted, given));
        given.is_some_and(|given| given.values().iter().any(is_wanted))
    })
}

/// A table's cell or a scripting language may turn any value into text, so text is read as the other side's kind.
fn is_same(wanted: &Fact, given: &Fact) -> bool {
    match (wanted, given) {
        (Fact::Flag(flag), Fact::Text(text)) | (Fact::Text(text), Fact::Flag(flag)) => {
            let word = if *flag { "true" } else { "false" };
            text.as_str().eq_ignore_ascii_case(word)
        }
        (Fact::Number(_), _) | (_, Fact::Number(_)) => {
            number(wanted).is_some_and(|wanted| number(given) == Some(wanted))
        }
        _ => wanted == given,
    }
}

/// To the nearest millionth, since games send floats.
fn number(fact: &Fact) -> Option<Amount> {
    let text = match fact {
        Fact::Number(number) => number.as_str(),
        Fact::Text(text) => text.as_str(),
        Fact::Flag(_) | Fact::List(_) => return None,
    };
    Amount::nearest(text).ok().map(|(amount, _)| amount)
}

pub(crate) fn check(wanted: &Facts) -> Checked {
    let too_many = format!("has over {} values, the limit", limits::FACTS);
    require(wanted.size() <= limits::FACTS, &[], too_many)?;
    wanted.iter().try_for_each(|(name, fact)| {
        let never = "is empty, so the bonus can never apply";
        require(!fact.values().is_empty(), &[name], never)?;
        // Postgres reads each book as `jsonb`, which does not take every exponent.
        let is_plain = |value: &Fact| match value {
            Fact::Number(written) => {
                !written.as_str().contains(['e', 'E']) && written.as_str().parse::<Amount>().is_ok()
            }
            _ => true,
        };
        let odd = "a number here has up to 30 digits, six decimals and no exponent";
        require(fact.values().iter().all(is_plain), &[name], odd)
    })
}

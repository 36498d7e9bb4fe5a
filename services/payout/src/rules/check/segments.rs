use tollgate_decider::check::{above_zero, each, known, share};
use tollgate_events::{
    Factor, Map,
    diagnose::{Checked, Fault, quote, require},
};

use super::capped_professions;
use crate::rules::{Rules, Segment};

/// A purchase, and an action under a cap, may look at each.
const MAX_SEGMENTS: usize = 100;

pub(super) fn all(rules: &Rules) -> Checked {
    if let Some((name, _)) = rules.segments.get_index(MAX_SEGMENTS) {
        let message = format!("the book has over {MAX_SEGMENTS} segments, the limit");
        return Err(Fault::value(&["segments", name], message));
    }
    each("segments", &rules.segments, |entry| segment(rules, entry))?;
    let mut drawn = Map::<_, u32>::default();
    for (name, segment) in &rules.segments {
        let experiment = segment.experiment.as_ref().unwrap_or(name);
        let total = drawn.entry(experiment).or_default();
        *total += segment.share.map_or(0, Factor::ten_thousandths);
        require(
            *total <= Factor::ONE.ten_thousandths(),
            &["segments", name, "share"],
            format!(
                "the shares of the experiment {} add up to over 1",
                quote(experiment)
            ),
        )?;
    }
    Ok(())
}

fn segment(rules: &Rules, segment: &Segment) -> Checked {
    segment
        .share
        .map_or(Ok(()), |part| share(part, &["share"]))?;
    require(
        segment.experiment.is_none() || segment.share.is_some(),
        &["experiment"],
        "needs a `share`",
    )?;
    (segment.new_for_s).map_or(Ok(()), |age_s| above_zero(age_s, &["new_for_s"]))?;
    for item in segment.prices.keys() {
        if rules.ware(item).is_none() {
            known(&rules.shop, item, "shop item", &["prices", item])?;
        }
    }
    let mut caps = segment.caps.iter();
    caps.try_for_each(|caps| capped_professions(rules, caps))
}

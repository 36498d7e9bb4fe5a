//! Keeps users' text from turning its neighbours round.
//!
//! `bdi` isolates right-to-left letters, but a stray U+2069 ends it early, and a title or a drawing cannot have one.

/// Shows each control of direction in a page's text as U+FFFD. Attributes and text areas keep theirs, since forms send
/// those back. Maud escapes `<` and `>` everywhere else, so each one here is a tag's.
pub(super) fn without_controls(page: String) -> String {
    if !page.contains(is_control) {
        return page;
    }
    let mut shown = String::with_capacity(page.len());
    for part in page.split_inclusive('<') {
        let (tag, text) = part.split_at(part.find('>').unwrap_or(0));
        shown += tag;
        if tag.starts_with("textarea") {
            shown += text;
        } else {
            shown += &text.replace(is_control, "\u{fffd}");
        }
    }
    shown
}

/// Embeddings, overrides and isolates, and the paragraph separator, which ends them all.
fn is_control(c: char) -> bool {
    matches!(c, '\u{2029}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use maud::html;

    use super::*;

    #[test]
    fn text_loses_its_controls_and_what_a_form_sends_back_does_not() {
        let sent = "<\u{2069}\u{202e}>א";
        let page = |shown| {
            html! { p title=(sent) { bdi { (shown) } } textarea { (sent) } (shown) }.into_string()
        };
        assert_eq!(without_controls(page(sent)), page("<\u{fffd}\u{fffd}>א"));
    }
}

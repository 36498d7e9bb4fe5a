//! The fields of filter forms.

use maud::{Markup, Render, html};

use crate::params::Params;

/// A labelled list in a form. Each option is a value and what is shown for it.
pub(crate) fn select_field<V: AsRef<str>>(
    label: &str,
    name: &str,
    chosen: &str,
    options: impl IntoIterator<Item = (V, impl Render)>,
) -> Markup {
    html! {
        label {
            span { (label) }
            select name=(name) {
                @for (value, shown) in options {
                    option value=(value.as_ref()) selected[value.as_ref() == chosen] { (shown) }
                }
            }
        }
    }
}

pub(crate) fn sims_filter(params: &Params) -> Markup {
    select_field(
        "Sims",
        "sims",
        params.get("sims").unwrap_or("with"),
        [("with", "Included"), ("without", "Left out")],
    )
}

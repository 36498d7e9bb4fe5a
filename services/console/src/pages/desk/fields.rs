//! The fields of the desk's forms, and reading what was typed in them.

use std::str::FromStr;

use axum::http::StatusCode;
use maud::{Markup, html};
use tollgate_events::{Id, Text};

use crate::{error::PageError, format::message, params::Params};

/// The hidden field whose value makes a second submission harmless. It becomes the order's id.
const FORM_ID: &str = "order";

/// What is wrong with a form, and in which field if that is known.
pub(super) struct Fault {
    field: Option<&'static str>,
    pub error: PageError,
}

/// A form as it was typed, with its fault.
#[derive(Clone, Copy)]
pub(super) struct Form<'a> {
    pub typed: &'a Params,
    pub fault: Option<&'a Fault>,
}

impl Fault {
    pub(super) fn in_field(field: &'static str, detail: impl Into<String>) -> Self {
        Self {
            field: Some(field),
            ..Self::of_form(detail)
        }
    }

    pub(super) fn of_form(detail: impl Into<String>) -> Self {
        PageError::new(StatusCode::UNPROCESSABLE_ENTITY, "bad_request", detail).into()
    }
}

impl From<PageError> for Fault {
    fn from(error: PageError) -> Self {
        Self { field: None, error }
    }
}

impl<'a> Form<'a> {
    pub(super) fn new(typed: &'a Params, fault: Option<&'a Fault>) -> Self {
        Self { typed, fault }
    }

    pub(super) fn status(self) -> StatusCode {
        self.fault
            .map_or(StatusCode::OK, |fault| fault.error.status)
    }

    /// The fault that belongs to no one field.
    pub(super) fn fault(self) -> Markup {
        self.fault_in(None)
    }

    pub(super) fn fault_in(self, field: Option<&str>) -> Markup {
        html! {
            @if let Some(fault) = self.fault.filter(|fault| fault.field == field) {
                p #fault.fault role="alert" { (message(&fault.error.detail)) }
            }
        }
    }

    pub(super) fn required(self, label: &str, name: &str, hint: &str) -> Markup {
        self.input(label, name, hint, true)
    }

    pub(super) fn optional(self, label: &str, name: &str, hint: &str) -> Markup {
        self.input(label, name, hint, false)
    }

    pub(super) fn reason(self) -> Markup {
        self.required(
            "Reason",
            "reason",
            "For the staff log, such as a ticket's number.",
        )
    }

    pub(super) fn checkbox(self, label: &str, name: &str) -> Markup {
        html! {
            label.check {
                input type="checkbox" name=(name) value="true"
                    checked[self.typed.get(name) == Some("true")];
                (label)
            }
        }
    }

    /// Passes these fields on as they are.
    pub(super) fn hidden(self, names: &[&str]) -> Markup {
        html! {
            @for name in names {
                @for value in self.typed.all(name) { input type="hidden" name=(name) value=(value); }
            }
        }
    }

    fn input(self, label: &str, name: &str, hint: &str, is_required: bool) -> Markup {
        let is_wrong = self.fault.is_some_and(|fault| fault.field == Some(name));
        html! {
            div.field {
                label {
                    span { (label) }
                    input name=(name) value=[self.typed.get(name)] required[is_required]
                        autocomplete="off" autocapitalize="off" autofocus[is_wrong]
                        aria-invalid=[is_wrong.then_some("true")]
                        aria-describedby=[is_wrong.then_some("fault")];
                }
                (self.fault_in(Some(name)))
                @if !hint.is_empty() { small { (hint) } }
            }
        }
    }
}

/// A form that changes something. `id` is new, unless the form is sent again to retry.
pub(super) fn post_form(url: &str, id: &Id, fields: Markup) -> Markup {
    html! {
        form.stack.desk method="post" action=(url) data-once {
            input type="hidden" name=(FORM_ID) value=(id);
            (fields)
        }
    }
}

pub(super) fn new_form_id() -> Result<Id, PageError> {
    let random = getrandom::u64().map_err(|error| {
        PageError::unavailable(format!("the system gave no randomness: {error}"))
    })?;
    format!("order-{random:016x}")
        .parse()
        .map_err(PageError::unavailable)
}

pub(super) fn form_id(typed: &Params) -> Result<Id, PageError> {
    let id = typed.get(FORM_ID).unwrap_or_default().parse();
    id.map_err(|fault| PageError::bad_request(format!("the form's hidden `{FORM_ID}`: {fault}")))
}

/// Spaces are kept, since an id may have them.
pub(super) fn read<T: FromStr<Err = String>>(
    typed: &Params,
    field: &'static str,
) -> Result<Option<T>, Fault> {
    let parsed = typed.get(field).map(str::parse).transpose();
    parsed.map_err(|fault| Fault::in_field(field, fault))
}

pub(super) fn read_reason(typed: &Params) -> Result<Text, Fault> {
    let reason = match typed.get("reason").unwrap_or_default().trim() {
        "" => Err("give a reason, for whoever reads the staff log".into()),
        reason => reason.parse(),
    };
    reason.map_err(|fault| Fault::in_field("reason", fault))
}

pub(super) fn sent_before() -> Fault {
    let detail = "this form was sent before with other values, so nothing was done now; \
        if you mean this as well, send it again";
    PageError::new(StatusCode::CONFLICT, "conflict", detail).into()
}

//! The page that a browser gets for an error. For a missing sign-in, that is the sign-in form.

use axum::{http::StatusCode, response::Response};
use maud::{Markup, html};

use super::document::plain_page;
use crate::{error::PageError, format::message, session::SIGN_IN_PATH};

/// `return_to` is where a sign-in should lead.
pub(crate) fn error_page(error: &PageError, return_to: Option<&str>) -> Response {
    let title = error.title();
    let detail = message(&error.detail);
    if error.status == StatusCode::UNAUTHORIZED {
        return error.with_status(plain_page("Sign in", sign_in_form(&detail, return_to)));
    }
    let body = html! {
        p.eyebrow { (error.status.as_u16()) }
        h1 { (title) }
        p { (detail) }
        p { a.button href="/console" { "Back to the console" } }
    };
    error.with_status(plain_page(title, body))
}

/// `return_to` is the page that needed a sign-in.
fn sign_in_form(why: &Markup, return_to: Option<&str>) -> Markup {
    html! {
        h1 { "Sign in" }
        p { (why) }
        form.stack method="post" action=(SIGN_IN_PATH) {
            input type="hidden" name="next" value=[return_to];
            label {
                span { "Token" }
                input #token type="password" name="token" required autofocus
                    autocomplete="current-password";
            }
            button.primary { "Sign in" }
        }
        p.muted { "Or run " code { "tollgate console" } " for a link that signs you in." }
    }
}

//! The style sheet, the script and the icon, which are built into the binary.

use std::sync::LazyLock;

use axum::{
    extract::Path,
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    response::{IntoResponse, Response},
};

use crate::error::PageError;

const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/parts.css"),
    include_str!("../assets/charts.css"),
    include_str!("../assets/alerts.css"),
    include_str!("../assets/desk.css"),
    include_str!("../assets/story.css"),
    include_str!("../assets/suspects.css"),
    include_str!("../assets/trace.css")
);
const ASSETS: [(&str, &str, &str); 3] = [
    ("console.css", "text/css; charset=utf-8", STYLE),
    (
        "console.js",
        "text/javascript; charset=utf-8",
        include_str!("../assets/console.js"),
    ),
    (
        "icon.svg",
        "image/svg+xml",
        include_str!("../assets/icon.svg"),
    ),
];

/// A hash of the assets. It is in each asset's URL, so a browser may cache them for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    blake3::hash(ASSETS.map(|(.., content)| content).concat().as_bytes()).to_hex()[..12].to_owned()
});

pub(crate) fn url(name: &str) -> String {
    format!("/console/-/assets/{name}?v={}", *VERSION)
}

pub(crate) async fn serve(Path(name): Path<String>) -> Result<Response, PageError> {
    let (_, kind, content) = ASSETS
        .iter()
        .find(|(own, ..)| *own == name)
        .ok_or_else(PageError::no_page)?;
    Ok((
        [
            (CONTENT_TYPE, *kind),
            (CACHE_CONTROL, "max-age=31536000, immutable"),
        ],
        *content,
    )
        .into_response())
}

//! Tables.

use maud::{Markup, Render, html};

pub(crate) enum Column<'a> {
    Text(&'a str),
    Number(&'a str),
    /// `Extra` columns are hidden on a phone.
    ExtraText(&'a str),
    ExtraNumber(&'a str),
}

/// Gives `when_empty` in place of a table that has no rows.
pub(crate) fn table<const N: usize>(
    columns: [Column; N],
    rows: impl IntoIterator<Item = [Markup; N]>,
    when_empty: Markup,
) -> Markup {
    let columns = columns.map(|column| match column {
        Column::Text(heading) => (heading, None),
        Column::Number(heading) => (heading, Some("number")),
        Column::ExtraText(heading) => (heading, Some("extra")),
        Column::ExtraNumber(heading) => (heading, Some("extra number")),
    });
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return when_empty;
    }
    html! {
        div.scroll {
            table {
                thead {
                    tr {
                        @for (heading, class) in columns {
                            th scope="col" class=[class] { (heading) }
                        }
                    }
                }
                tbody {
                    @for row in rows {
                        tr {
                            @for (cell, (_, class)) in row.iter().zip(columns) {
                                td class=[class] { (cell) }
                            }
                        }
                    }
                }
            }
        }
    }
}

pub(crate) fn cell(content: impl Render) -> Markup {
    content.render()
}

//! The statements, put together from the parts that they share.

use std::sync::LazyLock;

pub(super) static HISTORY: LazyLock<String> =
    LazyLock::new(|| whole(include_str!("sql/history.sql")));
pub(super) static BALANCES: LazyLock<String> =
    LazyLock::new(|| whole(include_str!("sql/balances.sql")));
pub(super) static STATEMENT: LazyLock<String> =
    LazyLock::new(|| whole(include_str!("sql/statement.sql")));

fn whole(sql: &str) -> String {
    sql.replace("{changes}", include_str!("sql/changes.sql"))
        .replace("{is_theirs}", include_str!("sql/is_theirs.sql"))
        .replace("{kind}", include_str!("sql/kind.sql"))
}

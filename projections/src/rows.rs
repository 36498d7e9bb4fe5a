//! Rows whose fields are named as their columns, and the ways to write many at once.

use std::pin::{Pin, pin};

use tokio_postgres::{
    Error, Transaction,
    binary_copy::BinaryCopyInWriter,
    error::SqlState,
    types::{ToSql, Type},
};

/// From this size, a batch gains more from being sorted than the sorting costs.
const SORT_FROM_ROWS: usize = 10_000;

/// Declare one with [`row!`].
pub(crate) trait Row: Sized + Sync {
    const COLUMNS: &[(&str, Type)];

    fn copy_to(
        &self,
        writer: Pin<&mut BinaryCopyInWriter>,
    ) -> impl Future<Output = Result<(), Error>> + Send;

    /// An array for each column.
    fn arrays(rows: &[Self]) -> Vec<Box<dyn ToSql + Send + Sync + '_>>;
}

/// Declares a struct as a [`Row`].
macro_rules! row {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)+ }) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[$field_meta])* $field: $type,)+
        }

        impl $crate::rows::Row for $name {
            const COLUMNS: &[(&str, tokio_postgres::types::Type)] =
                &[$((stringify!($field), <$type as $crate::column::Column>::TYPE)),+];

            async fn copy_to(
                &self,
                writer: std::pin::Pin<&mut tokio_postgres::binary_copy::BinaryCopyInWriter>,
            ) -> Result<(), tokio_postgres::Error> {
                writer.write(&[$(&$crate::column::Column::value(&self.$field)),+]).await
            }

            fn arrays(rows: &[Self]) -> Vec<Box<dyn tokio_postgres::types::ToSql + Send + Sync + '_>> {
                vec![$(Box::new(Vec::from_iter(
                    rows.iter().map(|row| $crate::column::Column::value(&row.$field)),
                ))),+]
            }
        }
    };
}
pub(crate) use row;

/// Adds rows to a table.
pub(crate) async fn copy<R: Row>(
    transaction: &Transaction<'_>,
    table: &str,
    rows: &[R],
) -> Result<(), Error> {
    copy_in_order(transaction, table, Vec::from_iter(rows)).await
}

/// As [`copy`]. A large batch goes in order of player, so that each row's place in that index is near the last one's.
pub(crate) async fn copy_by_player<R: Row>(
    transaction: &Transaction<'_>,
    table: &str,
    rows: &[R],
    player: fn(&R) -> Option<&str>,
) -> Result<(), Error> {
    let mut rows = Vec::from_iter(rows);
    if rows.len() >= SORT_FROM_ROWS {
        rows.sort_by_cached_key(|row| prefix(player(row).unwrap_or_default()));
    }
    copy_in_order(transaction, table, rows).await
}

/// As [`copy`], and says whether the rows were all new. If one was not, none is written.
pub(crate) async fn copy_if_new<R: Row>(
    transaction: &Transaction<'_>,
    table: &str,
    rows: &[R],
) -> Result<bool, Error> {
    transaction.batch_execute("SAVEPOINT new_rows").await?;
    match copy(transaction, table, rows).await {
        Ok(()) => {
            transaction.batch_execute("RELEASE new_rows").await?;
            Ok(true)
        }
        Err(error) if error.code() == Some(&SqlState::UNIQUE_VIOLATION) => {
            transaction
                .batch_execute("ROLLBACK TO new_rows; RELEASE new_rows")
                .await?;
            Ok(false)
        }
        Err(error) => Err(error),
    }
}

/// Inserts rows with `on_conflict`, a clause in which the row that is already there is called `held`.
pub(crate) async fn upsert<R: Row>(
    transaction: &Transaction<'_>,
    table: &str,
    on_conflict: &str,
    rows: &[R],
) -> Result<(), Error> {
    let insert = format!(
        "INSERT INTO {table} AS held ({}) TABLE batch {on_conflict}",
        column_names::<R>()
    );
    execute(transaction, &insert, rows).await
}

/// Runs a statement once. It reads the rows from a table called `batch`.
pub(crate) async fn execute<R: Row>(
    transaction: &Transaction<'_>,
    statement: &str,
    rows: &[R],
) -> Result<(), Error> {
    if rows.is_empty() {
        return Ok(());
    }
    let parameters = (1..)
        .zip(R::COLUMNS)
        .map(|(number, (_, sql_type))| format!("${number}::{sql_type}[]"));
    let statement = format!(
        "WITH batch ({}) AS (SELECT * FROM unnest({}))\n{statement}",
        column_names::<R>(),
        Vec::from_iter(parameters).join(", "),
    );
    let arrays = R::arrays(rows);
    let arrays = Vec::from_iter(arrays.iter().map(|array| &**array as &(dyn ToSql + Sync)));
    transaction.execute(&statement, &arrays).await.map(drop)
}

async fn copy_in_order<R: Row>(
    transaction: &Transaction<'_>,
    table: &str,
    rows: Vec<&R>,
) -> Result<(), Error> {
    if rows.is_empty() {
        return Ok(());
    }
    let statement = format!(
        "COPY {table} ({}) FROM STDIN (FORMAT binary)",
        column_names::<R>()
    );
    let types = Vec::from_iter(R::COLUMNS.iter().map(|(_, sql_type)| sql_type.clone()));
    let sink = transaction.copy_in(&statement).await?;
    let mut writer = pin!(BinaryCopyInWriter::new(sink, &types));
    for row in rows {
        row.copy_to(writer.as_mut()).await?;
    }
    writer.finish().await.map(drop)
}

fn column_names<R: Row>() -> String {
    let names = R::COLUMNS
        .iter()
        .map(|(name, _)| name.trim_start_matches("r#"));
    Vec::from_iter(names).join(", ")
}

/// The first bytes of a text, as a number that sorts as they do.
fn prefix(text: &str) -> u128 {
    let mut bytes = [0; 16];
    let length = text.len().min(bytes.len());
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    u128::from_be_bytes(bytes)
}

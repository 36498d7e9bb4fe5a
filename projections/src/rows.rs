//! Rows whose fields are named as their columns, and statements that take many at once.

use bytes::BytesMut;
use tokio_postgres::types::{ToSql, Type};

use crate::{
    database::{Transaction, array_of},
    error::Error,
};

/// Declare one with [`row!`].
pub(crate) trait Row: Sized + Sync {
    const COLUMNS: &[(&str, Type)];

    fn put_fields(&self, out: &mut BytesMut);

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

            fn put_fields(&self, out: &mut bytes::BytesMut) {
                $($crate::column::Column::put(&self.$field, out);)+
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
    let parameters = (1..=R::COLUMNS.len()).map(|number| format!("${number}"));
    let statement = format!(
        "WITH batch ({}) AS (SELECT * FROM unnest({}))\n{statement}",
        column_names::<R>(),
        Vec::from_iter(parameters).join(", "),
    );
    let arrays = R::arrays(rows);
    let arrays = arrays.iter().map(|array| &**array as &(dyn ToSql + Sync));
    let types = R::COLUMNS.iter().map(|(_, element)| array_of(element));
    let parameters = Vec::from_iter(arrays.zip(types));
    transaction
        .execute_typed(&statement, &parameters)
        .await
        .map(drop)
}

pub(crate) fn column_names<R: Row>() -> String {
    let names = R::COLUMNS
        .iter()
        .map(|(name, _)| name.trim_start_matches("r#"));
    Vec::from_iter(names).join(", ")
}

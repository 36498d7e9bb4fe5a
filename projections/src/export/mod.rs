//! Streams a view to a file.

mod csv;
mod parquet;
mod sink;

pub use self::csv::as_text_cell;

use std::io::Write;

use tokio_postgres::{Row, types::Type};
use tollgate_events::{
    Id,
    diagnose::{quote, suggest},
};

use self::sink::{Column, Sink, identifier};
use crate::{database::Database, error::Error};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Csv,
    Parquet,
}

impl Database {
    /// The rows of a view in the schema `tollgate`, in order of `position` where it has one.
    pub async fn export(
        &self,
        view: &str,
        world: Option<&Id>,
        format: Format,
        out: impl Write + Send,
    ) -> Result<(), Error> {
        let views = self
            .query(
                "SELECT viewname::text FROM pg_views WHERE schemaname = 'tollgate'",
                &[],
            )
            .await?;
        let views = views
            .iter()
            .map(|row| row.try_get(0))
            .collect::<Result<Vec<&str>, _>>()?;
        let view = view.strip_prefix("tollgate.").unwrap_or(view);
        if !views.contains(&view) {
            return Err(Error::Unusable(format!(
                "there is no view {}{}",
                quote(view),
                suggest(view, views)
            )));
        }
        let source = format!("tollgate.{}", identifier(view));
        let describe = "SELECT attname::text, atttypid FROM pg_attribute
                        WHERE attrelid = $1::regclass AND attnum > 0 ORDER BY attnum";
        let mut columns = Vec::new();
        for row in self.query(describe, &[&source]).await? {
            let sql_type = Type::from_oid(row.try_get(1)?).unwrap_or(Type::TEXT);
            columns.push(Column::new(row.try_get(0)?, &sql_type));
        }
        let order = if columns.iter().any(|column| column.name == "position") {
            "ORDER BY source.position"
        } else {
            ""
        };
        let cells = columns
            .iter()
            .map(|column| column.as_text(format))
            .collect::<Vec<_>>()
            .join(", ");
        let query = format!(
            "SELECT {cells} FROM {source} AS source WHERE $1::text IS NULL OR world = $1 {order}"
        );
        match format {
            Format::Csv => {
                self.write_rows(&query, world, csv::Writer::new(&columns, out)?)
                    .await
            }
            Format::Parquet => {
                self.write_rows(&query, world, parquet::Writer::new(&columns, out)?)
                    .await
            }
        }
    }

    /// A line for each of a world's real players, as `import` takes it.
    pub async fn export_states(&self, world: &Id, mut out: impl Write + Send) -> Result<(), Error> {
        let query = "SELECT state::text FROM tollgate.player_states WHERE world = $1 AND NOT sim ORDER BY player";
        let write = |row: Row| Ok(writeln!(out, "{}", row.try_get::<_, &str>(0)?)?);
        self.reading()
            .await?
            .for_each_row(query, &[&world.as_str()], write)
            .await
    }

    async fn write_rows(
        &self,
        query: &str,
        world: Option<&Id>,
        mut sink: impl Sink,
    ) -> Result<(), Error> {
        let write = |row: Row| {
            let cells = (0..row.len()).map(|index| row.try_get(index));
            sink.row(&cells.collect::<Result<Vec<_>, _>>()?)
        };
        self.reading()
            .await?
            .for_each_row(query, &[&world.map(Id::as_str)], write)
            .await?;
        sink.finish()
    }
}

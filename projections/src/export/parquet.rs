use std::{io::Write, sync::Arc};

use parquet::{
    basic::Compression,
    data_type::{BoolType, ByteArrayType, DataType, FixedLenByteArrayType, Int32Type, Int64Type},
    file::{
        properties::WriterProperties,
        writer::{SerializedColumnWriter, SerializedFileWriter},
    },
    schema::parser::parse_message_type,
};
use tollgate_events::{Amount, Timestamp};

use super::sink::{Column, Kind, Sink, unwritable};
use crate::error::Error;

/// A group is held in memory until it is written.
const ROWS_PER_GROUP: usize = 50_000;
const BYTES_PER_GROUP: usize = 32 * 1024 * 1024;

pub(super) struct Writer<'a, W: Write + Send> {
    columns: &'a [Column],
    out: SerializedFileWriter<W>,
    /// By column.
    group: Vec<Vec<Option<String>>>,
    group_bytes: usize,
}

impl<'a, W: Write + Send> Writer<'a, W> {
    pub(super) fn new(columns: &'a [Column], out: W) -> Result<Self, Error> {
        let field = |Column { name, kind }: &Column| match kind {
            Kind::Boolean => format!("optional boolean {name};"),
            Kind::Integer => format!("optional int64 {name};"),
            Kind::Amount => format!("optional fixed_len_byte_array(16) {name} (DECIMAL(38, 6));"),
            Kind::Time => format!("optional int64 {name} (TIMESTAMP(MICROS, true));"),
            Kind::Date => format!("optional int32 {name} (DATE);"),
            Kind::LocalTime => format!("optional int64 {name} (TIMESTAMP(MICROS, false));"),
            Kind::LongNumber | Kind::Text => format!("optional binary {name} (STRING);"),
        };
        let schema = parse_message_type(&format!(
            "message tollgate {{ {} }}",
            columns.iter().map(field).collect::<String>()
        ));
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .build();
        let out = SerializedFileWriter::new(
            out,
            Arc::new(schema.map_err(unwritable)?),
            Arc::new(properties),
        );
        Ok(Self {
            columns,
            out: out.map_err(unwritable)?,
            group: vec![Vec::new(); columns.len()],
            group_bytes: 0,
        })
    }

    fn write_group(&mut self) -> Result<(), Error> {
        self.group_bytes = 0;
        let mut group = self.out.next_row_group().map_err(unwritable)?;
        for (column, cells) in self.columns.iter().zip(&mut self.group) {
            let Some(mut writer) = group.next_column().map_err(unwritable)? else {
                break;
            };
            let cells = &std::mem::take(cells);
            match column.kind {
                Kind::Boolean => put::<BoolType>(&mut writer, cells, |text| Ok(text == "true")),
                Kind::Date => put::<Int32Type>(&mut writer, cells, |text| {
                    text.parse::<i32>().map_err(|error| error.to_string())
                }),
                Kind::Integer | Kind::LocalTime => put::<Int64Type>(&mut writer, cells, |text| {
                    text.parse::<i64>().map_err(|error| error.to_string())
                }),
                Kind::Time => put::<Int64Type>(&mut writer, cells, |text| {
                    text.parse().map(Timestamp::micros)
                }),
                Kind::Amount => put::<FixedLenByteArrayType>(&mut writer, cells, |text| {
                    Ok(text
                        .parse::<Amount>()?
                        .millionths()
                        .to_be_bytes()
                        .to_vec()
                        .into())
                }),
                Kind::LongNumber | Kind::Text => {
                    put::<ByteArrayType>(&mut writer, cells, |text| Ok(text.into()))
                }
            }?;
            writer.close().map_err(unwritable)?;
        }
        group.close().map(drop).map_err(unwritable)
    }
}

impl<W: Write + Send> Sink for Writer<'_, W> {
    fn row(&mut self, cells: &[Option<&str>]) -> Result<(), Error> {
        self.group
            .iter_mut()
            .zip(cells)
            .for_each(|(column, cell)| column.push(cell.map(String::from)));
        self.group_bytes += cells.iter().flatten().map(|cell| cell.len()).sum::<usize>();
        if self.group[0].len() < ROWS_PER_GROUP && self.group_bytes < BYTES_PER_GROUP {
            Ok(())
        } else {
            self.write_group()
        }
    }

    fn finish(mut self) -> Result<(), Error> {
        if !self.group[0].is_empty() {
            self.write_group()?;
        }
        self.out
            .into_inner()
            .map_err(unwritable)?
            .flush()
            .map_err(unwritable)
    }
}

fn put<T: DataType>(
    writer: &mut SerializedColumnWriter,
    cells: &[Option<String>],
    convert: impl Fn(&str) -> Result<T::T, String>,
) -> Result<(), Error> {
    let values = cells
        .iter()
        .flatten()
        .map(|text| convert(text))
        .collect::<Result<Vec<_>, _>>()
        .map_err(unwritable)?;
    let present: Vec<i16> = cells.iter().map(|cell| cell.is_some().into()).collect();
    writer
        .typed::<T>()
        .write_batch(&values, Some(&present), None)
        .map(drop)
        .map_err(unwritable)
}

//! The one table in an `.xlsx` workbook.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, Read, Seek},
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use tollgate_events::diagnose::{printable, quote, suggest};
use zip::ZipArchive;

use crate::{
    Cell, Row, Spool, Table, cell::formula_error, document::PREAMBLE_LINES, records,
    spool::in_temporary_file,
};

/// For the file, for what it unpacks to, and for the cells of its table. A million rows of players fit.
const MAX_BYTES: u64 = 512 << 20;

type Workbook = Xlsx<BufReader<File>>;

/// From the sheet that is `named`, or else from the only visible one whose header has a `known` name.
pub(crate) fn table(bytes: impl Read, named: Option<&str>, known: &[&str]) -> io::Result<Table> {
    // A zip archive is read from its end, and a pipe cannot seek.
    let mut file = tempfile::tempfile().map_err(in_temporary_file)?;
    if io::copy(&mut bytes.take(MAX_BYTES + 1), &mut file)? > MAX_BYTES {
        return Err(too_large());
    }
    check_unpacked_size(&file)?;
    file.rewind()?;
    let mut workbook = Workbook::new(BufReader::new(file)).map_err(damaged)?;

    let mut tables = Vec::new();
    for sheet in sheets(&workbook, named)? {
        tables.extend(header(&mut workbook, &sheet, known)?.map(|header| (sheet, header)));
    }
    let (sheet, (header_line, header)) = match &tables[..] {
        [only] => only,
        [] => {
            let known = known.join(",");
            return Err(invalid(format!("no sheet has a header such as `{known}`")));
        }
        _ => {
            let names = Vec::from_iter(tables.iter().take(10).map(|(sheet, _)| quote(sheet)));
            return Err(invalid(format!(
                "the sheets {} each have a table; choose one with --sheet",
                names.join(", ")
            )));
        }
    };
    let mut spool = Spool::new()?;
    each_row(&mut workbook, sheet, |line, cells| {
        if line > *header_line {
            spool.push(&Row {
                line,
                cells: Ok(cells),
                fault_spreads: false,
            })?;
        }
        Ok(true)
    })?;
    Ok(Table::new(
        header,
        *header_line,
        None,
        Box::new(spool.read()?),
    ))
}

/// By unpacking it, since the sizes that an archive states may be false.
fn check_unpacked_size(file: &File) -> io::Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let mut left = MAX_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let bytes = io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(damaged)?;
        left = left.checked_sub(bytes).ok_or_else(too_large)?;
    }
    Ok(())
}

fn sheets(workbook: &Workbook, named: Option<&str>) -> io::Result<Vec<String>> {
    let all = workbook.sheets_metadata().iter();
    let all = all.filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let chosen = all.clone().filter(|sheet| match named {
        Some(name) => sheet.name.eq_ignore_ascii_case(name),
        None => sheet.visible == SheetVisible::Visible,
    });
    let chosen = Vec::from_iter(chosen.map(|sheet| sheet.name.clone()));
    match named.filter(|_| chosen.is_empty()) {
        Some(name) => {
            let hint = suggest(name, all.map(|sheet| &sheet.name));
            Err(invalid(format!("it has no sheet {}{hint}", quote(name))))
        }
        None => Ok(chosen),
    }
}

/// Found as in CSV, and with its row's number.
fn header(
    workbook: &mut Workbook,
    sheet: &str,
    known: &[&str],
) -> io::Result<Option<(u64, Vec<Cell>)>> {
    let mut top = Vec::new();
    each_row(workbook, sheet, |line, cells| {
        top.push((line, cells));
        Ok((top.len() as u64) < PREAMBLE_LINES)
    })?;
    let is_known = |cell: &&Cell| {
        known
            .iter()
            .any(|name| cell.as_str().eq_ignore_ascii_case(name))
    };
    let with = |names| {
        top.iter()
            .find(|(_, cells)| cells.iter().filter(is_known).count() >= names)
    };
    Ok(with(2).or_else(|| with(1)).cloned())
}

/// Hands over each row that holds anything, with its number, while `take` returns true.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut take: impl FnMut(u64, Vec<Cell>) -> io::Result<bool>,
) -> io::Result<()> {
    let mut reader = match workbook.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(()),
        reader => reader.map_err(damaged)?,
    };
    let mut line = 0;
    let mut cells = Vec::new();
    let mut row_bytes = 0;
    let mut table_bytes = 0;
    while let Some(read) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
        let cell = cell_of(read.value, read.formula.is_some());
        if cell.as_str().is_empty() {
            continue;
        }
        let (row, column) = read.pos;
        let column = column as usize;
        if u64::from(row) + 1 != line {
            if !cells.is_empty() && !take(line, std::mem::take(&mut cells))? {
                return Ok(());
            }
            line = u64::from(row) + 1;
            row_bytes = 0;
        }
        // Many cells can share one text, and a far column stands for all the empty cells before it.
        let bytes = cell.as_str().len() + size_of::<Cell>() * column.saturating_sub(cells.len());
        row_bytes += bytes;
        table_bytes += bytes as u64;
        if row_bytes > records::MAX_BYTES {
            return Err(invalid(format!("row {line} is over 1 MiB, the limit")));
        }
        if table_bytes > MAX_BYTES {
            return Err(too_large());
        }
        cells.resize(cells.len().max(column + 1), Cell::EMPTY);
        cells[column] = cell;
    }
    if !cells.is_empty() {
        take(line, cells)?;
    }
    Ok(())
}

/// The value that the cell holds, and not the way that it is shown.
fn cell_of(value: DataRef, has_formula: bool) -> Cell {
    match value {
        DataRef::Empty if has_formula => Cell::Bad(
            "this formula has no stored result; open the workbook in a spreadsheet and save it"
                .into(),
        ),
        DataRef::Empty => Cell::EMPTY,
        DataRef::String(text) | DataRef::DurationIso(text) => Cell::Bare(text.trim().into()),
        DataRef::SharedString(text) => Cell::Bare(text.trim().into()),
        DataRef::Bool(flag) => Cell::Bare(flag.to_string()),
        DataRef::Int(number) => Cell::Number(number.to_string()),
        DataRef::Float(number) => Cell::Number(number.to_string()),
        // One that states its offset is a time like any other.
        DataRef::DateTimeIso(text) if text.parse::<tollgate_events::Timestamp>().is_ok() => {
            Cell::Bare(text)
        }
        DataRef::DateTimeIso(text) => Cell::Date(text),
        DataRef::DateTime(time) if (0.0..3e6).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            Cell::Date(format!(
                "{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
            ))
        }
        // Outside the calendar, it is a number in a column that has a date's format.
        DataRef::DateTime(time) => Cell::Number(time.as_f64().to_string()),
        DataRef::Error(error) => Cell::Bad(formula_error(&error.to_string())),
    }
}

fn invalid(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}

fn damaged(error: impl Display) -> io::Error {
    let error = printable(&error.to_string());
    invalid(format!(
        "it is a zip archive, and no sound .xlsx workbook ({error}); save it as CSV, or unpack it"
    ))
}

fn too_large() -> io::Error {
    let limit = MAX_BYTES >> 20;
    invalid(format!(
        "the workbook unpacks to over {limit} MiB, the limit; save it as CSV"
    ))
}

//! The decoded cells of a Parquet column, as texts or as numbers.

use std::fmt::Write;
use std::ops::Range;

use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::Result;
use parquet::schema::types::ColumnDescriptor;

/// What the stored values stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    Unsigned,
    /// A whole number of tenths, hundredths and so on.
    Decimal(i32),
    Half,
    Uuid,
    Time,
}

impl Style {
    pub fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType::*;
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Float16), _) => Self::Half,
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Timestamp { .. } | LogicalType::Time { .. }), _) => Self::Time,
            (_, DATE | TIMESTAMP_MILLIS | TIMESTAMP_MICROS) => Self::Time,
            (_, DECIMAL) => Self::Decimal(column.type_scale()),
            (_, UINT_32 | UINT_64) => Self::Unsigned,
            _ if column.physical_type() == Physical::INT96 => Self::Time,
            _ => Self::Plain,
        }
    }
}

/// Only the list that fits the column's type is filled.
pub(crate) struct Cells {
    style: Style,
    wholes: Vec<i64>,
    singles: Vec<f32>,
    doubles: Vec<f64>,
    bytes: Vec<ByteArray>,
    /// Where each row's values end. It is left empty while every row has just one.
    ends: Vec<usize>,
}

impl Cells {
    /// What stands between a list's items in its text.
    pub const ITEM_SEPARATOR: char = '\u{1f}';

    fn empty(style: Style) -> Self {
        let (wholes, singles, doubles, bytes, ends) = Default::default();
        Self { style, wholes, singles, doubles, bytes, ends }
    }

    pub(super) fn new(column: &ColumnDescriptor) -> Self {
        Self::empty(Style::of(column))
    }

    pub(super) fn whole(wholes: Vec<i64>) -> Self {
        Self { wholes, ..Self::empty(Style::Plain) }
    }

    /// Appends at most `rows` rows.
    pub(super) fn read(
        &mut self,
        reader: ColumnReader,
        column: &ColumnDescriptor,
        rows: usize,
    ) -> Result<()> {
        let before = self.value_count();
        let mut levels = Levels { rows, ..Levels::default() };
        let unsigned = self.style == Style::Unsigned;
        let widened = |narrow: i32| if unsigned { i64::from(narrow as u32) } else { narrow.into() };
        match reader {
            ColumnReader::BoolColumnReader(own) => {
                self.wholes.extend(levels.read(own)?.into_iter().map(i64::from))
            }
            ColumnReader::Int32ColumnReader(own) => {
                self.wholes.extend(levels.read(own)?.into_iter().map(widened))
            }
            ColumnReader::Int64ColumnReader(own) => self.wholes.extend(levels.read(own)?),
            ColumnReader::Int96ColumnReader(own) => {
                self.wholes.extend(levels.read(own)?.iter().map(|time| time.to_micros()))
            }
            ColumnReader::FloatColumnReader(own) => self.singles.extend(levels.read(own)?),
            ColumnReader::DoubleColumnReader(own) => self.doubles.extend(levels.read(own)?),
            ColumnReader::ByteArrayColumnReader(own) => self.bytes.extend(levels.read(own)?),
            ColumnReader::FixedLenByteArrayColumnReader(own) => {
                self.bytes.extend(levels.read(own)?.into_iter().map(ByteArray::from))
            }
        }
        let one_each = column.max_rep_level() == 0 && self.value_count() - before >= levels.definitions.len();
        if one_each && self.ends.is_empty() {
            return Ok(());
        }
        if self.ends.is_empty() {
            self.ends.extend(1..=before);
        }
        let mut end = before;
        for (index, &definition) in levels.definitions.iter().enumerate() {
            end += usize::from(definition == column.max_def_level());
            if levels.repetitions.get(index + 1).is_none_or(|&repetition| repetition == 0) {
                self.ends.push(end);
            }
        }
        Ok(())
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        if self.ends.is_empty() { self.value_count() } else { self.ends.len() }
    }

    pub(super) fn value_count(&self) -> usize {
        self.wholes.len() + self.singles.len() + self.doubles.len() + self.bytes.len()
    }

    pub(super) fn text_bytes(&self) -> u64 {
        self.bytes.iter().map(|bytes| bytes.len() as u64).sum()
    }

    /// The values of a row: none for a null, and any number for a list.
    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        match self.ends.get(row) {
            Some(&end) => row.checked_sub(1).map_or(0, |before| self.ends[before])..end,
            None => row..row + 1,
        }
    }

    /// The numbers of a row. What isn't a number is NaN.
    #[inline]
    pub fn numbers(&self, row: usize) -> impl ExactSizeIterator<Item = f32> {
        self.span(row).map(|value| match self.singles.get(value) {
            Some(&single) => single,
            None => self.wide_number(value).unwrap_or(f64::NAN) as f32,
        })
    }

    fn wide_number(&self, value: usize) -> Option<f64> {
        match (self.style, self.bytes.get(value).map(ByteArray::data)) {
            (Style::Half, Some(&[low, high])) => Some(half::f16::from_le_bytes([low, high]).into()),
            (Style::Decimal(scale), _) => Some(self.unscaled(value) as f64 / 10f64.powi(scale)),
            (_, Some(text)) => str::from_utf8(text).ok()?.parse().ok(),
            (_, None) => self.doubles.get(value).copied().or_else(|| Some(*self.wholes.get(value)? as f64)),
        }
    }

    /// A decimal's digits, which bytes hold in two's complement from the highest down.
    fn unscaled(&self, value: usize) -> i128 {
        let Some(bytes) = self.bytes.get(value).map(ByteArray::data) else {
            return self.wholes[value].into();
        };
        let sign = if bytes.first().is_some_and(|&first| first >= 0x80) { -1 } else { 0 };
        bytes.iter().fold(sign, |digits, &byte| digits << 8 | i128::from(byte))
    }

    /// Appends the text of a row, which is empty for a null.
    #[inline]
    pub fn write(&self, row: usize, text: &mut String) {
        for (index, value) in self.span(row).enumerate() {
            if index > 0 {
                text.push(Self::ITEM_SEPARATOR);
            }
            self.write_value(value, text).expect("a string takes any text");
        }
    }

    fn write_value(&self, value: usize, text: &mut String) -> std::fmt::Result {
        match (self.style, self.wholes.get(value), self.bytes.get(value).map(ByteArray::data)) {
            (Style::Decimal(0), ..) => write!(text, "{}", self.unscaled(value)),
            (Style::Unsigned, Some(&whole), _) => write!(text, "{}", whole as u64),
            (Style::Plain | Style::Time, Some(whole), _) => write!(text, "{whole}"),
            (Style::Uuid, _, Some(bytes)) => bytes.iter().enumerate().try_for_each(|(index, byte)| {
                write!(text, "{}{byte:02x}", if [4, 6, 8, 10].contains(&index) { "-" } else { "" })
            }),
            (Style::Plain, _, Some(bytes)) => match str::from_utf8(bytes) {
                Ok(name) => text.write_str(name),
                Err(_) => bytes.iter().try_for_each(|byte| write!(text, "{byte:02x}")),
            },
            // pandas stores a missing number as NaN.
            _ => match (self.singles.get(value), self.wide_number(value)) {
                (Some(single), _) if !single.is_nan() => write!(text, "{single}"),
                (None, Some(double)) if !double.is_nan() => write!(text, "{double}"),
                _ => Ok(()),
            },
        }
    }
}

/// Which values are null, and which start a row.
#[derive(Default)]
struct Levels {
    rows: usize,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Levels {
    fn read<T: DataType>(&mut self, mut reader: ColumnReaderImpl<T>) -> Result<Vec<T::T>> {
        let mut values = Vec::new();
        reader.read_records(
            self.rows,
            Some(&mut self.definitions),
            Some(&mut self.repetitions),
            &mut values,
        )?;
        Ok(values)
    }
}

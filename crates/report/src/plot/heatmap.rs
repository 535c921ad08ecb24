//! A table of positive numbers, each shaded by its place in its column.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Canvas, Drawn, Figure, colour, widest};

const ROW: i32 = 34;
const TOP: i32 = 64;

/// A shaded table.
pub struct Heatmap {
    /// Its caption.
    pub title: String,
    /// The rows' names.
    pub rows: Vec<String>,
    /// The columns' names.
    pub columns: Vec<String>,
    /// A number for each row and column.
    pub values: Vec<Vec<f64>>,
}

impl Heatmap {
    fn left_and_column(&self) -> (i32, i32) {
        (widest(&self.rows) + 24, widest(&self.columns) + 12)
    }
}

impl Figure for Heatmap {
    fn title(&self) -> &str {
        &self.title
    }

    fn size(&self) -> (i32, i32) {
        let (left, width) = self.left_and_column();
        (left + width * self.columns.len() as i32 + 12, TOP + ROW * self.rows.len() as i32 + 12)
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let (left, width) = self.left_and_column();
        canvas.text(&self.title, (self.size().0 / 2, 18), HPos::Center, &BLACK)?;
        for (row, name) in (0..).zip(&self.rows) {
            canvas.text(name, (left - 10, TOP + ROW * row + ROW / 2), HPos::Right, &BLACK)?;
        }
        for (column, name) in self.columns.iter().enumerate() {
            let (x, top) = (
                left + width * column as i32,
                self.values.iter().map(|row| row[column].ln_1p()).fold(1e-9, f64::max),
            );
            canvas.text(name, (x + width / 2, TOP - 14), HPos::Center, &BLACK)?;
            for (row, values) in (0..).zip(&self.values) {
                let (value, y) = (values[column], TOP + ROW * row);
                canvas
                    .part((x + 1, y + 1), (width - 2, ROW - 2))
                    .area
                    .fill(&colour(0).mix(0.05 + 0.6 * value.ln_1p() / top))?;
                let text = if value < 100.0 { format!("{value:.2}") } else { format!("{value:.0}") };
                canvas.text(&text, (x + width / 2, y + ROW / 2), HPos::Center, &BLACK)?;
            }
        }
        Ok(())
    }
}

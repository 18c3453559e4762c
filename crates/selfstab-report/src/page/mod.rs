//! Tables and the sentences around them, written as text, CSV, Markdown or LaTeX.
//!
//! Invariant: whatever a cell or a sentence holds is shown as it is. It never becomes markup, a
//! spreadsheet formula or a terminal's escape sequence.

mod grid;
pub(crate) mod latex;

use selfstab_base::text::one_line;

pub use self::grid::Grid;
use crate::Format;

/// One entry of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Digits, of any length, with or without a sign.
    Number(String),
    /// Any content that is not a number.
    Text(String),
    /// An entry that is left blank.
    Empty,
}

impl Cell {
    /// The text that the entry shows.
    pub fn text(&self) -> &str {
        match self {
            Self::Number(text) | Self::Text(text) => text,
            Self::Empty => "",
        }
    }
}

macro_rules! cell_from {
    ($variant:ident: $($type:ty),+) => {$(
        impl From<$type> for Cell {
            fn from(value: $type) -> Self {
                Self::$variant(value.to_string())
            }
        }
    )+};
}
cell_from!(Number: i32, i64, u32, u64, usize);
cell_from!(Text: &str, String, bool);

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Sentences and tables, in order.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Page {
    blocks: Vec<Block>,
    csv_columns: Vec<(&'static str, Cell)>,
}

#[derive(Clone, Debug)]
enum Block {
    Lines(Vec<String>),
    Grid(Grid),
}

impl Page {
    /// Adds a line to the last paragraph.
    pub fn line(mut self, line: impl Into<String>) -> Self {
        match self.blocks.last_mut() {
            Some(Block::Lines(lines)) => lines.push(one_line(&line.into())),
            _ => self.blocks.push(Block::Lines(vec![one_line(&line.into())])),
        }
        self
    }

    /// Adds each of `lines`.
    pub fn lines(self, lines: impl IntoIterator<Item = impl Into<String>>) -> Self {
        lines.into_iter().fold(self, Self::line)
    }

    /// Makes the next line start a paragraph.
    pub fn paragraph(mut self) -> Self {
        self.blocks.push(Block::Lines(Vec::new()));
        self
    }

    /// Adds a table.
    pub fn grid(mut self, grid: Grid) -> Self {
        self.blocks.push(Block::Grid(grid));
        self
    }

    /// Adds columns that only CSV has, each with one value for all rows. They stand for sentences,
    /// which CSV drops.
    pub fn csv_columns(mut self, columns: impl IntoIterator<Item = (&'static str, Cell)>) -> Self {
        self.csv_columns.extend(columns);
        self
    }

    /// The page, ending in a newline. JSON is the caller's to write.
    pub fn render(&self, format: Format) -> String {
        if format == Format::Csv {
            return self.csv();
        }
        let mut out = String::new();
        for block in
            self.blocks.iter().filter(|it| !matches!(it, Block::Lines(it) if it.is_empty()))
        {
            out.extend((!out.is_empty()).then_some('\n'));
            match (block, format) {
                (Block::Lines(lines), Format::Latex) => latex::write_paragraph(lines, &mut out),
                (Block::Lines(lines), Format::Markdown) => {
                    out.extend(lines.iter().map(|line| markdown_line(line) + "\n"));
                }
                (Block::Lines(lines), _) => out.extend(lines.iter().flat_map(|line| [line, "\n"])),
                (Block::Grid(grid), Format::Latex) => latex::write_grid(grid, &mut out),
                (Block::Grid(grid), Format::Markdown) => grid.write_markdown(&mut out),
                (Block::Grid(grid), _) => grid.write_text(&mut out),
            }
        }
        out
    }

    /// Always exactly one table: the page's first, or else one that holds its sentences.
    fn csv(&self) -> String {
        let mut sentences = Grid::new(["result"]);
        for block in &self.blocks {
            match block {
                Block::Grid(grid) => return grid.csv(&self.csv_columns),
                Block::Lines(lines) => {
                    lines.iter().for_each(|it| sentences.push([it.as_str().into()]))
                }
            }
        }
        sentences.csv(&[])
    }
}

/// `count` and `noun`, in the plural where it needs to be.
pub fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|&~$#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// At the start of a line, a sign or a number and its dot would open a list.
fn markdown_line(text: &str) -> String {
    let mut line = markdown(text.trim_start());
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let markers: &[char] = if digits == 0 { &['-', '+', '='] } else { &['.', ')'] };
    if line[digits..].starts_with(markers) {
        line.insert(digits, '\\');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page() -> Page {
        let mut grid = Grid::new(["name", "k"]);
        grid.push(["=a_b|\\x".into(), (-12).into()]);
        grid.push(["[é,\n\"".into()]);
        Page::default().line("1. <b>\u{1b}").grid(grid)
    }

    #[test]
    fn text_lines_up_and_holds_no_control_character() {
        let expected = "1. <b> \n\nname       k\n=a_b|\\x  -12\n[é, \"\n";
        assert_eq!(page().render(Format::Text), expected);
    }

    #[test]
    fn csv_keeps_numbers_and_disarms_formulas() {
        assert_eq!(page().render(Format::Csv), "name,k\n'=a_b|\\x,-12\n\"[é, \"\"\",\n");
    }

    #[test]
    fn markdown_escapes_markup() {
        let expected = r#"1\. \<b\> 

| name       |   k |
| ---------- | --: |
| =a\_b\|\\x | -12 |
| \[é, "     |     |
"#;
        assert_eq!(page().render(Format::Markdown), expected);
    }

    #[test]
    fn latex_escapes_markup() {
        let latex = page().render(Format::Latex);
        assert!(latex.starts_with("{\\raggedright 1. $<$b$>$ \\par}\n"), "{latex}");
        assert!(latex.contains("=a\\_b$|$\\textbackslash{}x & -12 \\\\\n{[}\\'{e},"), "{latex}");
    }
}

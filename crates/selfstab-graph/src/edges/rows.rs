//! Cuts a list of edges into rows of cells, with one separator for the whole file.
//!
//! The csv crate knows quotes, but not the brackets of Python's tuples and dictionaries, which
//! networkx writes as they are. So a first pass drops comments and *hides* what stands in brackets,
//! by moving it to a private plane of Unicode, from which [`Row::name`] brings it back.

use csv::StringRecord;
use itertools::Itertools;
use selfstab_base::{Error, Fail, text};
use unicode_normalization::UnicodeNormalization;

use super::ERRORS;
use crate::graph::directed;

/// The most lines of a file, without comments. An edge may be on several.
const MAX_LINES: usize = 200_000;

/// The separators, in the order in which they are tried. A space stands for any run of blanks.
const SEPARATORS: [(char, &str); 6] = [
    ('\t', "tabs"),
    (';', "semicolons"),
    (',', "commas"),
    (' ', "spaces"),
    ('|', "bars"),
    ('-', "dashes"),
];

/// Where hidden characters go.
const PLANE: u32 = 0xf_0000;

pub(super) struct Table {
    pub separator: char,
    /// Whether any cell is quoted.
    pub has_quotes: bool,
    /// How many lines stand above the header.
    pub titles: usize,
    /// There is at least one, and each has two cells or more.
    pub rows: Vec<Row>,
}

pub(super) struct Row {
    line: usize,
    /// Without empty ones at the end.
    cells: StringRecord,
}

impl Row {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The cell in this column, with its brackets' contents hidden. It is empty past the end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// The same as a name: in Unicode's composed form, and without Python's quotes.
    pub fn name(&self, column: usize) -> String {
        let name: String = self.cell(column).chars().map(shown).nfc().collect();
        let inside = name.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        inside.map_or(name.clone(), str::to_owned)
    }

    pub fn blame(&self, error: Error) -> Error {
        error.at(format!("line {}", self.line))
    }
}

fn hidden(character: char) -> char {
    let is_special = character.is_ascii_punctuation() || character == ' ' || character == '\t';
    char::from_u32(PLANE + u32::from(character)).filter(|_| is_special).unwrap_or(character)
}

fn shown(character: char) -> char {
    let code = u32::from(character).checked_sub(PLANE).filter(|&code| code < 128);
    code.and_then(char::from_u32).unwrap_or(character)
}

pub(super) fn read(text: &str) -> Result<Table, Error> {
    let lines = lines(text)?;
    let has_quotes = lines.iter().any(|(_, line)| line.contains('"'));
    let mut fitting = None::<(usize, &str)>;
    for (separator, name) in SEPARATORS {
        let mut rows = cut(&lines, separator);
        let is_edge = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
        // Lines of one cell are titles only above a header that leaves no doubt.
        let first =
            rows.iter().position(is_edge).filter(|&first| named_ends(&rows[first]).is_some());
        let titles = rows.drain(..first.unwrap_or(0)).count();
        let is_fit = |row: &Row| if separator == '-' { row.width() == 2 } else { row.width() > 1 };
        let fit = titles + rows.iter().take_while(|row| is_fit(row)).count();
        if fit == lines.len() && rows.iter().any(is_edge) {
            return Ok(Table { separator, has_quotes, titles, rows: without_margin(rows) });
        } else if fit > fitting.map_or(0, |(fit, _)| fit) && fit < lines.len() {
            fitting = Some((fit, name));
        }
    }
    let (number, line) = &lines[fitting.map_or(0, |(fit, _)| fit)];
    let line: String = line.chars().map(shown).collect();
    Err(Error::input(match fitting {
        Some((_, name)) => format!(
            "line {number}: `{line:.40}` is not two names with {name} between them, as the lines \
             above it are; a file has one separator, and an edge on each line"
        ),
        None => format!("line {number}: `{line:.40}` is not an edge, which is two names"),
    }))
}

/// The rows that `separator` makes of `lines`.
fn cut(lines: &[(usize, String)], separator: char) -> Vec<Row> {
    let mut text = lines.iter().map(|(_, line)| line).join("\n");
    if separator == ' ' {
        text = text.replace('\t', " ");
    }
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator as u8).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    let is_filler = |cell: &&str| separator == ' ' && ["", "-", "--"].contains(cell);
    let row = |(record, (line, _)): (StringRecord, &(usize, String))| {
        let mut cells: StringRecord = record.iter().filter(|cell| !is_filler(cell)).collect();
        cells.truncate(cells.len() - cells.iter().rev().take_while(|cell| cell.is_empty()).count());
        Row { line: *line, cells }
    };
    records.zip(lines).map(row).collect()
}

/// `rows` without the empty columns to the left of a spreadsheet's table.
fn without_margin(rows: Vec<Row>) -> Vec<Row> {
    let empty = |row: &Row| row.cells.iter().take_while(|cell| cell.is_empty()).count();
    let margin = rows.iter().map(empty).min().unwrap_or(0);
    rows.into_iter()
        .map(|row| Row { cells: row.cells.iter().skip(margin).collect(), ..row })
        .collect()
}

/// The lines that have any cell, each after its number, without comments and with brackets' contents hidden.
fn lines(text: &str) -> Result<Vec<(usize, String)>, Error> {
    let (mut lines, mut physical) = (Vec::new(), (1..).zip(text.split(text::is_line_end)));
    while let Some((number, line)) = physical.next() {
        let is_error = ERRORS.iter().any(|error| line.starts_with(error));
        if line.trim_start().starts_with(['#', '%']) && !is_error
            || number == 1 && line.starts_with("sep=")
        {
            continue;
        }
        let mut scanner = Scanner::default();
        scanner.scan(line);
        while scanner.is_quoted {
            let unclosed = || Error::input(format!("line {number}: a quote is never closed"));
            scanner.line.push(' ');
            scanner.scan(physical.next().ok_or_else(unclosed)?.1);
        }
        let line = scanner.line.trim_end_matches([' ', '\t', ',', ';']).trim_start_matches(' ');
        if scanner.has_arrow {
            return Err(directed().at(format!("line {number}")));
        } else if lines.len() == MAX_LINES {
            return Err(Error::input("the file has more lines than the limit of 200,000"));
        } else if line.contains(|letter| !" \t,;\"".contains(letter)) {
            lines.push((number, line.to_owned()));
        }
    }
    if lines.is_empty() {
        return Err(Error::input("the graph is empty"));
    }
    let tuples: Option<Vec<_>> =
        lines.iter().map(|(number, line)| Some((*number, inside_tuple(line)?))).collect();
    Ok(tuples.unwrap_or(lines))
}

/// What is in `line`, if all of it is one tuple or list, such as `(0, 1)`.
fn inside_tuple(line: &str) -> Option<String> {
    let inside = line.strip_prefix(['(', '['])?.strip_suffix([')', ']'])?;
    let mut scanner = Scanner::default();
    let cells: String = inside.chars().map(shown).collect();
    // Python puts a string in single quotes, unless it has one.
    scanner.scan(&if cells.contains('"') { cells } else { cells.replace('\'', "\"") });
    inside.chars().all(|letter| hidden(letter) == letter).then_some(scanner.line)
}

/// Copies one line, which goes on for as long as a quote is open.
#[derive(Default)]
struct Scanner {
    line: String,
    is_quoted: bool,
    has_arrow: bool,
}

impl Scanner {
    fn scan(&mut self, mut rest: &str) {
        let mut may_close = true;
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            let follows = |these: &[char]| self.line.is_empty() || self.line.ends_with(these);
            match first {
                '"' if self.is_quoted || follows(&[' ', '\t', ',', ';', '|', '"']) => {
                    // The csv crate takes a quote for one only straight after the separator.
                    let before = self.line.trim_end_matches(' ');
                    if !self.is_quoted && before.ends_with(['\t', ',', ';', '|']) {
                        self.line.truncate(before.len());
                    }
                    self.is_quoted = !self.is_quoted;
                    self.line.push(first);
                }
                _ if first.is_whitespace() && first != '\t' => self.line.push(' '),
                // As a spreadsheet or a word processor may leave them, unseen.
                '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
                '(' | '[' | '{' if may_close && !self.is_quoted => {
                    let end = closing(rest);
                    may_close = end.is_some();
                    self.line.push(first);
                    if let Some(end) = end {
                        self.line.extend(rest[1..end].chars().map(hidden));
                        length = end;
                    }
                }
                _ if self.is_quoted => self.line.push(first),
                '#' if follows(&[' ', '\t']) && self.opens_comment(&rest[1..]) => return,
                '"' => self.line.push(hidden(first)),
                _ => {
                    self.has_arrow |= rest.starts_with("->") || rest.starts_with("<-");
                    self.line.push(first);
                }
            }
            rest = &rest[length..];
        }
    }

    /// Whether a `#` after a blank opens a comment, as in `a,b # note` and `a b #note`, and is not
    /// part of a name, as in `hub,switch #1`.
    fn opens_comment(&self, rest: &str) -> bool {
        let is_spaced = !self.line.contains([',', ';']) && !self.line.trim_end().contains('\t');
        let has_edge =
            self.line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).count() > 1;
        let is_numeral =
            rest.split([',', ';', '\t']).next().is_some_and(|word| is_number(word.trim()));
        has_edge && !is_numeral && (is_spaced || rest.is_empty() || rest.starts_with(' '))
    }
}

/// Where the bracket that opens `text` is closed.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.find(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        depth == 0
    })
}

impl Table {
    /// Refuses `edges` whose `ends` are names only because a second separator was passed over, as in
    /// `a b<tab>1`.
    pub fn refuse_second_separator(&self, edges: &[Row], ends: [usize; 2]) -> Result<(), Error> {
        let name_of =
            |wanted| SEPARATORS.iter().find(|known| known.0 == wanted).map_or("", |known| known.1);
        for (other, name) in SEPARATORS.into_iter().filter(|known| known.0 != self.separator) {
            let has = |row: &Row, end: usize| row.cell(ends[end]).contains(other);
            let is_weighted = |row: &Row| has(row, 0) && is_number(row.cell(ends[1]));
            let suspect = match other {
                _ if self.has_quotes => None,
                // Names often have these. One line of them may be `0-1,1-2`.
                '-' if edges.len() == 1 && has(&edges[0], 0) => edges.first(),
                ' ' | '-' | '|' => edges.first().filter(|_| edges.iter().all(is_weighted)),
                _ if self.separator == ' ' => edges.iter().find(|row| has(row, 0) || has(row, 1)),
                _ => edges.first().filter(|_| edges.iter().all(|row| has(row, 0) && !has(row, 1))),
            };
            if let Some(row) = suspect {
                return Err(row.blame(Error::input(format!(
                    "both {} and {name} may separate the columns; use one separator for the whole \
                     file, an edge on each line, and quotes around a name that has another",
                    name_of(self.separator)
                ))));
            }
        }
        Ok(())
    }
}

/// What spreadsheets and libraries call the two ends, by their letters and figures alone.
const ENDS: [[&str; 2]; 6] = [
    ["source", "target"],
    ["from", "to"],
    ["node1", "node2"],
    ["src", "dst"],
    ["source", "destination"],
    ["u", "v"],
];

/// Whether `cell` is a number, perhaps with a decimal comma.
pub(super) fn is_number(cell: &str) -> bool {
    cell.contains(|letter: char| letter.is_ascii_digit())
        && cell.replace(',', ".").parse::<f64>().is_ok()
}

/// The letters and figures of a heading, in lower case.
pub(super) fn heading(cell: &str) -> String {
    cell.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The columns of the ends, if `row` has their usual headings.
pub(super) fn named_ends(row: &Row) -> Option<[usize; 2]> {
    let headings = (0..row.width()).map(|column| heading(row.cell(column))).collect_vec();
    let column = |name: &str| headings.iter().position(|heading| heading == name);
    ENDS.iter().find_map(|[one, other]| Some([column(one)?, column(other)?]))
}

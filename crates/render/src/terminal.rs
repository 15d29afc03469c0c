//! A [`Document`] as lines of text. Colour codes are always written; the stream strips them.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use podfit_model::{Arg, Message};
use podfit_words::Language;
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};
use unicode_width::UnicodeWidthStr;

use crate::{Block, Cell, Document, Table, Tone};

const PLAIN: Style = Style::new();
const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();
const INDENT: &str = "  ";
const BAR_WIDTH: usize = 10;
/// A column is not squeezed below this; the table overflows instead.
const NARROWEST_COLUMN: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    pub language: Language,
    pub width: usize,
}

/// Shows control characters instead of obeying them: names come from users' files.
pub fn harmless(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    // Labels and paths must survive copying, so English breaks only at spaces.
    let separator = if text.is_ascii() { WordSeparator::AsciiSpace } else { WordSeparator::UnicodeBreakProperties };
    let options = Options::new(width)
        .word_separator(separator)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false)
        .wrap_algorithm(WrapAlgorithm::FirstFit);
    textwrap::wrap(text, options).into_iter().map(Into::into).collect()
}

impl Terminal {
    pub fn write(&self, out: &mut impl Write, document: &Document) -> io::Result<()> {
        let mut gap_is_due = false;
        for block in &document.blocks {
            let lines = self.lines(block);
            if !lines.is_empty() && std::mem::take(&mut gap_is_due) {
                writeln!(out)?;
            }
            gap_is_due |= matches!(block, Block::Gap);
            lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        }
        Ok(())
    }

    fn lines(&self, block: &Block) -> Vec<String> {
        let painted = |style: Style, text: &str| format!("{INDENT}{style}{}{style:#}", harmless(text));
        match block {
            Block::Verdict(tone, message) => {
                let colour = match tone {
                    Tone::Good => AnsiColor::Green,
                    Tone::Bad => AnsiColor::Red,
                    Tone::Unsure => AnsiColor::Yellow,
                };
                self.prose(message, "", colour.on_default().bold())
            }
            Block::Heading(message) => self.prose(message, "", BOLD),
            Block::Paragraph(message) => self.prose(message, "", PLAIN),
            Block::Aside(message) => self.prose(message, "", DIM),
            Block::Bullet(message) => self.prose(message, "  - ", PLAIN),
            Block::Steps(steps) => steps
                .iter()
                .zip(1..)
                .flat_map(|(step, number)| self.prose(step, &format!("{number:>3}. "), PLAIN))
                .collect(),
            Block::Table(table) => self.table(table),
            Block::Command(command) => vec![painted(AnsiColor::Cyan.on_default(), command)],
            Block::Quote(text) => {
                wrap(text, self.width.saturating_sub(INDENT.len())).iter().map(|line| painted(DIM, line)).collect()
            }
            Block::Diff(diff) => {
                let style = |line: &str| match line.chars().next() {
                    Some('+') => AnsiColor::Green.on_default(),
                    Some('-') => AnsiColor::Red.on_default(),
                    _ => DIM,
                };
                diff.lines().map(|line| painted(style(line), line)).collect()
            }
            Block::Gap => Vec::new(),
        }
    }

    fn prose(&self, message: &Message, lead: &str, style: Style) -> Vec<String> {
        let lines = wrap(&harmless(&self.language.say(message)), self.width.saturating_sub(lead.len()));
        let lead_of = |index: usize| if index == 0 { lead.to_owned() } else { " ".repeat(lead.len()) };
        lines.iter().enumerate().map(|(index, line)| format!("{}{style}{line}{style:#}", lead_of(index))).collect()
    }

    fn cell_text(&self, cell: &Cell) -> String {
        match cell {
            Cell::Text(text) => harmless(&self.language.spell(text)),
            Cell::Place(place) => place.as_ref().map(|place| harmless(&place.to_string())).unwrap_or_default(),
            Cell::Bar { value, full } => {
                let filled = (*value as f64 / (*full).max(1) as f64 * BAR_WIDTH as f64)
                    .round()
                    .clamp(0.0, BAR_WIDTH as f64) as usize;
                "█".repeat(filled) + &"░".repeat(BAR_WIDTH - filled)
            }
        }
    }

    /// Takes room from the widest column until the table fits.
    fn column_widths(&self, rows: &[Vec<String>]) -> Vec<usize> {
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut widths: Vec<usize> = (0..columns)
            .map(|at| rows.iter().filter_map(|row| row.get(at)).map(|text| text.width()).max().unwrap_or(0))
            .collect();
        let floors: Vec<usize> = (0..columns)
            .map(|at| {
                rows.iter()
                    .filter_map(|row| row.get(at))
                    .flat_map(|text| wrap(text, NARROWEST_COLUMN))
                    .map(|line| line.width())
                    .max()
                    .unwrap_or(0)
            })
            .collect();
        while widths.iter().filter(|width| **width > 0).map(|width| width + INDENT.len()).sum::<usize>() > self.width {
            let Some(widest) = (0..columns).filter(|at| widths[*at] > floors[*at]).max_by_key(|at| widths[*at]) else {
                break;
            };
            widths[widest] -= 1;
        }
        widths
    }

    fn table(&self, table: &Table) -> Vec<String> {
        let header: Vec<Cell> = table.header.iter().cloned().map(Cell::Text).collect();
        let rows: Vec<&Vec<Cell>> = std::iter::once(&header).chain(&table.rows).collect();
        let texts: Vec<Vec<String>> =
            rows.iter().map(|row| row.iter().map(|cell| self.cell_text(cell)).collect()).collect();
        let widths = self.column_widths(&texts);
        let is_numeric =
            |at: usize| table.rows.iter().any(|row| matches!(row.get(at), Some(Cell::Text(Arg::Number(_)))));
        let numeric: Vec<bool> = (0..widths.len()).map(is_numeric).collect();
        let mut lines = Vec::new();
        for (index, (cells, texts)) in rows.iter().zip(&texts).enumerate() {
            let wrapped: Vec<Vec<String>> = texts.iter().zip(&widths).map(|(text, width)| wrap(text, *width)).collect();
            for depth in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
                let mut parts = (0..cells.len()).filter(|at| widths[*at] > 0).map(|at| {
                    let text = wrapped[at].get(depth).map_or("", String::as_str);
                    let style = if text.is_empty() || (index > 0 && !matches!(cells[at], Cell::Place(_))) {
                        PLAIN
                    } else {
                        DIM
                    };
                    let padding = " ".repeat(widths[at].saturating_sub(text.width()));
                    if numeric[at] {
                        format!("{padding}{style}{text}{style:#}")
                    } else {
                        format!("{style}{text}{style:#}{padding}")
                    }
                });
                lines.push(format!("{INDENT}{}", parts.join(INDENT)).trim_end().to_owned());
            }
        }
        lines
    }
}

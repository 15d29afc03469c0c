//! Answers as text, JSON and HTML. Nothing here computes a verdict.

mod document;
pub mod terminal;
pub mod views;

use std::io::{self, Write};

pub use document::{Block, Cell, Document, Table, Tone};
use podfit_model::Message;
use podfit_words::Language;

/// What a command found, ready to be shown.
pub trait Answer {
    /// The answer for a person. `verbose` asks for every node instead of groups.
    fn document(&self, verbose: bool) -> Document;

    /// The answer for a program. Its types derive `JsonSchema`, and their fields never go away.
    fn json(&self) -> impl serde::Serialize;
}

pub fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// JSON is never translated.
pub fn english(message: &Message) -> String {
    Language::English.say(message)
}

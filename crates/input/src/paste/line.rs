//! One line of a paste, and the spellings that several of kubectl's formats share.

use std::sync::Arc;

use podfit_model::{Labels, Location, Metadata, Origin, Problem, Quantity, msg};

pub const NONE: &str = "<none>";

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub number: u32,
    pub file: &'a Arc<str>,
}

impl<'a> Line<'a> {
    pub fn content(self) -> &'a str {
        self.text.trim_start()
    }

    pub fn indent(self) -> usize {
        self.text.len() - self.content().len()
    }

    pub fn is_blank(self) -> bool {
        self.text.is_empty()
    }

    /// Blank, a comment, or a mark between blocks: nothing that anyone would miss.
    pub fn is_filler(self) -> bool {
        let content = self.content();
        self.is_blank()
            || content.starts_with('#')
            || content.starts_with("```")
            || ["---", "...", "EOF"].contains(&content)
    }

    pub fn place(self) -> Location {
        Location { file: self.file.clone(), line: self.number }
    }

    /// For an object that kubectl printed here. A server has stored it, so it gets a uid.
    pub fn metadata(self, namespace: &str, name: &str) -> Metadata {
        let origin = Origin { start: Some(self.place()), ..Origin::default() };
        let uid = format!("pasted-{namespace}-{name}").into();
        Metadata { name: name.into(), namespace: namespace.into(), uid, origin, ..Metadata::default() }
    }

    pub fn quantity(self, text: &str) -> Result<Quantity, Problem> {
        let amount = text.parse().ok().filter(|amount: &Quantity| !amount.is_negative());
        amount.ok_or_else(|| Problem::at(self.place(), msg!("input-want-quantity", found = format!("\"{text}\""))))
    }
}

/// From words such as `app=web`.
pub fn labels<'a>(pairs: impl Iterator<Item = &'a str>) -> Labels {
    pairs.filter_map(|pair| pair.trim().split_once('=')).collect()
}

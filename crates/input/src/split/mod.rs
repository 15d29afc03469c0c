//! Cuts a stream into documents and List items without parsing them, so that they can be parsed
//! on every core and dropped one by one.

mod brackets;
mod json;
mod window;
mod yaml;

use podfit_model::{Location, Problem};
pub use window::Window;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Document,
    /// A List up to its items, closed so that it parses. It may not have named its kind yet.
    ListHead,
    Item,
    /// The whole List without its items.
    ListRest,
}

pub struct Piece {
    pub role: Role,
    pub bytes: Vec<u8>,
    pub start: Location,
}

impl Syntax {
    /// KYAML starts with a brace too, but does not quote its keys.
    pub fn of(head: &[u8]) -> Self {
        let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (marks.next(), marks.next()) {
            (Some(b'{'), Some(b'"')) | (Some(b'['), Some(b'{')) => Self::Json,
            _ => Self::Yaml,
        }
    }

    pub fn split<'a>(self, window: Window<'a>) -> Box<dyn Iterator<Item = Result<Piece, Problem>> + Send + 'a> {
        match self {
            Self::Json => {
                let mut splitter = json::Splitter::new(window);
                Box::new(std::iter::from_fn(move || splitter.next_piece().transpose()))
            }
            Self::Yaml => {
                let mut splitter = yaml::Splitter::new(window);
                Box::new(std::iter::from_fn(move || splitter.next_piece().transpose()))
            }
        }
    }
}

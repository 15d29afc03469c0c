//! YAML, read as kubectl reads it.

mod parse;
mod scalar;
mod tree;

use podfit_model::{Location, Problem};

use crate::json;

/// The documents of a stream, without the empty ones.
pub fn to_json(yaml: &str, start: &Location) -> Result<Vec<json::Text>, Problem> {
    parse::documents(yaml, start, &mut parse::Anchors::default())
}

//! Turns files, pipes and pasted text into an [`Intake`].
//!
//! Every syntax first becomes JSON text whose lines are those of the source, so there is one way
//! to decode an object, and one way to find the line of a field.

mod decode;
mod json;
mod reader;
mod source;
mod yaml;

use std::path::Path;

use podfit_model::{Intake, Location, Problem, msg};
pub use reader::{DEFAULT_NAMESPACE, Reader};

/// Reads text as if it were a file of this name.
pub fn read_text(name: &str, text: &str) -> Result<Intake, Problem> {
    let mut reader = Reader::default();
    reader.add_bytes(name, text.as_bytes())?;
    Ok(reader.finish(Intake::default(), DEFAULT_NAMESPACE))
}

/// Reads files and folders in order; `-` is standard input.
pub fn read_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Intake, Problem> {
    let mut reader = Reader::default();
    paths.into_iter().try_for_each(|path| reader.add_path(path.as_ref()))?;
    Ok(reader.finish(Intake::default(), DEFAULT_NAMESPACE))
}

/// The documents of a small JSON or YAML file, whatever their kinds.
pub fn read_documents(path: impl AsRef<Path>) -> Result<Vec<(Location, serde_json::Value)>, Problem> {
    let start = source::start_of(path.as_ref());
    let text = source::read_all(source::open(path.as_ref())?, &start)?;
    let value = |document: json::Text| match serde_json::from_str(&document.json) {
        Ok(value) => Ok((document.start, value)),
        Err(error) => Err(Problem::at(document.start, msg!("input-json", cause = error.to_string()))),
    };
    yaml::to_json(&text, &start)?.into_iter().map(value).collect()
}

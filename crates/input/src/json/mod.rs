//! JSON text that knows its place in a file.

mod lines;

use podfit_model::Location;

/// One JSON value. Its line breaks are those of the source, even if the source was YAML.
#[derive(Clone, Debug)]
pub struct Text {
    pub json: String,
    pub start: Location,
}

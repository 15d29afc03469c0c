//! Finds the line of a field.

use std::collections::HashMap;
use std::ops::Range;

use podfit_model::{FieldLines, Location};
use serde_json::value::RawValue;

use super::Text;

impl Text {
    /// The place of a JSON pointer, or of its deepest ancestor that is written.
    pub fn locate(&self, pointer: &str) -> Location {
        let mut found = self.json.as_str();
        for token in pointer.split('/').skip(1) {
            let Some(inner) = child(found, &token.replace("~1", "/").replace("~0", "~")) else { break };
            found = inner;
        }
        self.place_of(self.range_of(found).start)
    }

    /// Where a slice of this text lies in it.
    pub fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.json.as_ptr().addr();
        start..start + part.len()
    }

    pub fn place_of(&self, offset: usize) -> Location {
        let breaks = self.json.as_bytes()[..offset].iter().filter(|byte| **byte == b'\n').count();
        Location { file: self.start.file.clone(), line: self.start.line + breaks as u32 }
    }
}

fn child<'a>(json: &'a str, token: &str) -> Option<&'a str> {
    let child = if json.starts_with('[') {
        *serde_json::from_str::<Vec<&RawValue>>(json).ok()?.get(token.parse::<usize>().ok()?)?
    } else {
        *serde_json::from_str::<HashMap<String, &RawValue>>(json).ok()?.get(token)?
    };
    Some(child.get())
}

impl FieldLines for Text {
    fn line_of(&self, pointer: &str) -> Option<u32> {
        Some(self.locate(pointer).line)
    }
}

//! Applies changes to the text of a manifest, and leaves every other byte as it is.

mod outline;
mod spelling;
mod splice;

use podfit_model::{Location, Metadata, Problem, msg};
use serde_json::Value;

use crate::{Change, patch};

const SNAPSHOT_STAMP: &str = "podfit";

/// Where an object is written, unless it comes from a dump or a pipe.
pub(crate) fn source_of(metadata: &Metadata) -> Option<Location> {
    let is_manifest = !metadata.is_stored() && metadata.creation_timestamp.is_none();
    metadata.origin.start.clone().filter(|start| is_manifest && &*start.file != "stdin")
}

/// The text with those of the changes that are in this file. Each is read back before it is believed.
pub fn edit_manifest<'a>(
    file: &str,
    text: &str,
    changes: impl IntoIterator<Item = &'a Change>,
) -> Result<String, Problem> {
    let (mark, body) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let read = |text: &str| -> Result<Value, Problem> {
        Ok(podfit_input::parse_documents(file, text)?.into_iter().map(|(_, document)| document).collect())
    };
    let (mut body, mut expected) = (body.to_owned(), read(body)?);
    for change in changes.into_iter().filter(|it| it.source.as_ref().is_some_and(|source| &*source.file == file)) {
        let unsure =
            || Problem::at(change.source.clone(), msg!("fix-write-unsure", kind = change.kind, name = &change.name));
        let root = find(&expected, String::new(), change).ok_or_else(unsure)?;
        for operation in &change.patch {
            let mut operation = operation.clone();
            operation["path"] = format!("{root}{}", operation["path"].as_str().unwrap_or_default()).into();
            patch::apply(&mut expected, &operation).ok_or_else(unsure)?;
            body = splice::apply(&body, &operation).ok_or_else(unsure)?;
        }
        // An edit inside an anchor, for one, would reach other objects too.
        read(&body).ok().filter(|found| *found == expected).ok_or_else(unsure)?;
    }
    Ok(format!("{mark}{body}"))
}

/// The pointer to the last object that the change could be about, in a list of documents or of items.
fn find(value: &Value, at: String, change: &Change) -> Option<String> {
    if let Some(items) = value.as_array() {
        return items.iter().enumerate().rev().find_map(|(index, item)| find(item, format!("{at}/{index}"), change));
    }
    let metadata = &value["metadata"];
    let in_namespace = metadata["namespace"].as_str().is_none_or(|it| it.is_empty() || it == change.namespace);
    match value.get("items") {
        Some(_) if value.get(SNAPSHOT_STAMP).is_some() => None,
        Some(items) => find(items, at + "/items", change),
        None => (value["kind"] == change.kind.name() && metadata["name"] == *change.name && in_namespace).then_some(at),
    }
}

pub fn unified_diff(file: &str, before: &str, after: &str) -> String {
    let (before, after) = (before.replace("\r\n", "\n"), after.replace("\r\n", "\n"));
    similar::TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).header(file, file).to_string()
}

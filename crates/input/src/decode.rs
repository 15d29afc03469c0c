//! From one object's JSON text to the model.

use std::sync::Arc;

use podfit_model::{Kind, Name, Object, Problem, msg, pointer_token};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::json::Text;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Head<'a> {
    api_version: Name,
    kind: Name,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

pub fn document(text: Text, listed: &str, objects: &mut Vec<Object>) -> Result<(), Problem> {
    let head: Head = serde_json::from_str(&text.json)
        .map_err(|error| Problem::at(text.start.clone(), msg!("input-json", cause = error.to_string())))?;
    if let Some(items) = head.items {
        let (mut offset, mut start) = (0, text.start.clone());
        for item in items {
            let at = text.range_of(item.get()).start;
            start.line += text.json[offset..at].matches('\n').count() as u32;
            offset = at;
            let item = Text { json: item.get().to_owned(), start: start.clone() };
            document(item, head.kind.trim_end_matches("List"), objects)?;
        }
        return Ok(());
    }
    let group = head.api_version.split_once('/').map_or("", |(group, _)| group);
    let kind = Kind::named(if head.kind.is_empty() { listed } else { &head.kind });
    if let Some(kind) = kind.filter(|kind| head.api_version.is_empty() || kind.group() == group) {
        objects.push(object(kind, text)?);
    }
    Ok(())
}

fn object(kind: Kind, text: Text) -> Result<Object, Problem> {
    let mut track = serde_path_to_error::Track::new();
    let mut json = serde_json::Deserializer::from_str(&text.json);
    let read = Object::deserialize_as(kind, serde_path_to_error::Deserializer::new(&mut json, &mut track));
    let mut object = read.map_err(|error| {
        let pointer: String =
            track.path().iter().map(|step| format!("/{}", pointer_token(&step.to_string()))).collect();
        Problem::at(text.locate(&pointer), msg!("input-json", cause = error.to_string()))
    })?;
    if let Some(workload) = object.workload_mut() {
        let mut whole: Value = serde_json::from_str(&text.json).unwrap_or_default();
        workload.template_source = whole.pointer_mut(workload.template_pointer()).map(|template| {
            template.sort_all_objects();
            template.to_string().into()
        });
    }
    let origin = &mut object.metadata_mut().origin;
    origin.start = Some(text.start.clone());
    origin.fields = Some(Arc::new(text));
    Ok(object)
}

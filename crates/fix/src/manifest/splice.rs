//! One patch operation, as one replacement in YAML or JSON text.

use std::ops::Range;

use serde_json::Value;

use super::outline::{Entry, Node};
use super::spelling::Style;
use crate::patch::split_last;

/// The operation's path starts with the number of the document.
pub(super) fn apply(text: &str, operation: &Value) -> Option<String> {
    let (parent, name) = split_last(operation["path"].as_str()?)?;
    let stream = Node::of_stream(text)?;
    let parent = stream.at(parent)?;
    let is_json = text.trim_start().starts_with(['{', '[']);
    let style =
        Style { is_json, list_indent: stream.entries.iter().find_map(|it| list_indent(text, &it.value)).unwrap_or(0) };
    let editor = Editor { text, parent, style };
    let (range, new) = match (operation["op"].as_str()?, parent.position(&name)) {
        ("test", _) => return Some(text.to_owned()),
        ("remove", index) => (editor.removal(index?), String::new()),
        (_, Some(index)) => editor.replacement(&parent.entries[index], &operation["value"]),
        (_, None) => editor.insertion(&name, &operation["value"])?,
    };
    let new = if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new };
    Some([&text[..range.start], &new, &text[range.end..]].concat())
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

fn column(text: &str, at: usize) -> usize {
    at - line_start(text, at)
}

/// How the first block list under a key is indented.
fn list_indent(text: &str, node: &Node) -> Option<usize> {
    node.entries.iter().find_map(|Entry { head, value, .. }| match value.is_list && !value.is_flow && !node.is_list {
        true => column(text, value.span.start).checked_sub(column(text, head.start)),
        false => list_indent(text, value),
    })
}

struct Editor<'a> {
    text: &'a str,
    parent: &'a Node,
    style: Style,
}

impl Editor<'_> {
    fn starts_line(&self, at: usize) -> bool {
        self.text[line_start(self.text, at)..at].trim().is_empty()
    }

    fn spell(&self, name: &str, value: &Value, column: usize) -> String {
        match (self.parent.is_flow, self.parent.is_list) {
            (true, true) => self.style.flow(value),
            (true, false) => format!("{}: {}", self.style.text(name), self.style.flow(value)),
            (false, true) => self.style.item(value, column),
            (false, false) => self.style.field(name, value, column),
        }
    }

    fn replacement(&self, entry: &Entry, value: &Value) -> (Range<usize>, String) {
        let old = &entry.value;
        let is_scalar = !value.is_object() && !value.is_array();
        if old.is_flow || (is_scalar && old.entries.is_empty() && !old.span.is_empty()) {
            return (old.span.clone(), self.style.flow(value));
        }
        // The colon of a key without a value is in no span.
        let mut span = entry.span();
        span.end += usize::from(self.text[span.end..].starts_with(':'));
        (span, self.spell(&entry.name, value, column(self.text, entry.head.start)))
    }

    fn insertion(&self, name: &str, value: &Value) -> Option<(Range<usize>, String)> {
        let Some(last) = self.parent.entries.last().map(Entry::span) else {
            let inside = self.parent.span.start + 1;
            return self.parent.is_flow.then(|| (inside..inside, self.spell(name, value, 0)));
        };
        let column = column(self.text, last.start);
        let (new, below) = (self.spell(name, value, column), format!("\n{:column$}", ""));
        let (at, separator) = match self.parent.is_flow {
            true if self.starts_line(last.start) => (last.end, format!(",{below}")),
            true => (last.end, ", ".to_owned()),
            false => (line_end(self.text, last.end), below),
        };
        Some((at..at, separator + &new))
    }

    /// A patch never removes the only entry, since it then removes the parent.
    fn removal(&self, index: usize) -> Range<usize> {
        let entries = &self.parent.entries;
        let span = entries[index].span();
        if !self.parent.is_flow && self.starts_line(span.start) {
            let above = self.text[..line_start(self.text, span.start)].strip_suffix('\n').unwrap_or_default();
            return above.trim_end_matches('\r').len()..line_end(self.text, span.end);
        }
        match (entries.get(index + 1), index.checked_sub(1)) {
            (Some(next), _) => span.start..next.head.start,
            (None, Some(previous)) => entries[previous].span().end..span.end,
            (None, None) => span,
        }
    }
}

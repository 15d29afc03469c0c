//! Where each node of a YAML stream is written.

use std::ops::Range;

use granit_parser::{Event, Parser, Span, StructureStyle};

use crate::patch::split_last;

#[derive(Debug)]
pub(super) struct Node {
    /// In bytes. A block collection ends where its last scalar does.
    pub span: Range<usize>,
    pub is_flow: bool,
    pub is_list: bool,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub(super) struct Entry {
    /// In a list, its index.
    pub name: String,
    /// Where its key, or in a block list its dash, is.
    pub head: Range<usize>,
    pub value: Node,
}

impl Entry {
    pub fn span(&self) -> Range<usize> {
        self.head.start..self.value.span.end.max(self.head.end)
    }
}

impl Node {
    /// A list of the documents that are not empty.
    pub fn of_stream(text: &str) -> Option<Self> {
        let parser = Parser::new_from_str_with_options(text, granit_parser::options! { emit_comments: false });
        let mut events = parser.map_while(Result::ok);
        let mut stream = Self { span: 0..text.len(), is_flow: false, is_list: true, entries: Vec::new() };
        while let Some((event, span)) = events.next() {
            if matches!(event, Event::MappingStart { .. } | Event::SequenceStart { .. }) {
                let value = Self::read(text, &event, span, &mut events)?;
                stream.entries.push(Entry { name: stream.entries.len().to_string(), head: 0..0, value });
            }
        }
        Some(stream)
    }

    fn read<'a>(
        text: &str,
        start: &Event<'_>,
        span: Span,
        events: &mut impl Iterator<Item = (Event<'a>, Span)>,
    ) -> Option<Self> {
        let span = span.byte_range()?;
        let (is_list, is_flow) = match start {
            Event::SequenceStart { style, .. } => (true, *style == StructureStyle::Flow),
            Event::MappingStart { style, .. } => (false, *style == StructureStyle::Flow),
            _ => {
                let span = span.start..span.start + text[span].trim_end().len();
                return Some(Self { span, is_flow: false, is_list: false, entries: Vec::new() });
            }
        };
        let mut node = Self { span, is_flow, is_list, entries: Vec::new() };
        loop {
            let (event, at) = events.next()?;
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                node.span = match (node.entries.first(), node.entries.last()) {
                    (Some(first), Some(last)) if !is_flow => first.head.start..last.span().end,
                    _ => node.span.start..at.byte_range()?.start + 1,
                };
                return Some(node);
            }
            let first = Self::read(text, &event, at, events)?;
            node.entries.push(if is_list {
                let start = if is_flow { first.span.start } else { dash_before(text, first.span.start)? };
                Entry { name: node.entries.len().to_string(), head: start..start, value: first }
            } else {
                let name = if let Event::Scalar { value, .. } = event { value.into_owned() } else { String::new() };
                let (event, at) = events.next()?;
                Entry { name, head: first.span, value: Self::read(text, &event, at, events)? }
            });
        }
    }

    pub fn at(&self, pointer: &str) -> Option<&Self> {
        let Some((parent, name)) = split_last(pointer) else { return Some(self) };
        let parent = self.at(parent)?;
        parent.position(&name).map(|index| &parent.entries[index].value)
    }

    /// Of two equal keys, kubectl takes the last.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.name == name)
    }
}

/// The dash that opens the item whose content starts here.
fn dash_before(text: &str, content: usize) -> Option<usize> {
    let mut end = content;
    text[..content].rsplit('\n').find_map(|line| {
        let start = end - line.len();
        end = start.saturating_sub(1);
        line.trim_start().starts_with('-').then(|| start + line.len() - line.trim_start().len())
    })
}

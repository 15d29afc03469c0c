//! A YAML document in memory, and its spelling as JSON on the same lines.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashSet;

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub line: u32,
    pub value: Content<'a>,
}

#[derive(Clone, Debug)]
pub enum Content<'a> {
    Text(Cow<'a, str>),
    /// A number, a boolean or null, spelt as JSON.
    Literal(String),
    List(Vec<Node<'a>>),
    /// Each value carries the line of its key.
    Map(Vec<(Cow<'a, str>, Node<'a>)>),
    Alias(Arc<Node<'static>>),
}

impl<'a> Node<'a> {
    pub fn is_null(&self) -> bool {
        matches!(&self.value, Content::Literal(literal) if literal == "null")
    }

    pub fn to_static(&self) -> Node<'static> {
        let value = match &self.value {
            Content::Text(text) => Content::Text(text.to_string().into()),
            Content::Literal(literal) => Content::Literal(literal.clone()),
            Content::List(items) => Content::List(items.iter().map(Node::to_static).collect()),
            Content::Map(entries) => {
                Content::Map(entries.iter().map(|(key, value)| (key.to_string().into(), value.to_static())).collect())
            }
            Content::Alias(target) => Content::Alias(target.clone()),
        };
        Node { line: self.line, value }
    }

    /// None for a list or a map, which JSON cannot have as a key.
    pub fn into_key(self) -> Option<Cow<'a, str>> {
        match self.value {
            Content::Text(text) => Some(text),
            Content::Literal(literal) => Some(literal.into()),
            Content::Alias(target) => Node::clone(&target).into_key(),
            Content::List(_) | Content::Map(_) => None,
        }
    }

    /// What `<<` brings in, weakest first. None unless this is a map or a list of maps.
    pub fn into_merged(self) -> Option<Vec<(Cow<'a, str>, Node<'a>)>> {
        match self.value {
            Content::Map(entries) => Some(entries),
            Content::Alias(target) => Node::clone(&target).into_merged(),
            Content::List(maps) => {
                Some(maps.into_iter().rev().map(Node::into_merged).collect::<Option<Vec<_>>>()?.concat())
            }
            Content::Text(_) | Content::Literal(_) => None,
        }
    }

    pub fn to_json(&self) -> String {
        let mut writer = Writer { json: Vec::new(), line: self.line };
        writer.node(self);
        String::from_utf8(writer.json).unwrap_or_default()
    }
}

/// Of two equal keys, kubectl takes the last.
pub fn drop_repeated_keys(entries: &mut Vec<(Cow<'_, str>, Node<'_>)>) {
    if entries.is_sorted_by(|a, b| a.0 < b.0) {
        return;
    }
    let mut seen = FxHashSet::default();
    let mut is_last: Vec<bool> = entries.iter().rev().map(|(key, _)| seen.insert(key.as_ref())).collect();
    entries.retain(|_| is_last.pop().unwrap_or(true));
}

struct Writer {
    json: Vec<u8>,
    line: u32,
}

impl Writer {
    /// What an alias repeats was written earlier, so it stays on the alias's line.
    fn move_to(&mut self, line: u32) {
        self.json.resize(self.json.len() + line.saturating_sub(self.line) as usize, b'\n');
        self.line = self.line.max(line);
    }

    fn text(&mut self, text: &str) {
        // Writing a string to memory cannot fail.
        let _ = serde_json::to_writer(&mut self.json, text);
    }

    fn node(&mut self, node: &Node<'_>) {
        self.move_to(node.line);
        match &node.value {
            Content::Text(text) => self.text(text),
            Content::Literal(literal) => self.json.extend(literal.as_bytes()),
            Content::Alias(target) => self.node(target),
            Content::List(items) => self.enclose(*b"[]", items, Self::node),
            Content::Map(entries) => self.enclose(*b"{}", entries, |writer, (key, value)| {
                writer.move_to(value.line);
                writer.text(key);
                writer.json.push(b':');
                writer.node(value);
            }),
        }
    }

    fn enclose<T>(&mut self, [open, close]: [u8; 2], parts: &[T], write: impl Fn(&mut Self, &T)) {
        self.json.push(open);
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                self.json.push(b',');
            }
            write(self, part);
        }
        self.json.push(close);
    }
}

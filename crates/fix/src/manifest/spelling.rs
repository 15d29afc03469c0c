//! New values, written the way that the text around them is.

use itertools::Itertools;
use serde_json::Value;

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub is_json: bool,
    /// How far a list's dashes stand to the right of its key.
    pub list_indent: usize,
}

const INDENT: usize = 2;

impl Style {
    pub fn text(self, text: &str) -> String {
        let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "._/-".contains(c));
        let is_keyword = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(text));
        let is_amount = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_amount = is_amount.len() < text.len() && ["m", "Ki", "Mi", "Gi", "Ti"].contains(&is_amount);
        if !self.is_json && (is_amount || is_word && !is_keyword) {
            text.to_owned()
        } else {
            Value::from(text).to_string()
        }
    }

    /// On one line.
    pub fn flow(self, value: &Value) -> String {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => format!("[{}]", items.iter().map(|item| self.flow(item)).format(", ")),
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, value)| format!("{}: {}", self.text(key), self.flow(value)));
                format!("{{{}}}", fields.format(", "))
            }
            other => other.to_string(),
        }
    }

    /// `key: value` in block style. All lines but the first are indented for `column`.
    pub fn field(self, key: &str, value: &Value, column: usize) -> String {
        let (key, below) = (self.text(key), |column| format!("\n{:column$}", ""));
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                format!("{key}:{}{}", below(column + INDENT), self.fields(fields, column + INDENT))
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                let column = column + self.list_indent;
                format!("{key}:{}", items.iter().map(|item| below(column) + &self.item(item, column)).format(""))
            }
            _ => format!("{key}: {}", self.flow(value)),
        }
    }

    /// Like [`Self::field`], for `- value`.
    pub fn item(self, value: &Value, column: usize) -> String {
        match value {
            Value::Object(fields) if !fields.is_empty() => format!("- {}", self.fields(fields, column + INDENT)),
            _ => format!("- {}", self.flow(value)),
        }
    }

    fn fields(self, fields: &serde_json::Map<String, Value>, column: usize) -> String {
        fields.iter().map(|(key, value)| self.field(key, value, column)).join(&format!("\n{:column$}", ""))
    }
}

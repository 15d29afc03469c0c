//! Selectors of labels and of nodes, and what they match.

use std::fmt;

use crate::labels::NODE_NAME_FIELD;
use crate::{Labels, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(expecting = "an object")]
pub struct Requirement {
    pub key: Name,
    pub operator: Operator,
    #[serde(default, deserialize_with = "crate::wire::null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Name>,
}

api_structs! {
    /// Empty, it matches everything. Where one is optional, `None` matches nothing.
    pub struct LabelSelector {
        match_labels: Labels,
        match_expressions: Vec<Requirement>,
    }

    /// The terms are ORed.
    pub struct NodeSelector {
        node_selector_terms: Vec<NodeSelectorTerm>,
    }

    /// The requirements are ANDed. A term without any matches nothing.
    pub struct NodeSelectorTerm {
        match_expressions: Vec<Requirement>,
        match_fields: Vec<Requirement>,
    }
}

impl Requirement {
    pub fn is_in<V: Into<Name>>(key: impl Into<Name>, values: impl IntoIterator<Item = V>) -> Self {
        Self { key: key.into(), operator: Operator::In, values: values.into_iter().map(Into::into).collect() }
    }

    /// Whether the key's value, or its absence, meets the requirement.
    pub fn accepts(&self, value: Option<&str>) -> bool {
        let listed = || value.is_some_and(|value| self.values.iter().any(|listed| listed == value));
        let numbers = || Some((value?.parse::<i64>().ok()?, self.bound()?));
        match self.operator {
            Operator::In => listed(),
            Operator::NotIn => !listed(),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Gt => numbers().is_some_and(|(value, bound)| value > bound),
            Operator::Lt => numbers().is_some_and(|(value, bound)| value < bound),
        }
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.accepts(labels.value(&self.key))
    }

    /// The operand of `Gt` or `Lt`, if it is one decimal integer.
    pub fn bound(&self) -> Option<i64> {
        match self.values.as_slice() {
            [bound] => bound.parse().ok(),
            _ => None,
        }
    }

    /// The API server stores some requirements that the scheduler then cannot parse.
    pub fn is_parsable(&self) -> bool {
        let operands = match self.operator {
            Operator::In | Operator::NotIn => !self.values.is_empty(),
            Operator::Exists | Operator::DoesNotExist => self.values.is_empty(),
            Operator::Gt | Operator::Lt => self.bound().is_some(),
        };
        operands && self.values.iter().all(|value| is_label_value(value))
    }
}

/// At most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end; or empty.
pub fn is_label_value(text: &str) -> bool {
    let inner = |c: char| matches!(c, '-' | '_' | '.');
    text.len() <= 63
        && !text.starts_with(inner)
        && !text.ends_with(inner)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || inner(c))
}

/// kubectl's selector syntax.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, values) = (&self.key, self.values.join(","));
        match (self.operator, self.values.len()) {
            (Operator::In, 1) => write!(f, "{key}={values}"),
            (Operator::NotIn, 1) => write!(f, "{key}!={values}"),
            (Operator::In, _) => write!(f, "{key} in ({values})"),
            (Operator::NotIn, _) => write!(f, "{key} notin ({values})"),
            (Operator::Exists, _) => write!(f, "{key}"),
            (Operator::DoesNotExist, _) => write!(f, "!{key}"),
            (Operator::Gt, _) => write!(f, "{key}>{values}"),
            (Operator::Lt, _) => write!(f, "{key}<{values}"),
        }
    }
}

impl LabelSelector {
    pub fn matches(&self, labels: &Labels) -> bool {
        labels.includes(&self.match_labels)
            && self.match_expressions.iter().all(|requirement| requirement.matches(labels))
    }

    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    /// `matchLabels` and `matchExpressions` in one form.
    pub fn requirements(&self) -> impl Iterator<Item = Requirement> + '_ {
        let labels = self.match_labels.iter().map(|(key, value)| Requirement::is_in(key.clone(), [value.clone()]));
        labels.chain(self.match_expressions.iter().cloned())
    }
}

impl From<Labels> for LabelSelector {
    fn from(match_labels: Labels) -> Self {
        Self { match_labels, match_expressions: Vec::new() }
    }
}

impl fmt::Display for LabelSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = self.requirements().map(|requirement| requirement.to_string()).collect();
        f.write_str(&if parts.is_empty() { "{}".to_owned() } else { parts.join(",") })
    }
}

impl NodeSelectorTerm {
    pub fn is_empty(&self) -> bool {
        self.match_expressions.is_empty() && self.match_fields.is_empty()
    }

    pub fn matches(&self, node_name: &str, labels: &Labels) -> bool {
        let field = |requirement: &Requirement| {
            requirement.accepts(Some(if requirement.key == NODE_NAME_FIELD { node_name } else { "" }))
        };
        !self.is_empty()
            && self.match_expressions.iter().all(|requirement| requirement.matches(labels) && requirement.is_parsable())
            && self.match_fields.iter().all(field)
    }
}

impl fmt::Display for NodeSelectorTerm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> =
            self.match_expressions.iter().chain(&self.match_fields).map(Requirement::to_string).collect();
        f.write_str(&if parts.is_empty() { "{}".to_owned() } else { parts.join(",") })
    }
}

impl NodeSelector {
    pub fn matches(&self, node_name: &str, labels: &Labels) -> bool {
        self.node_selector_terms.iter().any(|term| term.matches(node_name, labels))
    }

    /// Selects one node, as the DaemonSet controller does.
    pub fn only(node_name: impl Into<Name>) -> Self {
        let match_fields = vec![Requirement::is_in(NODE_NAME_FIELD, [node_name])];
        Self { node_selector_terms: vec![NodeSelectorTerm { match_fields, ..Default::default() }] }
    }
}

impl fmt::Display for NodeSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.node_selector_terms.iter().map(NodeSelectorTerm::to_string).collect::<Vec<_>>().join(" | "))
    }
}

//! Running pods by namespace and labels.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::{Either, Itertools};
use podfit_model::{LabelSelector, Name, Operator, Pod};

use super::groups::{Group, GroupKey, Groups, Label};

/// One pod, standing for all that have its namespace and labels.
#[derive(Clone, Debug)]
pub(crate) struct Peer(pub Arc<Pod>);

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        self.0.namespace() == other.0.namespace() && self.0.labels() == other.0.labels()
    }
}

impl Eq for Peer {}

impl Hash for Peer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.namespace(), self.0.labels()).hash(state);
    }
}

impl GroupKey for Peer {
    fn anchors(&self) -> Vec<Label> {
        self.0.labels().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

/// The keys that a selector limits to listed values, with those values.
pub(super) fn pinned_keys(selector: &LabelSelector) -> impl Iterator<Item = (&Name, &[Name])> {
    let listed = selector.match_expressions.iter().filter(|requirement| requirement.operator == Operator::In);
    let equal = selector.match_labels.iter().map(|(key, value)| (key, std::slice::from_ref(value)));
    equal.chain(listed.map(|requirement| (&requirement.key, requirement.values.as_slice())))
}

impl Groups<Peer> {
    /// The groups whose labels match, in every namespace.
    pub fn matching<'a>(&'a self, selector: &'a LabelSelector) -> impl Iterator<Item = &'a Group<Peer>> {
        let groups_under =
            |(key, values): &(&Name, &[Name])| values.iter().map(|value| self.count_under(key, value)).sum::<usize>();
        let candidates = match pinned_keys(selector).min_by_key(groups_under) {
            Some((key, values)) => {
                let distinct = values.iter().enumerate().filter(|(at, value)| !values[..*at].iter().contains(value));
                Either::Left(distinct.flat_map(|(_, value)| self.under(key, value)))
            }
            None => Either::Right(self.all()),
        };
        candidates.filter(|group| selector.matches(group.key.0.labels()))
    }
}

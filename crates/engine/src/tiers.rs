//! Nodes grouped by a value. Most scores take few distinct values, so they are computed once
//! for each group instead of once for each node.

use crate::{NodeId, NodeSet};

/// Disjoint, non-empty sets with distinct values.
#[derive(Clone, Debug)]
pub(crate) struct Tiers<T>(Vec<(NodeSet, T)>);

impl<T: Copy + PartialEq> Tiers<T> {
    pub fn empty() -> Self {
        Self(Vec::new())
    }

    pub fn uniform(nodes: &NodeSet, value: T) -> Self {
        let mut tiers = Self::empty();
        tiers.put(nodes.clone(), value);
        tiers
    }

    /// The nodes must not be in a tier of another value.
    pub fn put(&mut self, nodes: NodeSet, value: T) {
        match self.0.iter_mut().find(|tier| tier.1 == value) {
            Some(tier) => tier.0 |= &nodes,
            None if nodes.is_empty() => {}
            None => self.0.push((nodes, value)),
        }
    }

    /// The tier of this value, which the caller must leave non-empty.
    pub fn tier_mut(&mut self, value: T) -> &mut NodeSet {
        let at = self.0.iter().position(|tier| tier.1 == value).unwrap_or_else(|| {
            self.0.push((NodeSet::default(), value));
            self.0.len() - 1
        });
        &mut self.0[at].0
    }

    /// Changes the value of the nodes that `other` has; the rest keep theirs.
    pub fn combine<U: Copy>(&mut self, other: &Tiers<U>, change: impl Fn(T, U) -> T) {
        for (mut rest, value) in std::mem::take(&mut self.0) {
            for (nodes, operand) in &other.0 {
                if rest.intersects(nodes) {
                    self.put(&rest & nodes, change(value, *operand));
                    rest -= nodes;
                }
            }
            self.put(rest, value);
        }
    }

    pub fn change_where(&mut self, nodes: &NodeSet, change: impl Fn(T) -> T) {
        self.combine(&Tiers::uniform(nodes, ()), |value, ()| change(value));
    }

    pub fn map<U: Copy + PartialEq>(self, change: impl Fn(T) -> U) -> Tiers<U> {
        let mut mapped = Tiers::empty();
        self.0.into_iter().for_each(|(nodes, value)| mapped.put(nodes, change(value)));
        mapped
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&NodeSet, T)> + Clone {
        self.0.iter().map(|(nodes, value)| (nodes, *value))
    }

    pub fn value_of(&self, node: NodeId) -> Option<T> {
        self.iter().find(|(nodes, _)| nodes.contains(node)).map(|(_, value)| value)
    }
}

impl Tiers<i64> {
    /// The least and greatest value; zeros if there are no nodes.
    pub fn range(&self) -> (i64, i64) {
        let values = self.iter().map(|(_, value)| value);
        (values.clone().min().unwrap_or(0), values.max().unwrap_or(0))
    }

    /// Scales the values so that the greatest is 100.
    pub fn normalised(self) -> Self {
        let (_, most) = self.range();
        self.map(|value| if most == 0 { 0 } else { 100 * value / most })
    }
}

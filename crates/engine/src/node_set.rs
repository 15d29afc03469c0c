//! Sets of nodes, as bits: the engine works on all nodes at once.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

use fixedbitset::FixedBitSet;

/// A node's slot in a cluster. The slot of a removed node is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct NodeSet(FixedBitSet);

/// Nodes in one word of a set. Columns are padded to a multiple of it.
pub(crate) const WORD: usize = usize::BITS as usize;

impl NodeSet {
    pub fn only(node: NodeId) -> Self {
        std::iter::once(node).collect()
    }

    pub(crate) fn from_words(words: Vec<usize>) -> Self {
        Self(FixedBitSet::with_capacity_and_blocks(words.len() * WORD, words))
    }

    pub(crate) fn words(&self) -> &[usize] {
        self.0.as_slice()
    }

    pub fn insert(&mut self, node: NodeId) {
        if node.index() >= self.0.len() {
            self.0.grow((node.index() + 1).next_multiple_of(WORD));
        }
        self.0.insert(node.index());
    }

    pub fn remove(&mut self, node: NodeId) {
        if self.contains(node) {
            self.0.remove(node.index());
        }
    }

    pub fn contains(&self, node: NodeId) -> bool {
        self.0.contains(node.index())
    }

    pub fn len(&self) -> usize {
        self.words().iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_clear()
    }

    pub fn intersects(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    /// In slot order, which is input order until a node is removed.
    pub fn iter(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.0.ones().map(|index| NodeId(index as u32))
    }

    pub fn first(&self) -> Option<NodeId> {
        self.iter().next()
    }

    pub fn nth(&self, mut rank: usize) -> Option<NodeId> {
        for (at, &word) in self.words().iter().enumerate() {
            let ones = word.count_ones() as usize;
            if rank < ones {
                let word = (0..rank).fold(word, |word, _| word & (word - 1));
                return Some(NodeId((at * WORD) as u32 + word.trailing_zeros()));
            }
            rank -= ones;
        }
        None
    }

    pub fn filter(&self, mut keep: impl FnMut(NodeId) -> bool) -> Self {
        let mut kept = self.clone();
        self.iter().filter(|node| !keep(*node)).for_each(|node| kept.0.remove(node.index()));
        kept
    }
}

impl PartialEq for NodeSet {
    fn eq(&self, other: &Self) -> bool {
        self.is_subset(other) && other.is_subset(self)
    }
}

impl Eq for NodeSet {}

impl FromIterator<NodeId> for NodeSet {
    fn from_iter<I: IntoIterator<Item = NodeId>>(nodes: I) -> Self {
        let mut set = Self::default();
        nodes.into_iter().for_each(|node| set.insert(node));
        set
    }
}

macro_rules! set_operators {
    ($($assigning:ident $assign:ident, $operator:ident $operate:ident, $method:ident;)*) => {$(
        impl $assigning<&NodeSet> for NodeSet {
            fn $assign(&mut self, other: &NodeSet) {
                self.0.$method(&other.0);
            }
        }

        impl $operator<&NodeSet> for NodeSet {
            type Output = NodeSet;

            fn $operate(mut self, other: &NodeSet) -> NodeSet {
                self.0.$method(&other.0);
                self
            }
        }

        impl $operator<&NodeSet> for &NodeSet {
            type Output = NodeSet;

            fn $operate(self, other: &NodeSet) -> NodeSet {
                self.clone().$operate(other)
            }
        }
    )*};
}

set_operators! {
    BitAndAssign bitand_assign, BitAnd bitand, intersect_with;
    BitOrAssign bitor_assign, BitOr bitor, union_with;
    SubAssign sub_assign, Sub sub, difference_with;
}

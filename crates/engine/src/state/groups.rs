//! Pods grouped by something they share, and found through labels, so that no question about
//! neighbours has to look at every pod.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use podfit_model::Name;
use rustc_hash::{FxBuildHasher, FxHashMap};
use slab::Slab;

use crate::{NodeId, PodId};

pub(crate) type Label = (Name, Name);
type GroupIds = IndexSet<usize, FxBuildHasher>;

pub(crate) trait GroupKey: Clone + Eq + Hash {
    /// The labels under which the group is filed. Without any it is loose: every search sees it.
    fn anchors(&self) -> Vec<Label>;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub node: NodeId,
    pub terminating: bool,
    /// A pod can state one term twice, and then it weighs twice.
    pub times: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Group<K> {
    pub key: K,
    pub members: IndexMap<PodId, Member, FxBuildHasher>,
}

#[derive(Clone, Debug)]
pub(crate) struct Groups<K> {
    groups: Slab<Group<K>>,
    by_key: FxHashMap<K, usize>,
    by_anchor: FxHashMap<Label, GroupIds>,
    loose: GroupIds,
}

impl<K> Default for Groups<K> {
    fn default() -> Self {
        Self {
            groups: Slab::new(),
            by_key: FxHashMap::default(),
            by_anchor: FxHashMap::default(),
            loose: GroupIds::default(),
        }
    }
}

impl<K: GroupKey> Groups<K> {
    pub fn join(&mut self, key: K, pod: PodId, node: NodeId, terminating: bool) {
        let id = *self.by_key.entry(key).or_insert_with_key(|key| {
            let id = self.groups.insert(Group { key: key.clone(), members: IndexMap::default() });
            let anchors = key.anchors();
            if anchors.is_empty() {
                self.loose.insert(id);
            }
            for anchor in anchors {
                self.by_anchor.entry(anchor).or_default().insert(id);
            }
            id
        });
        self.groups[id].members.entry(pod).or_insert(Member { node, terminating, times: 0 }).times += 1;
    }

    pub fn leave(&mut self, key: &K, pod: PodId) {
        let Some(&id) = self.by_key.get(key) else { return };
        self.groups[id].members.swap_remove(&pod);
        if !self.groups[id].members.is_empty() {
            return;
        }
        self.groups.remove(id);
        self.by_key.remove(key);
        self.loose.swap_remove(&id);
        for anchor in key.anchors() {
            if self.by_anchor.get_mut(&anchor).is_some_and(|ids| ids.swap_remove(&id) && ids.is_empty()) {
                self.by_anchor.remove(&anchor);
            }
        }
    }

    pub fn get(&self, key: &K) -> Option<&Group<K>> {
        self.by_key.get(key).map(|id| &self.groups[*id])
    }

    pub fn all(&self) -> impl Iterator<Item = &Group<K>> {
        self.groups.iter().map(|(_, group)| group)
    }

    pub fn loose(&self) -> impl Iterator<Item = &Group<K>> {
        self.loose.iter().map(|id| &self.groups[*id])
    }

    pub fn count_under(&self, key: &Name, value: &Name) -> usize {
        self.by_anchor.get(&(key.clone(), value.clone())).map_or(0, IndexSet::len)
    }

    pub fn under<'a>(&'a self, key: &Name, value: &Name) -> impl Iterator<Item = &'a Group<K>> + use<'a, K> {
        self.by_anchor.get(&(key.clone(), value.clone())).into_iter().flatten().map(|id| &self.groups[*id])
    }
}

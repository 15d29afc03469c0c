//! Changes to nodes and other objects, kept as a tree so that any state can be returned to.

use std::hash::BuildHasher;

use podfit_model::Object;
use rustc_hash::FxBuildHasher;

use super::Run;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    parent: Option<usize>,
    before: Option<Object>,
    after: Object,
}

/// The entries to undo, then those to redo.
pub(super) type Route = (Vec<usize>, Vec<usize>);

/// Zero for kinds that change in the same way in every run.
fn digest(object: &Object) -> u64 {
    match object {
        Object::PersistentVolumeClaim(claim) => FxBuildHasher.hash_one(claim),
        Object::PersistentVolume(volume) => FxBuildHasher.hash_one(volume),
        Object::Node(node) => FxBuildHasher.hash_one((node.name(), &node.spec)),
        _ => 0,
    }
}

impl Run {
    pub(super) fn put(&mut self, object: Object) {
        let before = self.write(object.clone());
        self.note_change(before, object);
    }

    pub(super) fn note_change(&mut self, before: Option<Object>, after: Object) {
        let change = digest(&after).wrapping_sub(before.as_ref().map_or(0, digest));
        self.state.digest = self.state.digest.wrapping_add(change);
        self.journal.push(Entry { parent: self.state.last_change, before, after });
        self.state.last_change = Some(self.journal.len() - 1);
    }

    fn write(&mut self, object: Object) -> Option<Object> {
        match object {
            Object::Node(node) => self.world.cluster.put_node(node).1.map(Object::Node),
            other => self.world.cluster.put_object(other),
        }
    }

    fn erase(&mut self, object: &Object) {
        let (cluster, metadata) = (&mut self.world.cluster, object.metadata());
        match (object, cluster.node_named(&metadata.name)) {
            (Object::Node(_), Some(node)) => drop(cluster.remove_node(node)),
            _ => drop(cluster.remove_object(object.kind(), &metadata.namespace, &metadata.name)),
        }
    }

    pub(super) fn route(&self, mut from: Option<usize>, mut to: Option<usize>) -> Route {
        let (mut undo, mut redo) = Route::default();
        // An entry always comes after its parent.
        while from != to {
            let (later, list) = if from > to { (&mut from, &mut undo) } else { (&mut to, &mut redo) };
            list.extend(*later);
            *later = later.and_then(|entry| self.journal[entry].parent);
        }
        redo.reverse();
        (undo, redo)
    }

    pub(super) fn removes_nodes(&self, (undo, _): &Route) -> bool {
        undo.iter().any(|entry| matches!(self.journal[*entry], Entry { before: None, after: Object::Node(_), .. }))
    }

    pub(super) fn follow(&mut self, (undo, redo): &Route) {
        for entry in undo {
            match self.journal[*entry].clone() {
                Entry { before: Some(before), .. } => drop(self.write(before)),
                Entry { after, .. } => self.erase(&after),
            }
        }
        for entry in redo {
            self.write(self.journal[*entry].after.clone());
        }
    }
}

//! A set of objects, found by kind, namespace and name.

use std::sync::Arc;

use indexmap::{Equivalent, IndexMap};
use rustc_hash::FxBuildHasher;

pub use crate::kind::Objects;
use crate::labels::NAMESPACE_NAME;
use crate::{Kind, Labels, Metadata, Name, Object, Workload};

/// The objects of one kind, in input order.
#[derive(Debug)]
pub struct Store<T>(Arc<IndexMap<(Name, Name), Arc<T>, FxBuildHasher>>);

#[derive(Hash)]
struct Key<'a>(&'a str, &'a str);

impl Equivalent<(Name, Name)> for Key<'_> {
    fn equivalent(&self, (namespace, name): &(Name, Name)) -> bool {
        self.1 == name && self.0 == namespace
    }
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Store<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Store<T> {
    pub fn get(&self, namespace: &str, name: &str) -> Option<&Arc<T>> {
        self.0.get(&Key(namespace, name))
    }

    /// For kinds that have no namespace.
    pub fn named(&self, name: &str) -> Option<&Arc<T>> {
        self.get("", name)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Arc<T>> + DoubleEndedIterator + Clone {
        self.0.values()
    }

    pub fn in_namespace<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a Arc<T>> {
        self.0.iter().filter(move |(key, _)| key.0 == namespace).map(|(_, object)| object)
    }

    /// For changes that keep each object's namespace and name.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Arc<T>> {
        Arc::make_mut(&mut self.0).values_mut()
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Arc<T>) -> bool) {
        Arc::make_mut(&mut self.0).retain(|_, object| keep(object));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn insert(&mut self, key: (Name, Name), object: Arc<T>) -> Option<Arc<T>> {
        Arc::make_mut(&mut self.0).insert(key, object)
    }

    pub(crate) fn remove(&mut self, namespace: &str, name: &str) -> Option<Arc<T>> {
        Arc::make_mut(&mut self.0).swap_remove(&Key(namespace, name))
    }
}

impl Objects {
    /// Every object, with kinds in an order in which a server would accept them.
    pub fn iter(&self) -> impl Iterator<Item = Object> + '_ {
        Kind::ALL.iter().flat_map(|kind| self.of_kind(*kind))
    }

    /// The workload that controls an object, if it is here. Owners match by name, not by uid.
    pub fn controller_of(&self, owned: &Metadata) -> Option<&Arc<Workload>> {
        let owner = owned.controller()?;
        self.workload(owner.known_kind()?, &owned.namespace, &owner.name)
    }

    /// A namespace has its name label even when its object is not in the dump.
    pub fn namespace_labels(&self, namespace: &str) -> Labels {
        let mut labels =
            self.namespaces.named(namespace).map(|found| found.metadata.labels.clone()).unwrap_or_default();
        labels.insert(NAMESPACE_NAME, namespace);
        labels
    }
}

impl FromIterator<Object> for Objects {
    fn from_iter<I: IntoIterator<Item = Object>>(all: I) -> Self {
        let mut objects = Self::default();
        for object in all {
            objects.insert(object);
        }
        objects
    }
}

//! Brings the state up to date with what the watches report.

use std::sync::Arc;

use podfit_model::{Kind, Name, Object, Pod};
use rustc_hash::FxHashSet;
use tokio::time::Instant;

use super::{Control, Pending};
use crate::Key;
use crate::watch::{News, Stored};

impl Control {
    pub(super) fn hear(&mut self, news: News) {
        match news {
            News::Listed(kind, objects) => self.replace_all(kind, objects),
            News::Put(stored) => self.put(stored),
            News::Removed(kind, key) => self.remove(kind, &key),
            News::Interrupted(kind) => _ = self.interrupted.insert(kind),
            News::Following(kind) => _ = self.interrupted.remove(&kind),
        }
    }

    fn replace_all(&mut self, kind: Kind, objects: Vec<Stored>) {
        let mut missing: FxHashSet<Key> = self.mirror.keys(kind).into_iter().collect();
        if kind == Kind::Pod {
            missing.extend(self.pending.keys().cloned());
        }
        for stored in objects {
            missing.remove(&stored.object.metadata().key());
            self.put(stored);
        }
        missing.iter().for_each(|key| self.remove(kind, key));
    }

    fn put(&mut self, stored: Stored) {
        match &stored.object {
            Object::Pod(pod) if !pod.has_node() => return self.put_unbound(pod.clone(), stored.version),
            Object::Pod(pod) => self.dismiss(&pod.metadata.key()),
            _ => {}
        }
        self.mirror.put(stored);
    }

    fn remove(&mut self, kind: Kind, key: &Key) {
        if kind == Kind::Pod {
            self.dismiss(key);
        }
        self.mirror.remove(kind, key);
    }

    /// Stops looking after a pod that is bound or gone. Its seat is the caller's concern.
    fn dismiss(&mut self, key: &Key) {
        self.drop_assumption(key);
        self.pending.remove(key);
        self.queue.remove(key);
    }

    fn put_unbound(&mut self, pod: Arc<Pod>, version: Name) {
        let key = pod.metadata.key();
        let Some(pending) = self.pending.get_mut(&key).filter(|known| known.pod.metadata.uid == pod.metadata.uid)
        else {
            return self.meet(pod, version);
        };
        let earlier = std::mem::replace(&mut pending.pod, pod.clone());
        pending.version = version;
        if self.assumed.contains_key(&key) {
            return;
        }
        // This scheduler knows its own nominations better than a status that may lag.
        self.mirror.nominate(&pod, self.mirror.cluster.nominated_node(&pod));
        if (&earlier.spec, earlier.labels()) != (&pod.spec, pod.labels()) || pod.metadata.is_terminating() {
            self.queue.retry(&key);
        }
    }

    /// A pod of another scheduler matters only if a node is promised to it.
    fn meet(&mut self, pod: Arc<Pod>, version: Name) {
        let key = pod.metadata.key();
        // A list can show a new pod in the place of an old one, without the removal between.
        self.dismiss(&key);
        self.mirror.unseat(&key);
        let nominated = self.mirror.cluster.node_named(&pod.status.nominated_node_name);
        self.mirror.nominate(&pod, nominated.filter(|_| !pod.metadata.is_terminating()));
        if pod.spec.scheduler() == self.policy.profile.name {
            self.queue.add(&pod, Instant::now());
            self.pending.insert(
                key,
                Pending { pod, version, reporting: false, overwritten: None, cause: None, evicted: Vec::new() },
            );
        }
    }
}

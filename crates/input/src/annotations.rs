//! Which annotations bear on an answer.

use podfit_model::Metadata;
use podfit_model::labels::{BETA_STORAGE_CLASS, BIND_COMPLETED, MIGRATED_PLUGINS, SELECTED_NODE};

const READ: [&str; 11] = [
    BETA_STORAGE_CLASS,
    BIND_COMPLETED,
    MIGRATED_PLUGINS,
    SELECTED_NODE,
    "controller.kubernetes.io/pod-deletion-cost",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/config.mirror",
    "storageclass.beta.kubernetes.io/is-default-class",
    "storageclass.kubernetes.io/is-default-class",
];
const READ_PREFIXES: [&str; 3] = ["podfit.io/", "resource.kubernetes.io/", "scheduler.alpha.kubernetes.io/"];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const BULKY_BYTES: usize = 1024;

/// Holds the test for annotations that others than Kubernetes give a meaning.
#[derive(Clone, Copy)]
pub struct Annotations(pub fn(&str) -> bool);

/// Not knowing who reads what, keep all.
impl Default for Annotations {
    fn default() -> Self {
        Self(|key| key != LAST_APPLIED)
    }
}

impl Annotations {
    fn is_read(self, key: &str) -> bool {
        READ.contains(&key) || READ_PREFIXES.iter().any(|prefix| key.starts_with(prefix)) || self.0(key)
    }

    pub fn drop_unread(self, metadata: &mut Metadata) {
        metadata.annotations.retain(|key, _| self.is_read(key));
    }

    /// The keys stay, since a patch must know whether the object has annotations.
    pub fn drop_bulky(self, metadata: &mut Metadata) {
        let is_bulky =
            |key: &str, value: &str| (value.len() > BULKY_BYTES || key == LAST_APPLIED) && !self.is_read(key);
        let bulky: Vec<_> = metadata
            .annotations
            .iter()
            .filter(|(key, value)| is_bulky(key, value))
            .map(|(key, _)| key.clone())
            .collect();
        for key in bulky {
            metadata.annotations.insert(key, "");
        }
    }
}

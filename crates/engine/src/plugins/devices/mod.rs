//! DynamicResources. Devices are not allocated yet: a pod with a claim carries an assumption.

use std::sync::Arc;

use podfit_model::{Message, Pod, ResourceClaim, msg};

use crate::filter::Sieve;
use crate::score::Points;
use crate::{Candidate, Cluster, NodeId, NodeSet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DeviceRule {}

impl DeviceRule {
    /// kube-scheduler's clause, or its error if the rule [aborts](Self::aborts).
    pub(crate) fn reason(&self) -> String {
        match *self {}
    }

    /// It rejects all nodes at once, in PreFilter.
    pub(crate) fn is_refusal(&self) -> bool {
        match *self {}
    }

    pub(crate) fn aborts(&self) -> bool {
        match *self {}
    }

    pub(crate) fn pointer(&self) -> Option<String> {
        match *self {}
    }

    /// What it demands, as a noun phrase.
    pub fn title(&self) -> Message {
        match *self {}
    }

    /// Why it fails on this node, and who holds the devices.
    pub fn detail(&self, _: &Cluster, _: &Candidate, _: NodeId) -> Message {
        match *self {}
    }
}

/// What podfit does not model of this pod's claims.
pub fn assumptions(_: &Cluster, pod: &Pod) -> Vec<Message> {
    pod.spec.resource_claims.iter().map(|claim| msg!("devices-not-modelled", claim = &claim.name)).collect()
}

/// Why the scheduler does not try the pod yet.
pub(crate) fn hold(_: &Cluster, _: &Pod) -> Option<Message> {
    None
}

pub(super) fn filter(_: &mut Sieve<'_>) {}

pub(super) fn score(_: &Cluster, _: &Candidate, _: &NodeSet) -> Option<Points> {
    None
}

/// The pod's claims as they are once it is bound to the node.
pub(crate) fn reserve(_: &Cluster, _: &Candidate, _: NodeId) -> Vec<Arc<ResourceClaim>> {
    Vec::new()
}

/// Whether a DeviceClass provides this extended resource on nodes that do not advertise it.
pub(super) fn backs_extended_resource(_: &Cluster, _: &str) -> bool {
    false
}

/// The plugin's own clause in a FailedScheduling message.
pub(crate) fn deallocation_clause(_: &Cluster, _: &Candidate, _: &crate::diagnosis::Diagnosis) -> &'static str {
    "no new claims to deallocate"
}

/// The claims that one resident uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tenure;

/// Who holds which device.
#[derive(Clone, Debug, Default)]
pub(crate) struct Holdings;

impl Holdings {
    pub fn release(&mut self, _: &crate::Resident) {}

    pub fn note_change(&mut self, _: podfit_model::Kind) {}

    pub fn note_removal(&mut self, _: podfit_model::Kind, _namespace: &str, _name: &str) {}
}

pub(crate) fn take(_: &mut Cluster, resident: &mut crate::Resident) {
    resident.devices = Tenure;
}

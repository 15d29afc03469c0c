//! The ResourceClaims behind a pod's `resourceClaims`.

use std::sync::Arc;

use podfit_model::{ClaimConsumer, Message, Metadata, Name, Pod, PodResourceClaim, ResourceClaim, msg};

use super::rule::{DeviceRule, Fault};
use crate::{Cluster, NodeSet};

pub const PODS: &str = "pods";

#[derive(Clone, Debug)]
pub struct Claim {
    /// Its place in the pod's `resourceClaims`.
    pub entry: usize,
    /// The name of the claim, or of the template from which it will be made.
    pub name: Name,
    /// With the allocation that it has now, which may differ from the stored one.
    pub object: Arc<ResourceClaim>,
    /// An object of the cluster, which other pods can name too.
    pub is_stored: bool,
}

impl Claim {
    pub fn is_allocated(&self) -> bool {
        self.object.status.allocation.is_some()
    }

    /// The nodes from which its allocated devices can be used, if not all.
    pub fn reach(&self, cluster: &Cluster) -> Option<NodeSet> {
        Some(cluster.nodes_matching_selector(self.object.status.allocation.as_ref()?.node_selector.as_ref()?))
    }

    pub fn rule(&self, fault: Fault) -> DeviceRule {
        DeviceRule { entry: self.entry, claim: self.name.clone(), fault }
    }
}

pub fn is_pod(consumer: &ClaimConsumer, pod: &Pod) -> bool {
    consumer.resource == PODS && consumer.name == *pod.name()
}

/// The claims that exist or can be made.
pub fn of(cluster: &Cluster, pod: &Pod) -> Vec<Claim> {
    resolve(cluster, pod).flatten().collect()
}

/// An error says what is missing.
pub fn resolve<'a>(cluster: &'a Cluster, pod: &'a Pod) -> impl Iterator<Item = Result<Claim, Message>> {
    let entries = pod.spec.resource_claims.iter().enumerate();
    entries.filter_map(|(entry, written)| resolve_entry(cluster, pod, entry, written).transpose())
}

fn resolve_entry(
    cluster: &Cluster,
    pod: &Pod,
    entry: usize,
    written: &PodResourceClaim,
) -> Result<Option<Claim>, Message> {
    let made = pod.status.resource_claim_statuses.iter().find(|status| status.name == written.name);
    let name = made.map_or(&written.resource_claim_name, |status| &status.resource_claim_name);
    if made.is_some() && name.is_empty() {
        return Ok(None);
    }
    if let Some(stored) = cluster.objects().resource_claims.get(pod.namespace(), name) {
        if stored.metadata.is_terminating() && !pod.has_node() {
            return Err(msg!("devices-claim-deleting", claim = name));
        }
        return Ok(Some(Claim { entry, name: name.clone(), object: cluster.devices.current(stored), is_stored: true }));
    }
    let template_name = &written.resource_claim_template_name;
    let Some(template) = cluster.objects().resource_claim_templates.get(pod.namespace(), template_name) else {
        return Err(match name.is_empty() {
            true => msg!("devices-template-missing", template = template_name),
            false => msg!("devices-claim-missing", claim = name),
        });
    };
    let metadata = Metadata {
        name: format!("{}-{}", pod.name(), written.name).into(),
        namespace: pod.namespace().clone(),
        ..Metadata::default()
    };
    let object = Arc::new(ResourceClaim { metadata, spec: template.spec.spec.clone(), ..ResourceClaim::default() });
    Ok(Some(Claim { entry, name: template_name.clone(), object, is_stored: false }))
}

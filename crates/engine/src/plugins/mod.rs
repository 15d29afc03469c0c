//! One module for each of kube-scheduler's plugins, and the three tables that call them.

mod balanced_allocation;
mod declared_features;
pub(crate) mod default_spread;
pub mod devices;
mod image_locality;
pub(crate) mod inter_pod_affinity;
pub(crate) mod node_affinity;
pub(crate) mod node_ports;
mod node_resources_fit;
mod node_unschedulable;
pub(crate) mod pod_topology_spread;
mod prefer_avoid_pods;
mod resource_loads;
pub(crate) mod selector_spread;
mod spread_score;
pub(crate) mod taint_toleration;
pub(crate) mod volumes;

use itertools::Itertools;

use crate::filter::Sieve;
use crate::score::Points;
use crate::{Candidate, Cluster, NodeId, NodeSet, Plugin, PodId, Rule, Strategy};

pub(crate) fn filter(plugin: Plugin, sieve: &mut Sieve<'_>) {
    match plugin {
        Plugin::NodeUnschedulable => node_unschedulable::filter(sieve),
        Plugin::TaintToleration => taint_toleration::filter(sieve),
        Plugin::NodeAffinity => node_affinity::filter(sieve),
        Plugin::NodePorts => node_ports::filter(sieve),
        Plugin::NodeResourcesFit => node_resources_fit::filter(sieve),
        Plugin::VolumeRestrictions => volumes::restrictions::filter(sieve),
        Plugin::NodeVolumeLimits => volumes::limits::filter(sieve),
        Plugin::VolumeBinding => volumes::binding::filter(sieve),
        Plugin::VolumeZone => volumes::zone::filter(sieve),
        Plugin::PodTopologySpread => pod_topology_spread::filter(sieve),
        Plugin::InterPodAffinity => inter_pod_affinity::filter(sieve),
        Plugin::DynamicResources => devices::filter(sieve),
        Plugin::NodeDeclaredFeatures => declared_features::filter(sieve),
        // NodeName is among these: a pod that names its node never reaches a scheduler.
        _ => {}
    }
}

/// None if the plugin skips this pod.
pub(crate) fn score(
    plugin: Plugin,
    cluster: &Cluster,
    candidate: &Candidate,
    feasible: &NodeSet,
) -> Result<Option<Points>, String> {
    let allocation = |strategy| Some(node_resources_fit::score(cluster, candidate, feasible, strategy));
    Ok(match plugin {
        Plugin::TaintToleration => Some(taint_toleration::score(cluster, candidate, feasible)),
        Plugin::NodeAffinity => node_affinity::score(cluster, candidate, feasible)?,
        Plugin::NodeResourcesFit => allocation(&candidate.profile.strategy),
        Plugin::NodeResourcesLeastAllocated => allocation(&Strategy::LeastAllocated),
        Plugin::NodeResourcesMostAllocated => allocation(&Strategy::MostAllocated),
        Plugin::NodeResourcesBalancedAllocation => balanced_allocation::score(cluster, candidate, feasible),
        Plugin::PodTopologySpread => spread_score::score(cluster, candidate, feasible),
        Plugin::InterPodAffinity => inter_pod_affinity::score(cluster, candidate, feasible),
        Plugin::ImageLocality => Some(image_locality::score(cluster, candidate, feasible)),
        Plugin::NodePreferAvoidPods => Some(prefer_avoid_pods::score(cluster, candidate, feasible)),
        Plugin::DefaultPodTopologySpread | Plugin::SelectorSpread => {
            selector_spread::score(cluster, candidate, feasible)
        }
        Plugin::VolumeBinding => volumes::score::score(cluster, candidate, feasible),
        Plugin::DynamicResources => devices::score(cluster, candidate, feasible),
        _ => None,
    })
}

impl Cluster {
    /// The pods because of which a rule rejects a node, by namespace and name. For a resource,
    /// those that request some of it.
    pub fn culprits(&self, candidate: &Candidate, rule: &Rule, node: NodeId) -> Vec<PodId> {
        let culprits = match rule {
            Rule::HostPort(port) => {
                node_ports::holders(self, port).filter(|pod| self.resident(*pod).node == node).collect()
            }
            Rule::Resource(name) => {
                self.pods_on(node).iter().copied().filter(|pod| self.held_by(*pod, name) > 0).collect()
            }
            Rule::SharedDisk { volume } => {
                volumes::restrictions::sharers(self, &candidate.pod.spec.volumes[*volume], node).collect()
            }
            Rule::ClaimInUse { claim } => volumes::restrictions::users(self, candidate.pod.namespace(), claim).to_vec(),
            Rule::PodAntiAffinity(term) => self.within_domain(term, node, self.pods_selected_by(term)),
            Rule::Repelled(term) => self.within_domain(term, node, self.pods_carrying(term)),
            _ => Vec::new(),
        };
        culprits.into_iter().sorted_by_cached_key(|pod| self.resident(*pod).pod.metadata.key()).dedup().collect()
    }
}

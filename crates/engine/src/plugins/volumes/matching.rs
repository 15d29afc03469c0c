//! Finds, on all nodes at once, the volume that each late-binding claim would get.

use std::sync::Arc;

use itertools::Itertools;
use podfit_model::labels::SELECTED_NODE;
use podfit_model::{
    Behaviour, BindingMode, CsiStorageCapacity, PersistentVolume, Pod, Requirement, StorageClass, VolumeClaim,
};
use rustc_hash::FxHashMap;

use super::claims_of;
use crate::{Cluster, NodeSet};

/// The fate of one late-binding claim on each node.
pub(super) struct Prospects<'a> {
    pub claim: &'a Arc<VolumeClaim>,
    /// Existing volumes, each with the nodes on which the claim would take it.
    pub matches: Vec<(&'a Arc<PersistentVolume>, NodeSet)>,
    /// Where no volume exists and none can be made.
    pub unprovidable: NodeSet,
    /// Where one could be made, but the driver reports too little space.
    pub cramped: NodeSet,
}

pub(super) fn late_class<'a>(cluster: &'a Cluster, claim: &VolumeClaim) -> Option<&'a Arc<StorageClass>> {
    let class = cluster.objects().storage_classes.named(claim.class_name())?;
    (class.volume_binding_mode == BindingMode::WaitForFirstConsumer && claim.spec.volume_name.is_empty())
        .then_some(class)
}

impl Cluster {
    /// The nodes that can reach a volume. Upstream checks labels only, so `matchFields` always pass.
    pub fn nodes_reaching(&self, volume: &PersistentVolume) -> NodeSet {
        let Some(required) = &volume.spec.node_affinity.required else { return self.all_nodes().clone() };
        let terms = required.node_selector_terms.iter().filter(|term| !term.is_empty());
        let reach = terms.map(|term| {
            term.match_expressions
                .iter()
                .fold(self.all_nodes().clone(), |left, requirement| left & &self.nodes_matching(requirement))
        });
        reach.fold(NodeSet::default(), |any, nodes| any | &nodes)
    }

    /// The nodes for which a class can make a volume.
    pub fn nodes_provisioned_by(&self, class: &StorageClass) -> NodeSet {
        if !class.can_provision() {
            return NodeSet::default();
        }
        let terms = class.allowed_topologies.iter().map(|term| {
            let requirements = term
                .match_label_expressions
                .iter()
                .map(|allowed| Requirement::is_in(allowed.key.clone(), allowed.values.clone()));
            requirements
                .map(|requirement| self.nodes_matching(&requirement))
                .reduce(|all, nodes| all & &nodes)
                .unwrap_or_default()
        });
        terms.reduce(|any, nodes| any | &nodes).unwrap_or_else(|| self.all_nodes().clone())
    }
}

/// The published capacities that have room for the claim; None if the driver publishes none.
pub(super) fn capacities_with_room<'a>(
    cluster: &'a Cluster,
    claim: &VolumeClaim,
    class: &StorageClass,
) -> Option<Vec<(&'a CsiStorageCapacity, NodeSet)>> {
    let driver = cluster.objects().csi_drivers.named(&class.provisioner)?;
    if !driver.spec.storage_capacity
        || !cluster.version.has(Behaviour::StorageCapacity)
        || claim.spec.resources.requests.is_empty()
    {
        return None;
    }
    let of_class = cluster
        .objects()
        .storage_capacities
        .iter()
        .filter(|published| published.storage_class_name == class.metadata.name);
    let roomy = of_class.filter(|published| {
        published.maximum_volume_size.or(published.capacity).is_some_and(|room| room.units() >= claim.size().units())
    });
    Some(
        roomy
            .filter_map(|published| {
                Some((&**published, cluster.nodes_matching_labels(published.node_topology.as_ref()?)))
            })
            .collect(),
    )
}

fn is_promised_to(volume: &PersistentVolume, claim: &VolumeClaim) -> bool {
    let claim = &claim.metadata;
    volume.spec.claim_ref.as_ref().is_some_and(|held| {
        held.name == claim.name && held.namespace == claim.namespace && (held.uid.is_empty() || held.uid == claim.uid)
    })
}

/// Smallest first. A volume that is promised to the claim is its only one.
fn suitable<'a>(cluster: &'a Cluster, claim: &VolumeClaim) -> Vec<&'a Arc<PersistentVolume>> {
    let compatible = cluster.objects().volumes.iter().filter(|volume| {
        let same_form = volume.spec.volume_mode == claim.spec.volume_mode
            && (volume.spec.volume_attributes_class_name == claim.spec.volume_attributes_class_name
                || !cluster.version.has(Behaviour::VolumeAttributesClasses));
        volume.class_name() == claim.class_name()
            && same_form
            && volume.size() >= claim.size()
            && !volume.metadata.is_terminating()
    });
    if let Some(promised) = compatible.clone().find(|volume| is_promised_to(volume, claim)) {
        return vec![promised];
    }
    let free = compatible.filter(|volume| {
        // A volume from a manifest has no phase yet, and will be Available.
        let available = volume.spec.claim_ref.is_none() && matches!(volume.status.phase.as_str(), "Available" | "");
        let selected = claim.spec.selector.as_ref().is_none_or(|selector| selector.matches(&volume.metadata.labels));
        available && selected && claim.spec.access_modes.iter().all(|mode| volume.spec.access_modes.contains(mode))
    });
    free.sorted_by_key(|volume| (volume.size(), &volume.metadata.name)).collect()
}

/// In the order in which kube-scheduler takes the claims.
pub(super) fn prospects<'a>(cluster: &'a Cluster, pod: &'a Pod, scope: &NodeSet) -> Vec<Prospects<'a>> {
    let selected_node = |claim: &'a VolumeClaim| claim.metadata.annotations.get(SELECTED_NODE);
    let late = claims_of(cluster, pod).filter_map(|(_, claim)| Some((claim, late_class(cluster, claim)?)));
    let mut taken = FxHashMap::<&str, NodeSet>::default();
    let prospects_of = |(claim, class): (&'a Arc<VolumeClaim>, &Arc<StorageClass>)| {
        let mut unmatched = scope.clone();
        let mut matches = Vec::new();
        let mut providable = cluster.nodes_provisioned_by(class);
        if let Some(name) = selected_node(claim) {
            providable &= &cluster.node_named(name).map(NodeSet::only).unwrap_or_default();
        }
        for volume in if selected_node(claim).is_some() { Vec::new() } else { suitable(cluster, claim) } {
            let taken = taken.entry(&volume.metadata.name).or_default();
            let nodes = (cluster.nodes_reaching(volume) & &unmatched) - taken;
            *taken |= &nodes;
            unmatched -= &nodes;
            matches.extend((!nodes.is_empty()).then_some((volume, nodes)));
        }
        let roomy = capacities_with_room(cluster, claim, class);
        let cramped = roomy
            .map(|roomy| roomy.iter().fold(&unmatched & &providable, |left, (_, nodes)| left - nodes))
            .unwrap_or_default();
        Prospects { claim, matches, unprovidable: unmatched - &providable, cramped }
    };
    late.sorted_by_key(|(claim, _)| selected_node(claim).is_none().then(|| claim.size())).map(prospects_of).collect()
}

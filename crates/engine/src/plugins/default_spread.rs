//! Which spread constraints apply to a pod: its own, or else the profile's for its siblings.

use podfit_model::labels::{HOSTNAME, ZONE};
use podfit_model::{
    Behaviour, Kind, KubeVersion, LabelSelector, Pod, Requirement, SpreadConstraint, WhenUnsatisfiable, Workload,
};

use crate::{Cluster, Profile, Spread};

const BUILT_IN: [(&str, i32); 2] = [(HOSTNAME, 3), (ZONE, 5)];

/// Selects the pods that share this one's Services and controller. Empty if it has neither.
pub(super) fn sibling_selector(cluster: &Cluster, pod: &Pod) -> LabelSelector {
    let objects = cluster.objects();
    let mut selector = LabelSelector::default();
    for (key, value) in cluster.catalog.services_selecting(pod).flat_map(|service| service.spec.selector.iter()) {
        selector.match_labels.insert(key.clone(), value.clone());
    }
    let mut narrow_to = |controller: &Workload| match controller.kind {
        Kind::ReplicationController => controller
            .selector()
            .match_labels
            .iter()
            .for_each(|(key, value)| selector.match_labels.insert(key.clone(), value.clone())),
        Kind::ReplicaSet | Kind::StatefulSet => selector.match_expressions.extend(controller.selector().requirements()),
        _ => {}
    };
    if cluster.version.has(Behaviour::DefaultSelectorFromOwner) {
        objects.controller_of(&pod.metadata).into_iter().for_each(|owner| narrow_to(owner));
    } else {
        let stores = [&objects.replication_controllers, &objects.replica_sets, &objects.stateful_sets];
        let nearby = stores.into_iter().flat_map(|store| store.in_namespace(pod.namespace()));
        nearby
            .filter(|controller| controller.selector().matches(pod.labels()))
            .for_each(|controller| narrow_to(controller));
    }
    selector
}

fn as_understood_by(version: KubeVersion, mut constraint: SpreadConstraint) -> SpreadConstraint {
    if !version.has(Behaviour::MinDomains) {
        constraint.min_domains = None;
    }
    if !version.has(Behaviour::NodeInclusionPolicies) {
        (constraint.node_affinity_policy, constraint.node_taints_policy) = (None, None);
    }
    if !version.has(Behaviour::SpreadMatchLabelKeys) {
        constraint.match_label_keys.clear();
    }
    constraint
}

pub(crate) fn constraints_in_force(cluster: &Cluster, pod: &Pod, profile: &Profile) -> Vec<Spread> {
    let spread = |constraint: SpreadConstraint, mut selector: Option<LabelSelector>, written_at| {
        let constraint = as_understood_by(cluster.version, constraint);
        for (key, value) in constraint.match_label_keys.iter().filter_map(|key| Some((key, pod.labels().get(key)?))) {
            let own = Requirement::is_in(key.clone(), [value.clone()]);
            selector
                .iter_mut()
                .filter(|selector| !selector.match_expressions.contains(&own))
                .for_each(|selector| selector.match_expressions.push(own.clone()));
        }
        Spread { constraint, selector, written_at }
    };
    let own = &pod.spec.topology_spread_constraints;
    if !own.is_empty() {
        return own
            .iter()
            .enumerate()
            .map(|(at, constraint)| spread(constraint.clone(), constraint.label_selector.clone(), Some(at)))
            .collect();
    }
    let siblings = sibling_selector(cluster, pod);
    if siblings.is_empty() {
        return Vec::new();
    }
    let soft = |(key, max_skew): (&str, i32)| SpreadConstraint {
        max_skew,
        topology_key: key.into(),
        when_unsatisfiable: WhenUnsatisfiable::ScheduleAnyway,
        ..Default::default()
    };
    let defaults = profile.default_constraints.clone().unwrap_or_else(|| BUILT_IN.map(soft).into());
    defaults.into_iter().map(|constraint| spread(constraint, Some(siblings.clone()), None)).collect()
}

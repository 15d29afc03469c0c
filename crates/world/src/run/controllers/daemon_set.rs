//! Keeps one pod on each node that suits the template.

use std::collections::BTreeMap;

use podfit_engine::{NodeId, NodeSet};
use podfit_model::Behaviour;

use super::Pace;
use crate::run::{Offer, Phase, Replica, Run, Slot, Step};

impl Run {
    pub(super) fn daemon_nodes(&self, group: usize) -> NodeSet {
        let state = self.group(group);
        match self.model(group, state.current).filter(|_| state.workload.is_some()) {
            Some(model) => self.world.daemon_nodes(model),
            None => self.groups[group].initial.active().filter_map(node_of).collect(),
        }
    }

    pub(super) fn daemon_set_offers(&self, group: usize) -> Vec<Offer> {
        let state = self.group(group);
        let wanted = self.daemon_nodes(group);
        let mut by_node: BTreeMap<NodeId, Vec<&Replica>> = wanted.iter().map(|node| (node, Vec::new())).collect();
        for (node, replica) in state.replicas.iter().filter_map(|replica| Some((node_of(replica)?, replica))) {
            by_node.entry(node).or_default().push(replica);
        }
        let create = |node| Step::Create { group, revision: state.current, slot: Slot::Node(node) };
        let mut creations: Vec<_> =
            by_node.iter().filter(|(_, pods)| pods.is_empty()).map(|(node, _)| create(*node)).collect();
        let (Some(workload), Some(model)) = (&state.workload, self.model(group, state.current)) else {
            return vec![Offer::all(creations)];
        };
        let selected = self.cluster().nodes_selected_by(&model.spec);
        let misplaced = state.active().filter(|replica| node_of(replica).is_some_and(|node| !selected.contains(node)));
        let mut removals: Vec<_> = misplaced.map(|replica| Step::Terminate(replica.id)).collect();
        let Some(pace) = Pace::of(workload, wanted.len()) else {
            return vec![Offer::all(creations), Offer::all(removals)];
        };
        let surges = pace.surge > 0 && self.world.version.has(Behaviour::DaemonSetSurge);
        let (mut in_flight, mut waiting) = (0, Vec::new());
        for (node, pods) in by_node.iter().filter(|(node, _)| selected.contains(**node)) {
            let find =
                |is_new: bool| pods.iter().find(|pod| pod.is_active() && (pod.revision == state.current) == is_new);
            let is_ready = |pod: &Replica| pod.phase == Phase::Ready;
            match (find(false), find(true)) {
                (None, new) => in_flight += usize::from(!surges && !new.is_some_and(|new| is_ready(new))),
                (Some(old), Some(new)) if is_ready(new) || !is_ready(old) => removals.push(Step::Terminate(old.id)),
                (Some(_), Some(_)) => in_flight += 1,
                (Some(_), None) if surges && !wanted.contains(*node) => {}
                (Some(old), None) if surges && is_ready(old) => waiting.push(create(*node)),
                (Some(_), None) if surges => creations.push(create(*node)),
                (Some(old), None) if is_ready(old) => waiting.push(Step::Terminate(old.id)),
                (Some(old), None) => {
                    in_flight += 1;
                    removals.push(Step::Terminate(old.id));
                }
            }
        }
        let allowed = if surges { pace.surge } else { pace.unavailable.max(1) };
        vec![Offer::all(creations), Offer::all(removals), Offer::some(allowed.saturating_sub(in_flight), waiting)]
    }
}

fn node_of(replica: &Replica) -> Option<NodeId> {
    match replica.slot {
        Slot::Node(node) => Some(node),
        _ => None,
    }
}

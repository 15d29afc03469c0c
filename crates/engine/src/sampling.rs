//! In a large cluster kube-scheduler stops looking once it has found enough nodes.

use indexmap::IndexMap;
use podfit_model::Name;

use crate::plugins::selector_spread::zone_key;
use crate::{Cluster, NodeId, NodeSet};

const ALWAYS_ENOUGH: usize = 100;

/// How many feasible nodes the search wants. A percentage of 0 is the adaptive default.
pub fn nodes_to_find(nodes: usize, percentage: usize) -> usize {
    let percentage = if percentage == 0 { 50_usize.saturating_sub(nodes / 125).max(5) } else { percentage.min(100) };
    (nodes * percentage / 100).max(ALWAYS_ENOUGH).min(nodes)
}

impl Cluster {
    /// One node from each zone in turn.
    fn search_order(&self) -> Vec<NodeId> {
        let mut zones = IndexMap::<Option<(Name, Name)>, Vec<NodeId>>::new();
        self.all_nodes().iter().for_each(|node| zones.entry(zone_key(self.node(node))).or_default().push(node));
        let longest = zones.values().map(Vec::len).max().unwrap_or(0);
        (0..longest).flat_map(|turn| zones.values().filter_map(move |zone| zone.get(turn).copied())).collect()
    }

    /// The feasible nodes that a search from `cursor` finds. Moves the cursor past those it saw.
    pub(crate) fn sample(&self, feasible: &NodeSet, percentage: usize, cursor: &mut usize) -> NodeSet {
        let wanted = nodes_to_find(self.all_nodes().len(), percentage);
        if feasible.len() <= wanted {
            return feasible.clone();
        }
        let order = self.search_order();
        let visits = (*cursor..).map(|at| (at, order[at % order.len()]));
        let found: Vec<(usize, NodeId)> = visits.filter(|(_, node)| feasible.contains(*node)).take(wanted).collect();
        *cursor = found.last().map_or(0, |(at, _)| (at + 1) % order.len());
        found.into_iter().map(|(_, node)| node).collect()
    }
}

//! Evictions, and the disruption budgets that limit them.

use std::sync::Arc;

use itertools::Itertools;
use podfit_model::{CountOrPercent, DisruptionBudget, Pod};

use super::{Controller, Eviction, Offer, Phase, Replica, Run, Step};

/// A budget's arithmetic at one moment.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub budget: Arc<DisruptionBudget>,
    pub healthy: usize,
    pub needed: usize,
    /// The replicas that the selected pods' owners ask for.
    pub expected: usize,
}

impl Allowance {
    pub fn allows_one(&self) -> bool {
        self.expected > 0 && self.healthy > self.needed
    }
}

impl Run {
    /// One for each budget that selects the pod.
    pub fn allowances(&self, pod: &Pod) -> Vec<Allowance> {
        self.cluster()
            .objects()
            .budgets
            .iter()
            .filter(|budget| budget.covers(pod))
            .map(|it| self.allowance(it))
            .collect()
    }

    fn allowance(&self, budget: &Arc<DisruptionBudget>) -> Allowance {
        let cluster = self.cluster();
        let seats = budget.spec.selector.iter().flat_map(|selector| cluster.pods_matching(selector));
        let (mut healthy, mut at_rest, mut groups) = (0, 0, Vec::new());
        for seat in seats.filter(|seat| *cluster.resident(*seat).pod.namespace() == budget.metadata.namespace) {
            let resident = cluster.resident(seat);
            if let Some(replica) = self.seated.get(&seat).and_then(|id| self.replica(*id)) {
                healthy += usize::from(replica.phase == Phase::Ready);
                groups.push(replica.id.group);
            } else if !resident.terminating {
                healthy += usize::from(self.is_reachable(resident.node));
                at_rest += usize::from(resident.pod.metadata.controller().is_some());
            }
        }
        let waits = |group: &usize| {
            self.group(*group).replicas.first().is_some_and(|first| first.node.is_none() && budget.covers(&first.pod))
        };
        groups.extend((0..self.groups.len()).filter(waits));
        let owned = groups.into_iter().unique().filter(|group| self.groups[*group].controller != Controller::None);
        let expected = at_rest + owned.map(|group| self.wanted(group)).sum::<usize>();
        let (needed, expected) = match (&budget.spec.max_unavailable, &budget.spec.min_available) {
            (Some(most), _) => (expected.saturating_sub(most.of_rounded_up(expected)), expected),
            (None, Some(least @ CountOrPercent::Percent(_))) => (least.of_rounded_up(expected), expected),
            (None, Some(least)) => (least.of_rounded_up(0), expected.max(healthy)),
            (None, None) => (0, 0),
        };
        Allowance { budget: budget.clone(), healthy, needed, expected }
    }

    /// A pod that is not Ready may not have started either, and no budget protects such a pod.
    fn may_evict(&self, replica: &Replica) -> bool {
        replica.phase != Phase::Ready
            || match &self.allowances(&replica.pod)[..] {
                [] => true,
                [only] => only.allows_one(),
                _ => false,
            }
    }

    pub(super) fn eviction_offers(&self, group: usize) -> Vec<Offer> {
        let marked = |eviction| self.group(group).active().filter(move |replica| replica.eviction == eviction);
        if self.group(group).replicas.iter().all(|replica| replica.eviction == Eviction::None) {
            return Vec::new();
        }
        let drained = marked(Eviction::Drain).filter(|replica| self.may_evict(replica));
        vec![
            Offer::all(marked(Eviction::Taint).map(|replica| Step::Terminate(replica.id))),
            Offer::some(1, drained.map(|replica| Step::Terminate(replica.id))),
        ]
    }
}

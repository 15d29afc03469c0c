//! Keeps one pod for each ordinal, and replaces a pod only once it is gone.

use std::collections::BTreeMap;

use podfit_model::{PodManagementPolicy, StrategyKind};

use crate::replicas::ordinals;
use crate::run::{Offer, Phase, Replica, Run, Slot, Step};

fn ordinal_of(replica: &Replica) -> Option<usize> {
    match replica.slot {
        Slot::Ordinal(ordinal) => Some(ordinal),
        _ => None,
    }
}

impl Run {
    /// Ascending.
    pub fn ordinals(&self, group: usize) -> Vec<usize> {
        let state = self.group(group);
        let mut all: Vec<usize> = match &state.workload {
            Some(set) => ordinals(set, state.wanted).collect(),
            None => self.groups[group].initial.active().filter_map(ordinal_of).collect(),
        };
        all.sort_unstable();
        all
    }

    /// The ordinal from which pods are updated; None if the controller updates none.
    pub(in crate::run) fn first_updated(&self, group: usize) -> Option<usize> {
        let set = self.group(group).workload.as_ref()?;
        let strategy = &set.spec.update_strategy;
        let partition = strategy.rolling_update.as_ref().and_then(|update| usize::try_from(update.partition).ok());
        (strategy.kind == StrategyKind::RollingUpdate).then(|| ordinals(set, partition.unwrap_or(0)).end)
    }

    /// The revision that a new pod in this slot gets.
    pub(super) fn revision_in(&self, group: usize, slot: Slot) -> usize {
        let state = self.group(group);
        let is_held_back =
            state.workload.is_none() || self.first_updated(group).is_some_and(|first| slot < Slot::Ordinal(first));
        let namesake = || self.groups[group].initial.replicas.iter().find(|replica| replica.slot == slot);
        let first_template = || (0..state.current).find(|revision| self.has_template(group, *revision));
        match is_held_back {
            true => namesake().map(|replica| replica.revision).or_else(first_template).unwrap_or(state.current),
            false => state.current,
        }
    }

    pub(super) fn stateful_set_offers(&self, group: usize) -> Vec<Offer> {
        let (state, owner) = (self.group(group), &self.groups[group]);
        let set =
            state.workload.as_ref().or_else(|| self.world.objects.stateful_sets.get(&owner.namespace, &owner.name));
        let in_order = set.is_none_or(|set| set.spec.pod_management_policy == PodManagementPolicy::OrderedReady);
        let pods: BTreeMap<usize, &Replica> =
            state.replicas.iter().filter_map(|it| Some((ordinal_of(it)?, it))).collect();
        let wanted = self.ordinals(group);
        let is_ready = |ordinal: &usize| pods.get(ordinal).is_some_and(|pod| pod.phase == Phase::Ready);
        let create = |ordinal: &usize| {
            let slot = Slot::Ordinal(*ordinal);
            (!pods.contains_key(ordinal)).then(|| Step::Create { group, revision: self.revision_in(group, slot), slot })
        };
        let terminate = |pod: &Replica| pod.is_active().then_some(Step::Terminate(pod.id));
        let surplus = pods.iter().filter(|(ordinal, _)| wanted.binary_search(ordinal).is_err()).map(|(_, pod)| *pod);
        if in_order {
            if let Some(first) = wanted.iter().find(|ordinal| !is_ready(ordinal)) {
                return vec![Offer::all(create(first))];
            }
            if let Some(last) = surplus.clone().next_back() {
                let first_unready = surplus.clone().find(|pod| pod.phase != Phase::Ready);
                let may_go = last.phase == Phase::Ready || first_unready.is_some_and(|first| first.id == last.id);
                return vec![Offer::all(terminate(last).filter(|_| may_go))];
            }
        }
        let updated =
            wanted.iter().rev().take_while(|ordinal| self.first_updated(group).is_some_and(|first| **ordinal >= first));
        let mut unfinished = updated.filter(|ordinal| !is_ready(ordinal) || pods[ordinal].revision != state.current);
        let outdated =
            unfinished.next().and_then(|ordinal| pods.get(ordinal)).filter(|pod| pod.revision != state.current);
        let leaving = surplus.chain(outdated.copied()).filter_map(terminate);
        vec![Offer::all(wanted.iter().filter_map(create)), Offer::all(leaving)]
    }
}

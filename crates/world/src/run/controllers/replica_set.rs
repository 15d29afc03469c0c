//! Keeps a number of like pods running, and ranks them when there are too many.

use std::cmp::Reverse;

use itertools::Itertools;
use podfit_model::Behaviour;

use crate::run::{Choice, Controller, Offer, Phase, Replica, Run, Slot, Step};

const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";

impl Run {
    /// A Deployment has a ReplicaSet for each revision. Others count all their pods under one.
    fn members(&self, group: usize, revision: usize) -> impl Iterator<Item = &Replica> + Clone {
        let is_one_set =
            self.groups[group].controller == Controller::ReplicaSet && self.group(group).workload.is_some();
        self.group(group)
            .active()
            .filter(move |replica| if is_one_set { revision == 0 } else { replica.revision == revision })
    }

    pub(super) fn revision_to_create(&self, group: usize, set: usize) -> usize {
        let state = self.group(group);
        if self.groups[group].controller == Controller::ReplicaSet && state.workload.is_some() {
            state.current
        } else {
            set
        }
    }

    pub(super) fn replica_set_offers(&self, group: usize) -> Vec<Offer> {
        let mut offers = Vec::new();
        for (revision, size) in self.group(group).sizes.iter().enumerate() {
            let members = self.members(group, revision);
            let marked =
                |choice| members.clone().filter(move |it| it.choice == choice).map(|it| Step::Terminate(it.id));
            let (active, is_deleting) = (members.clone().count(), members.clone().any(|it| it.choice != Choice::Kept));
            if is_deleting {
                offers.extend([Offer::all(marked(Choice::Chosen)), Offer::some(size.owed, marked(Choice::Tied))]);
            } else if active > size.desired {
                offers.push(Offer::all([Step::Choose { group, revision }]));
            } else {
                let create =
                    Step::Create { group, revision: self.revision_to_create(group, revision), slot: Slot::Any };
                offers.push(Offer::all(std::iter::repeat_n(create, size.desired - active)));
            }
        }
        offers
    }

    /// Ages and restarts come last in the ranking. Given time any two ages can tie, so they decide nothing.
    pub(in crate::run) fn choose(&mut self, group: usize, revision: usize) {
        let crowds = self.group(group).active().filter_map(|replica| replica.node).counts();
        let rank = |replica: &Replica| {
            let cost = replica.pod.metadata.annotations.get(DELETION_COST).and_then(|cost| cost.parse::<i32>().ok());
            let cost = cost.filter(|_| self.world.version.has(Behaviour::DeletionCost)).unwrap_or(0);
            match (replica.phase, replica.node) {
                (Phase::Ready, Some(node)) => (Phase::Ready, cost, Reverse(crowds[&node])),
                // Whether it has started to run comes first among these, and either may have.
                (phase, _) => (phase, 0, Reverse(0)),
            }
        };
        let ranked = self.members(group, revision).map(|replica| (rank(replica), replica.id)).sorted().collect_vec();
        let excess = ranked.len().saturating_sub(self.group(group).sizes[revision].desired);
        let Some(&(last, _)) = excess.checked_sub(1).map(|at| &ranked[at]) else { return };
        let is_tie = ranked.get(excess).is_some_and(|(next, _)| *next == last);
        let certain = if is_tie { ranked.partition_point(|(rank, _)| *rank < last) } else { excess };
        for (at, (_, id)) in ranked.into_iter().enumerate().take_while(|(_, (rank, _))| *rank <= last) {
            self.edit(id, |replica| replica.choice = if at < certain { Choice::Chosen } else { Choice::Tied });
        }
        self.group_mut(group).size_mut(revision).owed = excess - certain;
    }

    /// One of the tied pods has gone; if it was the last one owed, the others stay.
    pub(in crate::run) fn settle_tie(&mut self, group: usize, revision: usize) {
        let set = if self.groups[group].controller == Controller::ReplicaSet { 0 } else { revision };
        let size = self.group_mut(group).size_mut(set);
        size.owed = size.owed.saturating_sub(1);
        if size.owed == 0 {
            let spared = self.members(group, set).filter(|it| it.choice == Choice::Tied).map(|it| it.id).collect_vec();
            spared.into_iter().for_each(|id| self.edit(id, |replica| replica.choice = Choice::Kept));
        }
    }
}

//! What each kind of controller may do next.

mod daemon_set;
mod deployment;
mod replica_set;
mod stateful_set;

pub use deployment::Pace;

use super::{Controller, Offer, Run, Slot, Step};

impl Run {
    pub(super) fn controller_offers(&self, group: usize) -> Vec<Offer> {
        let mut offers = match self.groups[group].controller {
            Controller::None | Controller::Fixture => return Vec::new(),
            Controller::ReplicaSet => self.replica_set_offers(group),
            Controller::Deployment => {
                let resize = self.next_sizes(group).map(|_| Offer::all([Step::Resize { group }]));
                self.replica_set_offers(group).into_iter().chain(resize).collect()
            }
            Controller::StatefulSet => self.stateful_set_offers(group),
            Controller::DaemonSet => self.daemon_set_offers(group),
        };
        for offer in offers.iter_mut().filter(|offer| matches!(offer.steps.first(), Some(Step::Create { .. }))) {
            offer.steps.retain(
                |step| !matches!(step, Step::Create { revision, .. } if self.refusal(group, *revision).is_some()),
            );
            if self.has_quotas() {
                offer.at_once = offer.at_once.min(1);
            }
        }
        offers
    }

    /// Each revision and slot for which the group could create a pod in this stage.
    pub(super) fn openings(&self, group: usize) -> Vec<(usize, Slot)> {
        let state = self.group(group);
        match self.groups[group].controller {
            Controller::None | Controller::Fixture => Vec::new(),
            Controller::ReplicaSet | Controller::Deployment => {
                let in_use =
                    state.sizes.iter().enumerate().filter(|(at, size)| size.desired > 0 || *at == state.current);
                in_use.map(|(revision, _)| (self.revision_to_create(group, revision), Slot::Any)).collect()
            }
            Controller::StatefulSet => {
                let slots = self.ordinals(group).into_iter().map(Slot::Ordinal);
                slots.map(|slot| (self.revision_in(group, slot), slot)).collect()
            }
            Controller::DaemonSet => {
                self.daemon_nodes(group).iter().map(|node| (state.current, Slot::Node(node))).collect()
            }
        }
    }

    /// How many replicas the group should have on nodes.
    pub fn wanted(&self, group: usize) -> usize {
        if self.groups[group].controller != Controller::DaemonSet {
            return self.group(group).wanted;
        }
        let homes = self.group(group).active().filter_map(|replica| match replica.slot {
            Slot::Node(node) => Some(node),
            _ => None,
        });
        (self.daemon_nodes(group) | &homes.collect()).len()
    }
}

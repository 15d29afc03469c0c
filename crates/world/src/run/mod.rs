//! The controllers, the kubelets and the events, as steps that can be taken in any allowed order.
//!
//! `simulate` takes one order and `prove` all of them. Pods that nothing can move stay in the
//! cluster only; the others are *in play*, in one [`Group`] for each owner.

mod budgets;
mod controllers;
mod event;
mod groups;
mod journal;
mod making;
mod node_events;
mod scheduling;
mod stages;
mod state;
mod steps;
mod stuck;

use std::sync::Arc;

use podfit_engine::{Cluster, NodeId, NodeSet, PodId};
use podfit_model::labels::TAINT_UNREACHABLE;
use podfit_model::{Message, Name};
use rustc_hash::FxHashMap;

pub use self::budgets::Allowance;
pub use self::controllers::Pace;
pub use self::event::{Event, Scenario};
pub use self::groups::{Controller, Group};
pub use self::making::Mould;
pub use self::scheduling::{Options, Wait};
pub use self::state::{Choice, Eviction, GroupState, Phase, Replica, ReplicaId, Size, Slot, State};
pub use self::steps::{Action, Offer, Step, Verb};
pub use self::stuck::Stuck;
use crate::World;

#[derive(Clone, Debug)]
pub struct Run {
    pub world: World,
    /// Stage 0 gives every pod without a node its turn; stage N is event N - 1.
    pub events: Arc<[(String, Event)]>,
    pub subject: Option<usize>,
    /// What has happened, while someone wants to know.
    pub log: Option<Vec<Action>>,
    state: State,
    /// These tables only grow, so every [`State`] of this run can refer to them.
    groups: Vec<Group>,
    moulds: Vec<Mould>,
    journal: Vec<journal::Entry>,
    group_ids: FxHashMap<(Name, Name, Name), usize>,
    mould_ids: FxHashMap<making::MouldKey, usize>,
    seats: FxHashMap<ReplicaId, PodId>,
    seated: FxHashMap<PodId, ReplicaId>,
    /// Groups that were changed by something other than their own steps.
    disturbed: Vec<usize>,
    has_begun: bool,
}

impl Run {
    /// At the start of stage 0.
    pub fn new(world: World, scenario: &Scenario) -> Self {
        let mut run = Self {
            state: State::new(world.quotas.clone()),
            world,
            events: Arc::default(),
            subject: None,
            log: None,
            groups: Vec::new(),
            moulds: Vec::new(),
            journal: Vec::new(),
            group_ids: FxHashMap::default(),
            mould_ids: FxHashMap::default(),
            seats: FxHashMap::default(),
            seated: FxHashMap::default(),
            disturbed: Vec::new(),
            has_begun: false,
        };
        run.prepare(scenario);
        run.has_begun = true;
        run
    }

    pub fn cluster(&self) -> &Cluster {
        &self.world.cluster
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    pub fn moulds(&self) -> &[Mould] {
        &self.moulds
    }

    /// The event in progress.
    pub fn event(&self) -> Option<&Event> {
        self.state.stage.checked_sub(1).map(|index| &self.events[index].1)
    }

    pub fn is_last_stage(&self) -> bool {
        self.state.stage == self.events.len()
    }

    pub fn has_quotas(&self) -> bool {
        !self.state.quotas.is_empty()
    }

    /// How many changes to objects are remembered, which is what a long search spends memory on.
    pub fn remembered(&self) -> usize {
        self.journal.len()
    }

    pub fn is_reachable(&self, node: NodeId) -> bool {
        !self.cluster().node(node).has_taint(TAINT_UNREACHABLE)
    }

    pub fn reachable_nodes(&self) -> NodeSet {
        let lost = self.cluster().taints().filter(|(taint, _)| taint.key == TAINT_UNREACHABLE);
        lost.fold(self.cluster().all_nodes().clone(), |left, (_, nodes)| left - nodes)
    }

    /// The groups that may have steps to take because of something other than their own last ones.
    pub fn take_disturbed(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.disturbed)
    }

    fn assume(&mut self, assumption: Message) {
        self.world.assume(assumption);
    }
}

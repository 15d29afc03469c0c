//! Which states are the same, and which steps lose no run by being taken first.

use itertools::Itertools;
use podfit_engine::{NodeId, Role};
use podfit_world::Event;
use podfit_world::run::{Choice, Controller, Eviction, Phase, Replica, Run, Slot, Step};
use rustc_hash::FxHashMap;

use super::outlook::Outlook;
use super::symmetry::Classes;

/// Scrambles all bits, so that sums of results tell multisets apart.
pub(super) fn mix(mut value: u128) -> u128 {
    for factor in [0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835, 0xd134_2543_de82_ef95_2545_f491_4f6c_dd1d_u128] {
        value = (value ^ (value >> 67)).wrapping_add(1).wrapping_mul(factor);
    }
    value ^ (value >> 61)
}

fn fold(parts: impl IntoIterator<Item = usize>) -> u128 {
    parts.into_iter().fold(0, |all, part| mix(all ^ part as u128))
}

/// All that matters of a replica but its node.
fn look(replica: &Replica) -> u128 {
    let slot = match replica.slot {
        Slot::Any => 0,
        Slot::Ordinal(ordinal) => ordinal + 1,
        Slot::Node(node) => node.index() + 1,
    };
    fold([
        replica.mould,
        slot,
        replica.preemptions.into(),
        replica.phase as usize,
        replica.choice as usize,
        replica.eviction as usize,
    ])
}

pub(super) struct Reduction {
    /// None if every node is its own class.
    pub classes: Option<Classes>,
    /// A pod's going can only widen what the scheduler may do.
    leaving_only_helps: bool,
    has_hard_spread: bool,
    may_preempt: bool,
}

/// A state up to the names of its pods and the order of like nodes.
pub(super) struct Picture<'a> {
    reduction: &'a Reduction,
    contents: FxHashMap<NodeId, u128>,
    pub key: u128,
}

impl Reduction {
    pub fn new(outlook: &Outlook, classes: Option<Classes>, trust_scores: bool) -> Self {
        let mut prospects = outlook.prospects().filter(|prospect| !prospect.is_inert);
        let mut candidates = prospects.clone().filter_map(|prospect| prospect.candidate.as_ref());
        let may_preempt = prospects.clone().any(|prospect| prospect.may_preempt);
        let has_company = prospects.any(|prospect| prospect.terms(Role::Needs).next().is_some());
        let has_extensions = candidates.clone().any(|candidate| !candidate.profile.extensions.is_empty());
        Self {
            classes,
            leaving_only_helps: !(trust_scores || may_preempt || has_company || has_extensions || outlook.is_tangled),
            has_hard_spread: candidates.any(|candidate| candidate.spreads.iter().any(|it| it.constraint.is_hard())),
            may_preempt,
        }
    }

    /// Whether every run that takes this step later has a like one that takes it now.
    pub fn can_go_first(&self, run: &Run, step: Step, watched: Option<usize>) -> bool {
        match step {
            Step::Create { group, .. } => {
                let controller = run.groups()[group].controller;
                let waits_for_scheduler =
                    run.model(group, run.group(group).current).is_some_and(|model| !model.has_node());
                let is_unconditional = matches!(controller, Controller::ReplicaSet | Controller::Deployment);
                is_unconditional && waits_for_scheduler && !run.has_quotas()
            }
            Step::Delete(_) => self.leaving_only_helps,
            Step::Terminate(id) => {
                let is_lost = run.replica(id).is_some_and(|it| {
                    it.eviction == Eviction::Taint && it.node.is_some_and(|node| !run.is_reachable(node))
                });
                is_lost && self.leaving_only_helps && !self.has_hard_spread && is_calm(run, id.group)
            }
            Step::Ready(id) => {
                let is_budgeted =
                    matches!(run.event(), Some(Event::Drain(_))) && !run.cluster().objects().budgets.is_empty();
                let is_watched = watched == Some(id.group) && run.state().stage > 0;
                let is_ordered = self.may_preempt && run.groups()[id.group].controller == Controller::StatefulSet;
                !is_budgeted && !is_watched && !is_ordered && is_calm(run, id.group)
            }
            _ => false,
        }
    }

    pub fn picture(&self, run: &Run) -> Picture<'_> {
        let state = run.state();
        let mut key = fold([state.stage, state.cordoned, state.was_stuck.into(), state.digest as usize]);
        let mut contents = FxHashMap::<NodeId, u128>::default();
        for (index, group) in state.groups.iter().enumerate() {
            // A new node's class already tells which DaemonSet pods it has.
            let is_fixture = run.groups()[index].controller == Controller::Fixture;
            if self.classes.is_some() && is_fixture && group.count(Phase::Ready) == 1 {
                continue;
            }
            let sizes = group.sizes.iter().flat_map(|size| [size.desired, size.owed]);
            key = key.wrapping_add(fold(
                [index, group.current, group.wanted, group.rolled_in.map_or(0, |stage| stage + 1)]
                    .into_iter()
                    .chain(sizes),
            ));
            for replica in &group.replicas {
                let sum = replica.node.or(replica.nominated).map_or(&mut key, |node| contents.entry(node).or_default());
                *sum = sum.wrapping_add(look(replica));
            }
        }
        let mut picture = Picture { reduction: self, contents, key };
        picture.key = picture.contents.keys().fold(key, |key, node| key.wrapping_add(picture.node(*node)));
        picture
    }
}

/// The group's controller will remove no pod in this stage, so it does not care which are Ready.
pub(super) fn is_calm(run: &Run, group: usize) -> bool {
    let state = run.group(group);
    let is_at_rest = |replica: &Replica| replica.revision == state.current && replica.choice == Choice::Kept;
    state.workload.is_none()
        || (state.active().all(is_at_rest)
            && match run.groups()[group].controller {
                Controller::DaemonSet => true,
                Controller::StatefulSet => run.state().stage == 0 && run.groups()[group].initial().replicas.is_empty(),
                Controller::ReplicaSet => state.active().count() <= state.wanted,
                _ => {
                    let desired = state.sizes[state.current].desired;
                    state.sizes.iter().map(|size| size.desired).sum::<usize>() == desired
                        && (state.active().count()..=state.wanted).contains(&desired)
                }
            })
}

impl Picture<'_> {
    fn node(&self, node: NodeId) -> u128 {
        let class = self.reduction.classes.as_ref().map_or_else(|| fold([node.index()]), |classes| classes.of(node));
        mix(class ^ mix(self.contents.get(&node).copied().unwrap_or(0)))
    }

    /// Equal for replicas that are interchangeable now.
    pub fn replica(&self, replica: &Replica) -> u128 {
        mix(look(replica) ^ replica.node.or(replica.nominated).map_or(0, |node| self.node(node)))
    }

    /// One of each set of steps that lead to the same picture.
    pub fn distinct(&self, run: &Run, steps: Vec<Step>) -> Vec<Step> {
        let effect = |step: &Step| {
            let replica = step.replica().and_then(|id| run.replica(id)).map(|replica| self.replica(replica));
            let node = if let Step::Bind(_, node) | Step::Preempt(_, node) = step { self.node(*node) } else { 0 };
            (std::mem::discriminant(step), replica.ok_or(*step), node)
        };
        steps.into_iter().unique_by(effect).collect()
    }
}

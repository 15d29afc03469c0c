//! All that differs between two moments of a run, and how to return to one of them.

use std::sync::Arc;

use podfit_engine::NodeId;
use podfit_model::{Pod, Workload};

use super::Run;
use crate::admission::Quotas;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReplicaId {
    pub group: usize,
    pub serial: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Pending,
    /// On a node, and not Ready.
    Starting,
    Ready,
    Terminating,
}

/// What a replica is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Any,
    Ordinal(usize),
    Node(NodeId),
}

/// A ReplicaSet ranks its pods once, and then deletes those that it chose in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Choice {
    Kept,
    /// [`Size::owed`] of these go.
    Tied,
    Chosen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Eviction {
    None,
    Drain,
    Taint,
    Preemption,
}

#[derive(Clone, Debug)]
pub struct Replica {
    pub id: ReplicaId,
    /// Its own node name and status are not kept up to date.
    pub pod: Arc<Pod>,
    pub revision: usize,
    /// Replicas of one mould differ only in name.
    pub mould: usize,
    pub slot: Slot,
    pub node: Option<NodeId>,
    pub nominated: Option<NodeId>,
    /// How often it has preempted others while it waits.
    pub preemptions: u8,
    pub phase: Phase,
    pub choice: Choice,
    pub eviction: Eviction,
}

/// One revision's ReplicaSet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    pub desired: usize,
    pub owed: usize,
}

#[derive(Clone, Debug, Default)]
pub struct GroupState {
    /// In the order of their serials.
    pub replicas: Vec<Replica>,
    /// By revision, the oldest first.
    pub sizes: Vec<Size>,
    /// The revision that new pods get.
    pub current: usize,
    pub wanted: usize,
    /// Without it, the controller only replaces the pods that it had.
    pub workload: Option<Arc<Workload>>,
    /// The stage that started its latest rollout.
    pub rolled_in: Option<usize>,
    pub(super) next_serial: usize,
}

/// Cheap to clone: groups that do not change are shared.
#[derive(Clone, Debug)]
pub struct State {
    pub stage: usize,
    /// A group beyond the end is as it was at first.
    pub groups: Vec<Arc<GroupState>>,
    /// How many nodes the drain in progress has started on.
    pub cordoned: usize,
    /// Some event so far was stuck.
    pub was_stuck: bool,
    /// Equal for two states whose nodes, claims and volumes are the same.
    pub digest: u64,
    /// The groups that had pods on the node that is being drained.
    pub(super) draining: Vec<usize>,
    pub(super) quotas: Arc<Quotas>,
    pub(super) last_change: Option<usize>,
}

impl State {
    pub(super) fn new(quotas: Quotas) -> Self {
        Self {
            stage: 0,
            groups: Vec::new(),
            cordoned: 0,
            was_stuck: false,
            digest: 0,
            draining: Vec::new(),
            quotas: Arc::new(quotas),
            last_change: None,
        }
    }

    /// Whether no quota refuses a pod, even if none leaves and each group adds so many of its kinds.
    pub fn quotas_allow(&self, groups: &[(Vec<&Pod>, usize)]) -> bool {
        let mut quotas = Quotas::clone(&self.quotas);
        groups.iter().for_each(|(kinds, pods)| quotas.count_worst(kinds, *pods));
        groups.iter().flat_map(|(kinds, _)| kinds).all(|last| {
            let mut before_it = quotas.clone();
            before_it.count(last, -1);
            before_it.check(last).is_ok()
        })
    }
}

impl Replica {
    pub fn is_active(&self) -> bool {
        self.phase != Phase::Terminating
    }

    /// Its node, unless it is leaving.
    pub fn home(&self) -> Option<NodeId> {
        self.node.filter(|_| self.is_active())
    }

    fn sits_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pod, &other.pod)
            && (self.node, self.nominated, self.is_active()) == (other.node, other.nominated, other.is_active())
    }
}

impl GroupState {
    pub fn active(&self) -> impl Iterator<Item = &Replica> + Clone {
        self.replicas.iter().filter(|replica| replica.is_active())
    }

    pub fn count(&self, phase: Phase) -> usize {
        self.replicas.iter().filter(|replica| replica.phase == phase).count()
    }

    pub fn find(&self, id: ReplicaId) -> Option<&Replica> {
        self.position(id).map(|at| &self.replicas[at])
    }

    pub(super) fn position(&self, id: ReplicaId) -> Option<usize> {
        self.replicas.binary_search_by_key(&id.serial, |replica| replica.id.serial).ok()
    }

    pub(super) fn size_mut(&mut self, revision: usize) -> &mut Size {
        self.sizes.resize(self.sizes.len().max(revision + 1), Size::default());
        &mut self.sizes[revision]
    }
}

impl Run {
    pub fn group(&self, group: usize) -> &GroupState {
        &self.state.groups[group]
    }

    /// A group as it was in an earlier state, even one from before it came into play.
    pub fn group_in<'a>(&'a self, state: &'a State, group: usize) -> &'a Arc<GroupState> {
        state.groups.get(group).unwrap_or(&self.groups[group].initial)
    }

    pub fn replica(&self, id: ReplicaId) -> Option<&Replica> {
        self.group(id.group).find(id)
    }

    pub(super) fn group_mut(&mut self, group: usize) -> &mut GroupState {
        Arc::make_mut(&mut self.state.groups[group])
    }

    /// For changes that the engine need not know of.
    pub(super) fn edit(&mut self, id: ReplicaId, change: impl FnOnce(&mut Replica)) {
        let group = self.group_mut(id.group);
        if let Some(at) = group.position(id) {
            change(&mut group.replicas[at]);
        }
    }

    /// For changes of node, nomination or termination.
    pub(super) fn reseat(&mut self, id: ReplicaId, change: impl FnOnce(&mut Replica)) {
        let Some(mut replica) = self.replica(id).cloned() else { return };
        self.unseat(&replica);
        change(&mut replica);
        self.seat(&replica);
        self.edit(id, |known| *known = replica);
    }

    pub(super) fn seat(&mut self, replica: &Replica) {
        let cluster = &mut self.world.cluster;
        if let Some(node) = replica.node {
            let seat = cluster.add_pod(replica.pod.clone(), node);
            if cluster.resident(seat).terminating == replica.is_active() {
                cluster.set_terminating(seat, !replica.is_active());
            }
            self.note_seat(replica.id, seat);
        } else if replica.nominated.is_some() {
            cluster.nominate(&replica.pod, replica.nominated);
        }
    }

    pub(super) fn note_seat(&mut self, id: ReplicaId, seat: podfit_engine::PodId) {
        self.seats.insert(id, seat);
        self.seated.insert(seat, id);
    }

    pub(super) fn unseat(&mut self, replica: &Replica) {
        if let Some(seat) = self.seats.remove(&replica.id) {
            self.seated.remove(&seat);
            self.world.cluster.remove_pod(seat);
        } else if replica.nominated.is_some() {
            self.world.cluster.nominate(&replica.pod, None);
        }
    }

    /// Returns to a state that this run was in, with work only for what differs.
    pub fn restore(&mut self, state: &State) {
        let mut target = state.clone();
        target.groups.extend(self.groups[state.groups.len()..].iter().map(|group| group.initial.clone()));
        let left = std::mem::replace(&mut self.state, target);
        let route = self.route(left.last_change, state.last_change);
        // Removing a node takes its pods along, even if another node then gets its id.
        let keeps_seats = !self.removes_nodes(&route);
        let pairs = left.groups.into_iter().zip(self.state.groups.clone());
        let changed: Vec<_> = pairs.filter(|(old, new)| !Arc::ptr_eq(old, new)).collect();
        let moves = |replica: &&Replica, other: &GroupState| {
            !(keeps_seats && other.find(replica.id).is_some_and(|twin| twin.sits_like(replica)))
        };
        for (old, new) in &changed {
            old.replicas.iter().filter(|replica| moves(replica, new)).for_each(|replica| self.unseat(replica));
        }
        self.follow(&route);
        for (old, new) in &changed {
            new.replicas.iter().filter(|replica| moves(replica, old)).for_each(|replica| self.seat(replica));
        }
        self.disturbed.clear();
    }

    /// Takes the pods of these groups out of the cluster, until the next [`Self::restore`].
    pub fn lift(&mut self, groups: impl Iterator<Item = usize>, stays: impl Fn(ReplicaId) -> bool) {
        for group in groups {
            let lifted: Vec<_> = self.group_mut(group).replicas.extract_if(.., |replica| !stays(replica.id)).collect();
            lifted.iter().for_each(|replica| self.unseat(replica));
        }
    }
}

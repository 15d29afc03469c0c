//! Draining, losing, changing and adding nodes.

use std::sync::Arc;

use itertools::Itertools;
use podfit_engine::{NodeId, PodId};
use podfit_model::labels::{TAINT_UNREACHABLE, TAINT_UNSCHEDULABLE};
use podfit_model::{Condition, Effect, Name, Node, Object, Pod, Taint};

use super::{Controller, Event, Eviction, Phase, Replica, ReplicaId, Run, Slot, Step};

/// `kubectl drain` leaves DaemonSet pods and static pods alone.
fn is_part_of_node(pod: &Pod) -> bool {
    pod.is_daemon() || pod.metadata.controller().is_some_and(|owner| owner.kind == "Node")
}

/// Whether a NoExecute taint of the node removes the pod, at once or when its toleration expires.
fn expels(node: &Node, pod: &Pod) -> bool {
    node.spec.taints.iter().filter(|taint| taint.effect == Effect::NoExecute).any(|taint| {
        let first = pod.spec.tolerations.iter().find(|toleration| toleration.tolerates(taint));
        first.is_none_or(|toleration| toleration.toleration_seconds.is_some())
    })
}

fn has_evicting_taint(node: &Node) -> bool {
    node.spec.taints.iter().any(|taint| taint.effect == Effect::NoExecute)
}

fn add_taint(node: &mut Node, key: &str, effect: Effect) {
    if !node.spec.taints.iter().any(|taint| taint.key == key && taint.effect == effect) {
        node.spec.taints.push(Taint::new(key, effect));
    }
}

impl Event {
    /// The nodes that it can make pods leave.
    pub fn emptied_nodes(&self) -> Vec<&Name> {
        match self {
            Self::Drain(nodes) | Self::Lose(nodes) => nodes.iter().collect(),
            Self::Apply(objects) => {
                objects.nodes.iter().filter(|it| has_evicting_taint(it)).map(|it| it.name()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Run {
    /// The pods that an event on this node could move, and any that are in play already.
    fn tenants(&self, node: NodeId) -> Vec<PodId> {
        let moves =
            |seat: &PodId| self.seated.contains_key(seat) || !is_part_of_node(&self.cluster().resident(*seat).pod);
        let seats = self.cluster().pods_on(node).iter().copied().filter(moves);
        seats.sorted_by_key(|seat| self.cluster().resident(*seat).pod.metadata.key()).collect()
    }

    pub(super) fn bring_tenants_into_play(&mut self, node: NodeId) -> Vec<ReplicaId> {
        self.tenants(node).into_iter().filter_map(|seat| self.bring_into_play(seat)).collect()
    }

    /// The pods that the drain in progress is still waiting for.
    pub fn undrained(&self) -> impl Iterator<Item = &Replica> {
        let replicas = self.state.draining.iter().flat_map(|group| &self.group(*group).replicas);
        replicas.filter(|replica| replica.eviction == Eviction::Drain)
    }

    pub fn may_cordon(&self) -> bool {
        matches!(self.event(), Some(Event::Drain(nodes)) if self.state.cordoned < nodes.len())
            && self.undrained().next().is_none()
    }

    pub(super) fn cordon_next(&mut self) {
        let Some(Event::Drain(nodes)) = self.event() else { return };
        let node = self.cluster().node_named(&nodes[self.state.cordoned]);
        self.state.cordoned += 1;
        let Some(node) = node else { return };
        let mut cordoned = Node::clone(self.cluster().node(node));
        cordoned.spec.unschedulable = true;
        add_taint(&mut cordoned, TAINT_UNSCHEDULABLE, Effect::NoSchedule);
        self.put(Object::Node(Arc::new(cordoned)));
        let mut leaving = self.bring_tenants_into_play(node);
        leaving.retain(|id| self.replica(*id).is_some_and(|replica| !is_part_of_node(&replica.pod)));
        leaving.iter().for_each(|id| self.edit(*id, |replica| replica.eviction = Eviction::Drain));
        self.state.draining = leaving.iter().map(|id| id.group).unique().collect();
    }

    /// A drain that is stuck has given up by the time of the next event.
    pub(super) fn end_drain(&mut self) {
        for id in self.undrained().map(|replica| replica.id).collect_vec() {
            self.edit(id, |replica| replica.eviction = Eviction::None);
        }
        (self.state.cordoned, self.state.draining) = (0, Vec::new());
    }

    pub(super) fn lose(&mut self, node: NodeId) {
        let mut lost = Node::clone(self.cluster().node(node));
        add_taint(&mut lost, TAINT_UNREACHABLE, Effect::NoSchedule);
        add_taint(&mut lost, TAINT_UNREACHABLE, Effect::NoExecute);
        lost.status.conditions =
            vec![Condition { kind: "Ready".into(), status: "Unknown".into(), ..Condition::default() }];
        self.change_node(lost);
    }

    pub(super) fn change_node(&mut self, node: Node) {
        let name = node.name().clone();
        self.put(Object::Node(Arc::new(node)));
        if let Some(node) =
            self.cluster().node_named(&name).filter(|node| has_evicting_taint(self.cluster().node(*node)))
        {
            self.bring_tenants_into_play(node).into_iter().for_each(|id| self.feel_taints(id));
        }
    }

    pub(super) fn feel_taints(&mut self, id: ReplicaId) {
        let Some((replica, node)) = self.replica(id).and_then(|replica| Some((replica, replica.home()?))) else {
            return;
        };
        let (is_expelled, is_lost) = (expels(self.cluster().node(node), &replica.pod), !self.is_reachable(node));
        self.edit(id, |replica| {
            if is_expelled {
                replica.eviction = Eviction::Taint;
            }
            if is_lost {
                replica.phase = Phase::Starting;
            }
        });
    }

    pub(super) fn add_nodes(&mut self, count: usize, like: &Name) {
        let Some(like) = self.cluster().node_named(like) else { return };
        let mut serial = 1;
        for _ in 0..count {
            let (twin, objects) = self.world.twin_of(like, &mut serial);
            let name = twin.name().clone();
            objects.into_iter().chain([Object::Node(twin)]).for_each(|object| self.put(object));
            if let Some(twin) = self.cluster().node_named(&name) {
                self.start_daemons(like, twin);
            }
        }
    }

    /// They are on the node before any pod that has been waiting can take their room.
    fn start_daemons(&mut self, like: NodeId, twin: NodeId) {
        let runs = |run: &Self, group: usize| {
            run.groups[group].controller == Controller::DaemonSet && run.group(group).workload.is_some()
        };
        let mut started = Vec::new();
        for group in (0..self.groups.len()).filter(|group| runs(self, *group)).collect_vec() {
            let revision = self.group(group).current;
            let suits = self.model(group, revision).is_some_and(|model| self.world.daemon_nodes(model).contains(twin));
            if suits && self.refusal(group, revision).is_none() {
                started.push(self.create(group, revision, Slot::Node(twin)));
            }
        }
        for pod in self.world.daemons_for(like, twin) {
            if !self.group_ids.get(&self.group_key(&pod)).is_some_and(|group| runs(self, *group)) {
                let group = self.adopt_name(&pod.metadata);
                self.groups[group].controller = Controller::Fixture;
                started.push(self.admit_unique(group, 0, Slot::Node(twin), pod));
            }
        }
        for id in started {
            if self.options(id, false).steps(id).contains(&Step::Bind(id, twin)) {
                self.take(Step::Bind(id, twin));
                self.take(Step::Ready(id));
            }
        }
    }
}

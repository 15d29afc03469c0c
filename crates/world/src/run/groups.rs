//! Bringing an owner's pods into play.

use std::sync::Arc;

use podfit_model::{Kind, Metadata, Name, Pod, PodSpec, Workload, msg};

use super::making::{Lineage, Source};
use super::{Choice, Eviction, GroupState, Phase, Replica, ReplicaId, Run, Slot};
use crate::revision::hash_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Controller {
    /// Nothing recreates the pod.
    None,
    /// A DaemonSet pod that came with a new node.
    Fixture,
    /// Any owner that keeps a number of like pods running.
    ReplicaSet,
    Deployment,
    StatefulSet,
    DaemonSet,
}

/// The pods of one owner, or one pod that has none.
#[derive(Clone, Debug)]
pub struct Group {
    pub kind: Name,
    pub namespace: Name,
    pub name: Name,
    pub controller: Controller,
    /// Why the API server refused a pod without an owner.
    pub(super) refusal: Option<crate::Refusal>,
    pub(super) revisions: Vec<Lineage>,
    pub(super) initial: Arc<GroupState>,
}

impl Group {
    /// As the input has it.
    pub fn initial(&self) -> &GroupState {
        &self.initial
    }

    /// `Deployment/web`.
    pub fn title(&self) -> String {
        format!("{}/{}", self.kind, self.name)
    }
}

const POD: Name = Name::new_static("Pod");

impl Run {
    /// The kind and name of the owner whose group the pod is in.
    pub(super) fn group_key(&self, pod: &Pod) -> (Name, Name, Name) {
        let mut owners = self.world.owners(pod);
        let direct = owners.next().filter(|owner| owner.kind != "Node");
        let top = owners.next().filter(|owner| matches!(owner.known_kind(), Some(Kind::Deployment | Kind::CronJob)));
        let (kind, name) = top.or(direct).map_or_else(|| (POD, pod.name().clone()), |owner| (owner.kind, owner.name));
        (kind, pod.namespace().clone(), name)
    }

    pub(super) fn adopt_pod(&mut self, pod: &Arc<Pod>) -> usize {
        let key = self.group_key(pod);
        if key.0 == POD { self.adopt(key, Some(std::slice::from_ref(pod))) } else { self.adopt(key, None) }
    }

    pub(super) fn adopt_workload(&mut self, workload: &Workload) -> usize {
        let Metadata { namespace, name, .. } = &workload.metadata;
        self.adopt((workload.kind.name().into(), namespace.clone(), name.clone()), None)
    }

    /// The group of a pod that may not exist yet.
    pub(super) fn adopt_name(&mut self, pod: &Metadata) -> usize {
        let existing = self.world.objects.pods.get(&pod.namespace, &pod.name).filter(|pod| !pod.is_finished()).cloned();
        match existing {
            Some(existing) => self.adopt_pod(&existing),
            None => self.adopt((POD, pod.namespace.clone(), pod.name.clone()), Some(&[])),
        }
    }

    fn adopt(&mut self, key: (Name, Name, Name), pods: Option<&[Arc<Pod>]>) -> usize {
        let group = self.groups.len();
        let known = *self.group_ids.entry(key.clone()).or_insert(group);
        if known != group {
            return known;
        }
        let (kind, namespace, name) = key;
        let controller = match kind.as_str() {
            "Pod" => Controller::None,
            "Deployment" => Controller::Deployment,
            "StatefulSet" => Controller::StatefulSet,
            "DaemonSet" => Controller::DaemonSet,
            _ => Controller::ReplicaSet,
        };
        let mut pods = pods.unwrap_or_else(|| self.world.pods_under(&kind, &namespace, &name)).to_vec();
        pods.sort_by_key(|pod| pod.metadata.creation_timestamp);
        let refusal = pods.iter().find_map(|pod| self.world.refusal_of(pod)).cloned();
        self.groups.push(Group {
            kind,
            namespace,
            name,
            controller,
            refusal,
            revisions: Vec::new(),
            initial: Arc::default(),
        });
        let mut state = GroupState::default();
        for pod in pods {
            self.enrol(group, &mut state, pod);
        }
        self.groups[group].initial = Arc::new(state);
        self.state.groups.push(self.groups[group].initial.clone());
        group
    }

    fn enrol(&mut self, group: usize, state: &mut GroupState, pod: Arc<Pod>) {
        let cluster = &self.world.cluster;
        let seat = pod.has_node().then(|| cluster.find_pod(&pod)).flatten();
        let waits = !pod.has_node() && pod.is_active() && self.world.refusal_of(&pod).is_none();
        if seat.is_none() && !waits {
            return;
        }
        let node = seat.map(|seat| cluster.resident(seat).node);
        let phase = match node {
            None => Phase::Pending,
            Some(_) if !pod.is_active() => Phase::Terminating,
            // One that comes into play later must add no step to the states that came before.
            Some(node) if (pod.status.is_ready() || self.has_begun) && self.is_reachable(node) => Phase::Ready,
            Some(_) => Phase::Starting,
        };
        let nominated = if pod.status.nominated_node_name.is_empty() { None } else { cluster.nominated_node(&pod) };
        let ordinal = || pod.name().rsplit_once('-')?.1.parse().ok();
        let slot = match self.groups[group].controller {
            Controller::StatefulSet => ordinal().map_or(Slot::Any, Slot::Ordinal),
            Controller::DaemonSet => self.world.daemon_home(&pod).map_or(Slot::Any, Slot::Node),
            _ => Slot::Any,
        };
        if phase == Phase::Starting && pod.status.phase == "Running" && pod.metadata.is_stored() {
            self.assume(msg!("run-become-ready"));
        }
        let revision = self.revision_of(group, &pod);
        let alike =
            state.replicas.iter().rev().take(8).find(|other| other.revision == revision && are_alike(&other.pod, &pod));
        let mould = alike.map(|other| other.mould).unwrap_or_else(|| self.new_mould(group, revision, pod.clone()));
        let id = ReplicaId { group, serial: state.next_serial };
        state.next_serial += 1;
        if phase != Phase::Terminating {
            state.size_mut(revision).desired += 1;
            state.wanted += 1;
            state.current = state.current.max(revision);
        }
        seat.into_iter().for_each(|seat| self.note_seat(id, seat));
        let (choice, eviction) = (Choice::Kept, Eviction::None);
        state.replicas.push(Replica {
            id,
            pod,
            revision,
            mould,
            slot,
            node,
            nominated,
            preemptions: 0,
            phase,
            choice,
            eviction,
        });
    }

    fn revision_of(&mut self, group: usize, pod: &Arc<Pod>) -> usize {
        let Group { kind, revisions, controller, .. } = &mut self.groups[group];
        if *controller == Controller::None {
            return 0;
        }
        let hash = match Kind::named(kind) {
            Some(Kind::CronJob) => pod.metadata.controller().map(|job| job.name.clone()).unwrap_or_default(),
            kind => kind.map(|kind| hash_of(kind, pod)).unwrap_or_default(),
        };
        revisions.iter().position(|known| known.hash == hash).unwrap_or_else(|| {
            revisions.push(Lineage { hash, source: Source::Copy(pod.clone()) });
            revisions.len() - 1
        })
    }
}

/// Whether no rule can tell the two pods apart.
fn are_alike(one: &Pod, other: &Pod) -> bool {
    let plain = |spec: &PodSpec| {
        let mut spec = spec.clone();
        spec.volumes.retain(|volume| !volume.is_inert());
        spec
    };
    let held = |pod: &'_ Pod| {
        let containers = pod.status.all_containers().map(|it| (it.resources.clone(), it.allocated_resources.clone()));
        (containers.collect::<Vec<_>>(), pod.status.resources.clone())
    };
    let has_own_claims =
        !one.spec.resource_claims.is_empty() || one.spec.volumes.iter().any(|it| it.ephemeral.is_some());
    one.labels() == other.labels()
        && one.metadata.annotations == other.metadata.annotations
        && !has_own_claims
        && (one.spec == other.spec || plain(&one.spec) == plain(&other.spec))
        && held(one) == held(other)
}

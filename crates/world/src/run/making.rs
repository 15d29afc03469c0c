//! Where a group's new pods come from.

use std::sync::Arc;

use podfit_model::{Kind, Name, Pod, Workload, msg};
use smol_str::format_smolstr;

use super::{Choice, Controller, Eviction, Phase, Replica, ReplicaId, Run, Slot, Verb};
use crate::Refusal;
use crate::revision::{Identity, Revision};
use crate::stamp::pin;

/// One revision of a group.
#[derive(Clone, Debug)]
pub(super) struct Lineage {
    pub hash: Name,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Template(Revision),
    /// The template is not known, or is not asked about, so new pods are like this one.
    Copy(Arc<Pod>),
}

/// A group, a revision and a slot; and for a pod that is like no other, its stage and name.
pub(super) type MouldKey = (usize, usize, Slot, Option<(usize, Name)>);

/// One pod, standing for all that differ from it only in name.
#[derive(Clone, Debug)]
pub struct Mould {
    pub group: usize,
    pub revision: usize,
    pub pod: Arc<Pod>,
}

impl Run {
    pub(super) fn new_mould(&mut self, group: usize, revision: usize, pod: Arc<Pod>) -> usize {
        self.moulds.push(Mould { group, revision, pod });
        self.moulds.len() - 1
    }

    /// The revision with this hash, which from now on makes its pods from the workload's template.
    pub(super) fn revision_for(&mut self, group: usize, workload: &Arc<Workload>, hash: Name) -> usize {
        let revisions = &self.groups[group].revisions;
        let known = revisions.iter().position(|known| known.hash == hash);
        if let Some(at) = known.filter(|at| matches!(revisions[*at].source, Source::Template(_))) {
            return at;
        }
        let running = self.groups[group].initial.replicas.last().map(|replica| replica.pod.clone());
        let mut revision = self.world.revision(workload, hash.clone());
        if let Some(running) = running {
            self.world.add_injected(&mut revision, &running);
        }
        let lineage = Lineage { hash, source: Source::Template(revision) };
        let revisions = &mut self.groups[group].revisions;
        match known {
            Some(at) => revisions[at] = lineage,
            None => revisions.push(lineage),
        }
        known.unwrap_or(revisions.len() - 1)
    }

    /// A pod of the revision, as far as it does not depend on its name.
    pub fn model(&self, group: usize, revision: usize) -> Option<&Arc<Pod>> {
        self.groups[group].revisions.get(revision).map(|lineage| match &lineage.source {
            Source::Template(template) => &template.model,
            Source::Copy(pod) => pod,
        })
    }

    /// Why the API server would refuse the revision's next pod.
    pub fn refusal(&self, group: usize, revision: usize) -> Option<Refusal> {
        match &self.groups[group].revisions.get(revision)?.source {
            Source::Template(Revision { refusal: Some(refusal), .. }) => Some(refusal.clone()),
            _ => self.state.quotas.check(self.model(group, revision)?).err(),
        }
    }

    pub(super) fn create(&mut self, group: usize, revision: usize, slot: Slot) -> ReplicaId {
        let name = self.next_name(group, slot);
        let (pod, claims) = match self.groups[group].revisions[revision].source.clone() {
            Source::Copy(model) => {
                let pod = self.copy(group, &model, name, slot);
                (pod.clone(), self.world.create_claims(&pod, Vec::new()))
            }
            Source::Template(template) => {
                let identity = match slot {
                    Slot::Any => Identity::Named(name),
                    Slot::Ordinal(ordinal) => Identity::Ordinal(ordinal),
                    Slot::Node(node) => Identity::Daemon(name, node),
                };
                self.world.make_pod(&template, identity)
            }
        };
        claims.into_iter().for_each(|claim| self.put(claim));
        let has_own_claims = pod.spec.volumes.iter().any(|volume| volume.ephemeral.is_some());
        self.admit((group, revision, slot, has_own_claims.then(|| (0, pod.name().clone()))), pod)
    }

    /// Adds a pod that is like none that its group makes.
    pub(super) fn admit_unique(&mut self, group: usize, revision: usize, slot: Slot, pod: Arc<Pod>) -> ReplicaId {
        self.admit((group, revision, slot, Some((self.state.stage, pod.name().clone()))), pod)
    }

    /// A pod that names its node is there at once.
    fn admit(&mut self, key: MouldKey, pod: Arc<Pod>) -> ReplicaId {
        let (group, revision, slot, _) = key;
        let id = ReplicaId { group, serial: self.group(group).next_serial };
        let mould = self.mould_ids.get(&key).copied().unwrap_or_else(|| self.new_mould(group, revision, pod.clone()));
        self.mould_ids.insert(key, mould);
        let node = self.cluster().node_named(&pod.node_name);
        let phase = if node.is_some() { Phase::Starting } else { Phase::Pending };
        let (choice, eviction) = (Choice::Kept, Eviction::None);
        let replica =
            Replica { id, pod, revision, mould, slot, node, nominated: None, preemptions: 0, phase, choice, eviction };
        self.count_in_quotas(&replica.pod, 1);
        self.seat(&replica);
        let state = self.group_mut(group);
        state.next_serial += 1;
        state.replicas.push(replica);
        self.record(Verb::Create, id);
        if node.is_some() {
            self.record(Verb::Bind, id);
        }
        id
    }

    pub(super) fn count_in_quotas(&mut self, pod: &Pod, times: i64) {
        if self.has_quotas() {
            Arc::make_mut(&mut self.state.quotas).count(pod, times);
        }
    }

    fn next_name(&mut self, group: usize, slot: Slot) -> Name {
        let owner = &self.groups[group];
        if let Slot::Ordinal(ordinal) = slot {
            return format_smolstr!("{}-{ordinal}", owner.name);
        }
        let kind = Kind::named(&owner.kind).unwrap_or(Kind::Pod);
        let (stem, namespace) = (self.world.name_stem(kind, &owner.namespace, &owner.name), owner.namespace.clone());
        let existing = owner.initial.next_serial;
        loop {
            let name = format_smolstr!("{stem}-{}", self.group(group).next_serial - existing + 1);
            if self.world.objects.pods.get(&namespace, &name).is_none() {
                return name;
            }
            self.group_mut(group).next_serial += 1;
        }
    }

    fn copy(&mut self, group: usize, model: &Arc<Pod>, name: Name, slot: Slot) -> Arc<Pod> {
        let owner = &self.groups[group];
        let namesake = owner.initial.replicas.iter().find(|replica| slot != Slot::Any && replica.slot == slot);
        let mut pod = namesake.map_or(model, |replica| &replica.pod).unborn();
        pod.metadata.name = name;
        if let Slot::Node(node) = slot {
            pin(&mut pod, self.cluster().node(node).name());
        }
        if Kind::named(&owner.kind).is_none() && owner.controller == Controller::ReplicaSet {
            self.assume(msg!("run-custom-owner", kind = &owner.kind));
        }
        Arc::new(pod)
    }

    /// The moulds of all pods that the group has or could create in this stage, each with whether it
    /// could wait for a node. The cluster is left with their claims, until the next [`Self::restore`].
    pub fn cast(&mut self, group: usize) -> Vec<(usize, bool)> {
        let existing =
            self.group(group).replicas.iter().map(|replica| (replica.mould, replica.phase == Phase::Pending));
        let mut moulds: Vec<_> = existing.collect();
        for (revision, slot) in self.openings(group) {
            let id = self.create(group, revision, slot);
            moulds.extend(self.replica(id).map(|replica| (replica.mould, true)));
        }
        moulds.sort_unstable_by_key(|(mould, waits)| (*mould, !waits));
        moulds.dedup_by_key(|(mould, _)| *mould);
        moulds
    }
}

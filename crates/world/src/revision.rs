//! One version of a workload's template, and the pods that its controller makes from it.

use std::hash::BuildHasher;
use std::sync::Arc;

use podfit_engine::{NodeId, NodeSet};
use podfit_model::labels::{
    CONTROLLER_REVISION_HASH, POD_TEMPLATE_HASH, TAINT_NOT_READY, TAINT_UNREACHABLE, TAINT_UNSCHEDULABLE,
};
use podfit_model::{
    Addition, ClaimSource, Container, Effect, Kind, Metadata, Name, NodeSelector, Object, Origin, Pod, Toleration,
    TolerationOperator, Volume, VolumeClaim, Workload, WorkloadSelector, msg, pointer,
};
use rustc_hash::FxBuildHasher;
use smol_str::format_smolstr;

use crate::admission::Admission;
use crate::owners::{controlled_by, is_active};
use crate::template::{describes, same_template};
use crate::{Refusal, World};

pub(crate) const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
pub(crate) const POD_INDEX: &str = "apps.kubernetes.io/pod-index";

#[derive(Clone, Debug)]
pub(crate) struct Revision {
    pub workload: Arc<Workload>,
    /// Admitted, but without a name or claims of its own.
    pub model: Arc<Pod>,
    pub refusal: Option<Refusal>,
}

/// What tells one of a revision's pods from the others.
#[derive(Clone, Debug)]
pub(crate) enum Identity {
    Named(Name),
    Ordinal(usize),
    Daemon(Name, NodeId),
}

pub(crate) fn hash_label(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Deployment => Some(POD_TEMPLATE_HASH),
        Kind::StatefulSet | Kind::DaemonSet => Some(CONTROLLER_REVISION_HASH),
        _ => None,
    }
}

pub(crate) fn hash_of(kind: Kind, pod: &Pod) -> Name {
    hash_label(kind).and_then(|key| pod.labels().get(key)).cloned().unwrap_or_default()
}

/// The hash of a template that no pod has yet. `salt` tells restarts apart.
pub(crate) fn new_hash(workload: &Workload, salt: usize) -> Name {
    let hash = FxBuildHasher.hash_one((workload.template(), &workload.template_source, salt));
    hash_label(workload.kind).map(|_| format_smolstr!("{:08x}", hash as u32)).unwrap_or_default()
}

impl World {
    /// The form in which the workload's pods were made: the one that it replaced, if any.
    pub(crate) fn earlier_form(&self, workload: &Workload) -> Option<&Arc<Workload>> {
        let key = (workload.kind, workload.metadata.key());
        self.intake.replaced.iter().find(|earlier| (earlier.kind, earlier.metadata.key()) == key)
    }

    /// The hash that the workload's up-to-date pods have, or would get.
    pub(crate) fn current_hash(&self, workload: &Workload) -> Name {
        let known = match self.earlier_form(workload) {
            _ if hash_label(workload.kind).is_none() => None,
            Some(earlier) if same_template(earlier, workload) => self.known_hash(earlier),
            Some(_) => None,
            None => self.known_hash(workload),
        };
        known.unwrap_or_else(|| new_hash(workload, 0))
    }

    pub(crate) fn known_hash(&self, workload: &Workload) -> Option<Name> {
        let Metadata { namespace, name, .. } = &workload.metadata;
        if !workload.status.update_revision.is_empty() {
            return Some(workload.status.update_revision.clone());
        }
        let is_ours = |set: &&Arc<Workload>| {
            workload.kind == Kind::Deployment
                && set.metadata.controller().is_some_and(|owner| owner.name == *name && owner.kind == "Deployment")
        };
        let mut sets = self.objects.replica_sets.in_namespace(namespace).filter(is_ours).peekable();
        let has_sets = sets.peek().is_some();
        let set = sets
            .filter(|set| same_template(set, workload))
            .max_by_key(|set| (set.spec.replicas != Some(0), set.metadata.creation_timestamp));
        if let Some(set) = set {
            return Some(set.template().metadata.labels.get(POD_TEMPLATE_HASH).cloned().unwrap_or_default());
        }
        let mut pods: Vec<_> = self.pods_under(workload.kind.name(), namespace, name).iter().collect();
        pods.sort_by_key(|pod| std::cmp::Reverse((is_active(pod), pod.metadata.creation_timestamp)));
        let mut tried = Vec::new();
        let described = pods.iter().find(|pod| {
            let hash = hash_of(workload.kind, pod);
            !tried.contains(&hash) && {
                tried.push(hash.clone());
                self.would_make(workload, &hash, pod)
            }
        });
        // A stored workload's controller has long since acted, so webhooks explain any difference.
        let newest = pods.first().filter(|_| workload.metadata.is_stored() && !has_sets);
        described.or(newest).map(|pod| hash_of(workload.kind, pod))
    }

    fn would_make(&self, workload: &Workload, hash: &Name, pod: &Pod) -> bool {
        let mut model = unadmitted(workload, hash);
        let providers = &self.settings.providers;
        let mut admission =
            Admission { intake: &self.intake, version: self.version, providers, assumptions: &mut Vec::new() };
        // A refusal leaves the other steps done, and those are all that is compared.
        let _ = admission.admit_pod(&mut model, &self.objects);
        if workload.kind == Kind::DaemonSet {
            Arc::make_mut(&mut model.spec)
                .affinity
                .node_affinity
                .required
                .clone_from(&pod.spec.affinity.node_affinity.required);
        }
        describes(&model, pod)
    }

    /// Whether the workload has pods of another template than its own, which its controller replaces.
    pub fn rolls_out(&self, workload: &Workload) -> bool {
        let pods = self.pods_under(workload.kind.name(), &workload.metadata.namespace, &workload.metadata.name);
        !pods.is_empty() && {
            let current = self.current_hash(workload);
            pods.iter().any(|pod| is_active(pod) && hash_of(workload.kind, pod) != current)
        }
    }

    /// Also puts the pods' direct owner in the cluster.
    pub(crate) fn revision(&mut self, workload: &Arc<Workload>, hash: Name) -> Revision {
        let mut model = unadmitted(workload, &hash);
        let (mut admission, objects) = self.admission();
        let refusal = admission.admit_pod(&mut model, objects).err();
        let known = self.objects.controller_of(&model.metadata).is_some();
        if let Some(owner) = (!known).then(|| direct_owner(workload, &model)).and_then(Object::from_workload) {
            self.cluster.put_object(owner);
        }
        Revision { workload: workload.clone(), model: Arc::new(model), refusal }
    }

    /// Gives the revision the containers that a webhook evidently added to a running pod.
    pub(crate) fn add_injected(&mut self, revision: &mut Revision, running: &Pod) {
        let Metadata { namespace, name, .. } = &revision.workload.metadata;
        let stored =
            self.earlier_form(&revision.workload).or(self.objects.workload(revision.workload.kind, namespace, name));
        let Some(stored) = stored.filter(|stored| stored.metadata.is_stored()) else { return };
        let owner = self.objects.controller_of(&running.metadata).unwrap_or(stored);
        let written = [owner, stored, &revision.workload].map(|workload| &workload.template().spec);
        let is_injected =
            |found: &&Container| !written.iter().flat_map(|spec| spec.all_containers()).any(|it| it.name == found.name);
        let names: Vec<_> = running.spec.all_containers().filter(is_injected).map(|found| found.name.clone()).collect();
        if names.is_empty() {
            return;
        }
        let spec = Arc::make_mut(&mut Arc::make_mut(&mut revision.model).spec);
        spec.containers.extend(running.spec.containers.iter().filter(is_injected).cloned());
        spec.init_containers.extend(running.spec.init_containers.iter().filter(is_injected).cloned());
        self.assume(msg!("world-injected", workload = revision.workload.title(), containers = names));
    }

    /// The pod, and the claims that must be put in the cluster for it.
    pub(crate) fn make_pod(&mut self, revision: &Revision, identity: Identity) -> (Arc<Pod>, Vec<Object>) {
        let mut pod = Pod::clone(&revision.model);
        let mut claims = Vec::new();
        match identity {
            Identity::Named(name) => pod.metadata.name = name,
            Identity::Ordinal(ordinal) => claims = give_ordinal(&mut pod, &revision.workload, ordinal),
            Identity::Daemon(name, node) => {
                pod.metadata.name = name;
                pin(&mut pod, self.cluster.node(node).name());
            }
        }
        let created = self.create_claims(&pod, claims);
        (Arc::new(pod), created)
    }

    pub(crate) fn create_claims(&mut self, pod: &Pod, claims: Vec<VolumeClaim>) -> Vec<Object> {
        let (mut admission, objects) = self.storage_admission();
        admission.create_claims(pod, claims, objects)
    }

    /// The nodes on which a DaemonSet wants a pod.
    pub(crate) fn daemon_nodes(&self, model: &Pod) -> NodeSet {
        let nodes = self.cluster.nodes_selected_by(&model.spec) & &self.cluster.nodes_tolerated_by(&model.spec);
        let nodes = nodes.filter(|node| !self.settings.providers.is_virtual(self.cluster.node(node)));
        if model.has_node() { nodes.filter(|node| *self.cluster.node(node).name() == model.node_name) } else { nodes }
    }
}

fn unadmitted(workload: &Workload, hash: &Name) -> Pod {
    let (template, name) = (workload.template(), &workload.metadata.name);
    let mut labels = template.metadata.labels.clone();
    if let Some(key) = hash_label(workload.kind).filter(|_| !hash.is_empty()) {
        labels.insert(key, hash.clone());
    }
    let owner = match workload.kind {
        Kind::Deployment => controlled_by(Kind::ReplicaSet, format_smolstr!("{name}-{hash}")),
        Kind::CronJob => controlled_by(Kind::Job, format_smolstr!("{name}-next")),
        kind => controlled_by(kind, name.clone()),
    };
    if owner.kind == "Job" {
        for key in ["job-name", "batch.kubernetes.io/job-name"] {
            labels.insert(key, owner.name.clone());
        }
    }
    let metadata = Metadata {
        name: name.clone(),
        namespace: workload.metadata.namespace.clone(),
        labels,
        annotations: template.metadata.annotations.clone(),
        owner_references: vec![owner],
        origin: Origin { template: workload.template_pointer(), additions: None, ..workload.metadata.origin.clone() },
        ..Metadata::default()
    };
    let mut spec = template.spec.clone();
    let mut pod =
        Pod { metadata, node_name: std::mem::take(&mut spec.node_name), spec: Arc::new(spec), ..Pod::default() };
    if workload.kind == Kind::DaemonSet {
        tolerate_as_daemon(&mut pod);
    }
    pod
}

/// A Deployment's ReplicaSet, a CronJob's Job, or else the workload itself.
fn direct_owner(workload: &Arc<Workload>, model: &Pod) -> Arc<Workload> {
    let Some(owner) = model.metadata.controller() else { return workload.clone() };
    let Some(kind) = owner.known_kind().filter(|kind| *kind != workload.kind) else { return workload.clone() };
    let metadata = Metadata {
        name: owner.name.clone(),
        namespace: model.namespace().clone(),
        owner_references: vec![controlled_by(workload.kind, workload.metadata.name.clone())],
        ..Metadata::default()
    };
    let mut selector = workload.selector();
    if let Some(hash) = model.labels().get(POD_TEMPLATE_HASH) {
        selector.match_labels.insert(POD_TEMPLATE_HASH, hash.clone());
    }
    let mut made = Workload { kind, metadata, ..Workload::default() };
    made.spec.selector = Some(WorkloadSelector {
        match_labels: selector.match_labels,
        match_expressions: selector.match_expressions,
        ..WorkloadSelector::default()
    });
    Arc::new(made)
}

fn by_controller(kind: Kind, pointer: String) -> Addition {
    Addition { pointer, by: msg!("admission-by-controller", kind = kind), location: None }
}

fn tolerate_as_daemon(pod: &mut Pod) {
    let spec = Arc::make_mut(&mut pod.spec);
    let evicting = [TAINT_NOT_READY, TAINT_UNREACHABLE].map(|key| (key, Effect::NoExecute));
    let barring = [
        "node.kubernetes.io/disk-pressure",
        "node.kubernetes.io/memory-pressure",
        "node.kubernetes.io/pid-pressure",
        TAINT_UNSCHEDULABLE,
    ];
    let barring = barring.into_iter().chain(spec.host_network.then_some("node.kubernetes.io/network-unavailable"));
    for (key, effect) in evicting.into_iter().chain(barring.map(|key| (key, Effect::NoSchedule))) {
        let added =
            Toleration { key: key.into(), operator: TolerationOperator::Exists, effect, ..Toleration::default() };
        match spec.tolerations.iter_mut().find(|own| Toleration { toleration_seconds: None, ..(*own).clone() } == added)
        {
            Some(own) => *own = added,
            None => {
                let at = format!("{}/{}", pointer::TOLERATIONS, spec.tolerations.len());
                pod.metadata.origin.record(by_controller(Kind::DaemonSet, at));
                spec.tolerations.push(added);
            }
        }
    }
}

pub(crate) fn pin(pod: &mut Pod, node: &Name) {
    Arc::make_mut(&mut pod.spec).affinity.node_affinity.required = Some(NodeSelector::only(node.clone()));
    pod.metadata.origin.record(by_controller(Kind::DaemonSet, pointer::REQUIRED_NODE_TERMS.to_owned()));
}

/// Returns the claims that the pod's volumes now name.
fn give_ordinal(pod: &mut Pod, set: &Workload, ordinal: usize) -> Vec<VolumeClaim> {
    let name = format_smolstr!("{}-{ordinal}", set.metadata.name);
    pod.metadata.labels.insert(POD_NAME, name.clone());
    pod.metadata.labels.insert(POD_INDEX, format_smolstr!("{ordinal}"));
    pod.metadata.name = name.clone();
    let claim = |(index, template): (usize, &VolumeClaim)| {
        let claim_name = format_smolstr!("{}-{name}", template.metadata.name);
        let volumes = &mut Arc::make_mut(&mut pod.spec).volumes;
        let at = volumes.iter().position(|volume| volume.name == template.metadata.name).unwrap_or_else(|| {
            volumes.push(Volume::default());
            volumes.len() - 1
        });
        let source = Some(Box::new(ClaimSource { claim_name: claim_name.clone() }));
        volumes[at] =
            Volume { name: template.metadata.name.clone(), persistent_volume_claim: source, ..Volume::default() };
        let location = set.metadata.origin.locate(&format!("/spec/volumeClaimTemplates/{index}"));
        let addition = by_controller(Kind::StatefulSet, format!("/spec/volumes/{at}"));
        pod.metadata.origin.record(Addition { location: location.clone(), ..addition });
        let origin = Origin { start: location, ..Origin::default() };
        let metadata = Metadata { name: claim_name, origin, ..template.metadata.clone() };
        VolumeClaim { metadata, spec: template.spec.clone(), ..VolumeClaim::default() }
    };
    set.spec.volume_claim_templates.iter().enumerate().map(claim).collect()
}

//! Which workload a pod belongs to. Owners match by namespace, kind and name.

use std::sync::Arc;

use podfit_model::labels::POD_TEMPLATE_HASH;
use podfit_model::{Kind, Name, OwnerReference, Pod, Workload};
use rustc_hash::FxHashMap;

use crate::World;

/// Each pod is listed under its controller, and under that one's.
pub(crate) type PodsByOwner = FxHashMap<(Name, Name, Name), Vec<Arc<Pod>>>;

/// A Deployment names each ReplicaSet after itself and the pods' hash.
pub(crate) fn deployment_behind(pod: &Pod) -> Option<&str> {
    let owner = pod.metadata.controller().filter(|owner| owner.kind == "ReplicaSet")?;
    owner.name.strip_suffix(pod.labels().value(POD_TEMPLATE_HASH)?)?.strip_suffix('-')
}

impl World {
    /// The pod's controller, then that one's.
    pub(crate) fn owners(&self, pod: &Pod) -> impl DoubleEndedIterator<Item = OwnerReference> {
        let second = match self.cluster.objects().controller_of(&pod.metadata) {
            Some(first) => first.metadata.controller().cloned(),
            None => deployment_behind(pod).map(|name| OwnerReference::controller(Kind::Deployment, name.into())),
        };
        pod.metadata.controller().cloned().into_iter().chain(second)
    }

    /// The top owner as `Deployment/web`, whether or not it is in the input.
    pub fn owner_of(&self, pod: &Pod) -> Option<String> {
        self.owners(pod).next_back().map(|owner| format!("{}/{}", owner.kind, owner.name))
    }

    /// The highest of the pod's owners that is in the input.
    pub fn top_workload_of(&self, pod: &Pod) -> Option<&Arc<Workload>> {
        self.owners(pod)
            .rev()
            .find_map(|owner| self.objects.workload(owner.known_kind()?, pod.namespace(), &owner.name))
    }

    /// The workload's unfinished pods in the input, terminating ones too, in input order.
    pub fn pods_of(&self, workload: &Workload) -> Vec<Arc<Pod>> {
        self.pods_under(workload.kind.name(), &workload.metadata.namespace, &workload.metadata.name).to_vec()
    }

    pub(crate) fn pods_under(&self, kind: &str, namespace: &Name, name: &Name) -> &[Arc<Pod>] {
        let index = self.pods_by_owner.get_or_init(|| {
            let mut index = PodsByOwner::default();
            for pod in self.objects.pods.iter().filter(|pod| !pod.is_finished()) {
                for OwnerReference { kind, name, .. } in self.owners(pod) {
                    index.entry((kind, pod.namespace().clone(), name)).or_default().push(pod.clone());
                }
            }
            index
        });
        index.get(&(kind.into(), namespace.clone(), name.clone())).map_or(&[], Vec::as_slice)
    }
}

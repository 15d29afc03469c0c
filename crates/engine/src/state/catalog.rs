//! Every object that is neither a node nor a pod, with lookups built on first use.

use std::sync::{Arc, OnceLock};

use podfit_model::{Kind, Name, Objects, Pod, Service, VolumeAttachment};
use rustc_hash::FxHashMap;

type ServicesByLabel = FxHashMap<(Name, Name, Name), Vec<Arc<Service>>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    objects: Objects,
    services: OnceLock<ServicesByLabel>,
    attachments: OnceLock<FxHashMap<Name, Vec<Arc<VolumeAttachment>>>>,
}

impl Catalog {
    pub fn new(objects: &Objects) -> Self {
        Self {
            objects: Objects { nodes: Default::default(), pods: Default::default(), ..objects.clone() },
            ..Self::default()
        }
    }

    pub fn objects(&self) -> &Objects {
        &self.objects
    }

    /// For changing objects of this kind only.
    pub fn edit(&mut self, kind: Kind) -> &mut Objects {
        match kind {
            Kind::Service => drop(self.services.take()),
            Kind::VolumeAttachment => drop(self.attachments.take()),
            _ => {}
        }
        &mut self.objects
    }

    pub fn services_selecting<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = &'a Arc<Service>> {
        let index = self.services.get_or_init(|| {
            let mut index = ServicesByLabel::default();
            for service in self.objects.services.iter() {
                if let Some((key, value)) = service.spec.selector.iter().next() {
                    index
                        .entry((service.metadata.namespace.clone(), key.clone(), value.clone()))
                        .or_default()
                        .push(service.clone());
                }
            }
            index
        });
        let filed = pod
            .labels()
            .iter()
            .filter_map(|(key, value)| index.get(&(pod.namespace().clone(), key.clone(), value.clone())));
        filed.flatten().filter(|service| pod.labels().includes(&service.spec.selector))
    }

    pub fn attachments_on(&self, node: &str) -> &[Arc<VolumeAttachment>] {
        let index = self.attachments.get_or_init(|| {
            let mut index = FxHashMap::<Name, Vec<_>>::default();
            self.objects
                .volume_attachments
                .iter()
                .for_each(|found| index.entry(found.spec.node_name.clone()).or_default().push(found.clone()));
            index
        });
        index.get(node).map_or(&[], Vec::as_slice)
    }
}

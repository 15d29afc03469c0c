//! The four volume plugins, and how they find a pod's claims.

pub(super) mod binding;
pub(super) mod limits;
mod matching;
pub(super) mod restrictions;
pub(super) mod score;
pub(super) mod zone;

use std::sync::Arc;

pub(crate) use binding::{named_nodes, reserve};
use podfit_model::{Name, PersistentVolume, Pod, Volume, VolumeClaim};

use crate::Cluster;

/// What keeps a claim from suiting any node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ClaimFault {
    NotFound,
    /// The claim of a generic ephemeral volume has not been made yet.
    AwaitsController,
    NotOwned,
    Deleting,
    Lost(Name),
    UnboundImmediate,
    VolumeNotFound(Name),
}

pub(crate) fn may_attach(volume: &Volume) -> bool {
    let disks = [
        &volume.aws_elastic_block_store,
        &volume.gce_persistent_disk,
        &volume.azure_disk,
        &volume.cinder,
        &volume.portworx_volume,
        &volume.iscsi,
        &volume.rbd,
    ];
    volume.persistent_volume_claim.is_some() || volume.ephemeral.is_some() || disks.iter().any(|disk| disk.is_some())
}

/// The pod's claims that exist, once for each volume that names them.
fn claims_of<'a>(cluster: &'a Cluster, pod: &'a Pod) -> impl Iterator<Item = (&'a Volume, &'a Arc<VolumeClaim>)> {
    pod.spec.volumes.iter().filter_map(|volume| {
        Some((volume, cluster.objects().volume_claims.get(pod.namespace(), &pod.claim_name(volume)?)?))
    })
}

fn volume_of<'a>(cluster: &'a Cluster, claim: &VolumeClaim) -> Option<&'a Arc<PersistentVolume>> {
    cluster.objects().volumes.named(&claim.spec.volume_name)
}

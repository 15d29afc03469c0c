//! The annotations by which a pod speaks to super nodes.

use podfit_model::{Location, Objects, Pod, pointer_token};

use crate::spelling::alike;

pub const CPU_TYPE: &str = "eks.tke.cloud.tencent.com/cpu-type";
pub const GPU_TYPE: &str = "eks.tke.cloud.tencent.com/gpu-type";
pub const CPU: &str = "eks.tke.cloud.tencent.com/cpu";
pub const MEMORY: &str = "eks.tke.cloud.tencent.com/mem";
pub const PLACEMENT_GROUP: &str = "eks.tke.cloud.tencent.com/spread-placement-group-id";
pub const SPOT: &str = "eks.tke.cloud.tencent.com/spot-pod";
pub const OVERFLOW: &str = "AUTO_SCALE_EKS";
pub const LOCAL_REPLICAS: &str = "LOCAL_REPLICAS";
pub const ON_PODS: [&str; 8] = [CPU_TYPE, GPU_TYPE, CPU, MEMORY, PLACEMENT_GROUP, SPOT, OVERFLOW, LOCAL_REPLICAS];

pub const STATIC_IP: &str = "tke.cloud.tencent.com/vpc-ip-claim-delete-policy";
/// On a super node.
pub const ZONE_ID: &str = "eks.tke.cloud.tencent.com/zone-id";

/// Holds the cluster's overflow switch, and default annotations.
pub const CONFIG: (&str, &str) = ("kube-system", "eks-config");

/// Misspellings are read too, so that lint can point them out.
pub fn is_read(key: &str) -> bool {
    [OVERFLOW, LOCAL_REPLICAS, STATIC_IP, ZONE_ID].contains(&key)
        || (key.starts_with("eks.tke.") && ON_PODS.iter().any(|known| alike(known, key)))
}

pub fn pointer(key: &str) -> String {
    format!("/metadata/annotations/{}", pointer_token(key))
}

pub fn locate(pod: &Pod, key: &str) -> Option<Location> {
    pod.metadata.annotations.get(key).and_then(|_| pod.metadata.origin.locate(&pointer(key)))
}

pub fn setting<'a>(objects: &'a Objects, key: &str) -> Option<&'a str> {
    objects.config_maps.get(CONFIG.0, CONFIG.1)?.data.value(key)
}

/// The pod's own, or else the cluster's default, which is a `key: value` line of `pod.annotations`.
pub fn value<'a>(objects: &'a Objects, pod: &'a Pod, key: &str) -> Option<&'a str> {
    let default = || {
        let entries = setting(objects, "pod.annotations")?.lines().filter_map(|line| line.split_once(':'));
        let (_, value) = entries.into_iter().find(|(name, _)| unquoted(name) == key)?;
        Some(unquoted(value.split(" #").next()?))
    };
    pod.metadata.annotations.value(key).or_else(default).filter(|value| !value.is_empty())
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

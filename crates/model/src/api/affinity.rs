//! The rules by which a pod chooses among nodes and neighbours.

use crate::{LabelSelector, Name, NodeSelector, NodeSelectorTerm};

api_enums! {
    /// `Unset` is invalid: the field is required.
    pub enum WhenUnsatisfiable { Unset = "", DoNotSchedule = "DoNotSchedule", ScheduleAnyway = "ScheduleAnyway" }

    pub enum InclusionPolicy { Honor = "Honor", Ignore = "Ignore" }
}

api_structs! {
    pub struct Affinity {
        node_affinity: NodeAffinity,
        pod_affinity: PodAffinity,
        pod_anti_affinity: PodAffinity,
    }

    pub struct NodeAffinity {
        #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
        required: Option<NodeSelector>,
        #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution")]
        preferred: Vec<PreferredNodeTerm>,
    }

    pub struct PreferredNodeTerm {
        weight: i32,
        preference: NodeSelectorTerm,
    }

    pub struct PodAffinity {
        #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
        required: Vec<PodAffinityTerm>,
        #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution")]
        preferred: Vec<PreferredPodTerm>,
    }

    pub struct PreferredPodTerm {
        weight: i32,
        pod_affinity_term: PodAffinityTerm,
    }

    pub struct PodAffinityTerm {
        label_selector: Option<LabelSelector>,
        topology_key: Name,
        namespaces: Vec<Name>,
        namespace_selector: Option<LabelSelector>,
        match_label_keys: Vec<Name>,
        mismatch_label_keys: Vec<Name>,
    }

    pub struct SpreadConstraint {
        max_skew: i32,
        topology_key: Name,
        when_unsatisfiable: WhenUnsatisfiable,
        label_selector: Option<LabelSelector>,
        min_domains: Option<i32>,
        node_affinity_policy: Option<InclusionPolicy>,
        node_taints_policy: Option<InclusionPolicy>,
        match_label_keys: Vec<Name>,
    }
}

impl SpreadConstraint {
    pub fn is_hard(&self) -> bool {
        self.when_unsatisfiable == WhenUnsatisfiable::DoNotSchedule
    }
}

/// JSON pointers into a pod.
pub mod pointer {
    pub const NODE_SELECTOR: &str = "/spec/nodeSelector";
    pub const TOLERATIONS: &str = "/spec/tolerations";
    pub const SPREAD: &str = "/spec/topologySpreadConstraints";
    pub const REQUIRED_NODE_TERMS: &str =
        "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms";
    pub const PREFERRED_NODE_TERMS: &str =
        "/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution";
    pub const REQUIRED_AFFINITY: &str = "/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution";
    pub const PREFERRED_AFFINITY: &str = "/spec/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution";
    pub const REQUIRED_ANTI_AFFINITY: &str =
        "/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution";
    pub const PREFERRED_ANTI_AFFINITY: &str =
        "/spec/affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution";
}

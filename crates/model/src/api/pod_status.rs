//! What a pod's status says about its scheduling and its start.

use crate::labels::DISRUPTION_TARGET;
use crate::{Condition, Name, ResourceRequirements, Resources, Time};

api_structs! {
    pub struct PodStatus {
        phase: Name,
        reason: Name,
        message: Name,
        start_time: Option<Time>,
        nominated_node_name: Name,
        conditions: Vec<Condition>,
        container_statuses: Vec<ContainerStatus>,
        init_container_statuses: Vec<ContainerStatus>,
        resource_claim_statuses: Vec<PodResourceClaimStatus>,
        resources: Option<Box<ResourceRequirements>>,
        allocated_resources: Resources,
    }

    pub struct ContainerStatus {
        name: Name,
        restart_count: i32,
        state: ContainerState,
        resources: Option<StatusResources>,
        allocated_resources: Resources,
    }

    pub struct StatusResources {
        requests: Resources,
    }

    pub struct ContainerState {
        waiting: Option<Box<Waiting>>,
    }

    pub struct Waiting {
        reason: Name,
        message: Name,
    }

    pub struct PodResourceClaimStatus {
        name: Name,
        resource_claim_name: Name,
    }
}

impl PodStatus {
    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.kind == kind)
    }

    pub fn is_ready(&self) -> bool {
        self.condition("Ready").is_some_and(Condition::is_true)
    }

    pub fn all_containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.container_statuses.iter().chain(&self.init_container_statuses)
    }

    /// Most of a healthy pod's status says nothing; on 150,000 pods that is a third of the memory.
    pub(crate) fn drop_unread(&mut self) {
        self.conditions.retain(|condition| {
            !condition.is_true() || matches!(condition.kind.as_str(), "Ready" | DISRUPTION_TARGET | "PodResizePending")
        });
        self.conditions.shrink_to_fit();
        for statuses in [&mut self.container_statuses, &mut self.init_container_statuses] {
            statuses.retain(|status| *status != ContainerStatus { name: status.name.clone(), ..Default::default() });
            statuses.shrink_to_fit();
        }
    }
}

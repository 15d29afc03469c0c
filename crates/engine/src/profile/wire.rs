//! A KubeSchedulerConfiguration as it is written.

use std::collections::BTreeMap;

use podfit_model::{Name, NodeAffinity, SpreadConstraint};
use serde::Deserialize;

macro_rules! config_structs {
    ($($(#[$meta:meta])* struct $name:ident { $($field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", default, expecting = "an object")]
        pub(super) struct $name {
            $(pub $field: $type,)*
        }
    )*};
}

config_structs! {
    struct Configuration {
        kind: Name,
        percentage_of_nodes_to_score: Option<usize>,
        profiles: Vec<Profile>,
        extenders: Vec<Extender>,
    }

    struct Profile {
        scheduler_name: Name,
        percentage_of_nodes_to_score: Option<usize>,
        plugins: BTreeMap<Name, PluginSet>,
        plugin_config: Vec<PluginConfig>,
    }

    struct PluginSet {
        enabled: Vec<Weighted>,
        disabled: Vec<Weighted>,
    }

    struct Weighted {
        name: Name,
        weight: u16,
    }

    struct PluginConfig {
        name: Name,
        args: Arguments,
    }

    /// The arguments of all plugins together; each reads its own.
    struct Arguments {
        scoring_strategy: Option<ScoringStrategy>,
        resources: Vec<Weighted>,
        ignored_resources: Vec<Name>,
        ignored_resource_groups: Vec<Name>,
        added_affinity: NodeAffinity,
        defaulting_type: Name,
        default_constraints: Vec<SpreadConstraint>,
        hard_pod_affinity_weight: Option<u8>,
        ignore_preferred_terms_of_existing_pods: bool,
        min_candidate_nodes_percentage: Option<usize>,
        min_candidate_nodes_absolute: Option<usize>,
        shape: Vec<ShapePoint>,
    }

    struct ScoringStrategy {
        r#type: StrategyType,
        resources: Vec<Weighted>,
        requested_to_capacity_ratio: Shape,
    }

    struct Shape {
        shape: Vec<ShapePoint>,
    }

    struct ShapePoint {
        utilization: u8,
        score: u8,
    }

    struct Extender {
        url_prefix: Name,
        filter_verb: Name,
        managed_resources: Vec<ManagedResource>,
    }

    struct ManagedResource {
        name: Name,
        ignored_by_scheduler: bool,
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) enum StrategyType {
    #[default]
    LeastAllocated,
    MostAllocated,
    RequestedToCapacityRatio,
}

/// Go reads `null` as an absent field, and a dumped configuration is full of them.
pub(super) fn without_nulls(value: &serde_json::Value) -> serde_json::Value {
    use serde_json::Value;
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(key, field)| (key.clone(), without_nulls(field)))
            .collect(),
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        other => other.clone(),
    }
}

//! The plugins, and which of them each version runs by default.

use podfit_model::{Behaviour, KubeVersion};

macro_rules! plugins {
    ($($name:ident),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Plugin {
            $($name,)*
            /// An [`Extension`](crate::Extension), by its name.
            Extension(&'static str),
        }

        impl Plugin {
            /// As kube-scheduler names it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                    Self::Extension(name) => name,
                }
            }

            pub fn named(name: &str) -> Option<Self> {
                [$(Self::$name),*].into_iter().find(|plugin| plugin.name() == name)
            }
        }
    };
}

plugins!(
    NodeUnschedulable,
    NodeName,
    TaintToleration,
    NodeAffinity,
    NodePorts,
    NodeResourcesFit,
    VolumeRestrictions,
    NodeVolumeLimits,
    VolumeBinding,
    VolumeZone,
    PodTopologySpread,
    InterPodAffinity,
    DynamicResources,
    NodeDeclaredFeatures,
    NodeResourcesLeastAllocated,
    NodeResourcesMostAllocated,
    NodeResourcesBalancedAllocation,
    ImageLocality,
    NodePreferAvoidPods,
    DefaultPodTopologySpread,
    SelectorSpread,
    DefaultPreemption,
    SchedulingGates
);

pub(super) fn default_filters(version: KubeVersion) -> Vec<Plugin> {
    use Plugin::*;
    let has = |behaviour| version.has(behaviour);
    let mut filters = if has(Behaviour::ResourcesFilterAfterPorts) {
        vec![
            NodeUnschedulable,
            NodeName,
            TaintToleration,
            NodeAffinity,
            NodePorts,
            NodeResourcesFit,
            VolumeRestrictions,
        ]
    } else {
        vec![
            NodeUnschedulable,
            NodeResourcesFit,
            NodeName,
            NodePorts,
            NodeAffinity,
            VolumeRestrictions,
            TaintToleration,
        ]
    };
    if has(Behaviour::NodeNameFiltersFirst) {
        filters.swap(0, 1);
    }
    filters.extend([NodeVolumeLimits, VolumeBinding, VolumeZone]);
    filters.extend(if has(Behaviour::SpreadFiltersBeforeAffinity) {
        [PodTopologySpread, InterPodAffinity]
    } else {
        [InterPodAffinity, PodTopologySpread]
    });
    filters.extend(has(Behaviour::DynamicResources).then_some(DynamicResources));
    filters.extend(has(Behaviour::DeclaredFeatures).then_some(NodeDeclaredFeatures));
    filters
}

pub(super) fn default_scorers(version: KubeVersion) -> Vec<(Plugin, i32)> {
    use Plugin::*;
    let has = |behaviour| version.has(behaviour);
    let (taints, affinity) = if has(Behaviour::HeavierPreferences) { (3, 2) } else { (1, 1) };
    let mut scorers = vec![
        (TaintToleration, taints),
        (NodeAffinity, affinity),
        (if has(Behaviour::FitScores) { NodeResourcesFit } else { NodeResourcesLeastAllocated }, 1),
        (PodTopologySpread, if has(Behaviour::SpreadByLogarithm) { 2 } else { 1 }),
        (InterPodAffinity, affinity),
        (NodeResourcesBalancedAllocation, 1),
        (ImageLocality, 1),
    ];
    if !has(Behaviour::DefaultSpreadConstraints) {
        scorers.push((if has(Behaviour::SpreadByLogarithm) { SelectorSpread } else { DefaultPodTopologySpread }, 1));
    }
    scorers.extend(has(Behaviour::PreferAvoidPods).then_some((NodePreferAvoidPods, 10_000)));
    scorers.extend(has(Behaviour::DevicesScore).then_some((DynamicResources, 2)));
    scorers.extend(has(Behaviour::VolumeBindingScores).then_some((VolumeBinding, 1)));
    scorers
}

//! All that was read for one run, and what is known about its gaps.

use std::sync::Arc;

use crate::{Kind, KubeVersion, Location, Message, Name, Objects, Workload};

/// The most replicas that one workload, or one event, may ask for.
pub const MOST_REPLICAS: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub struct Intake {
    /// As given, before defaults and admission. Of two with one name, the later.
    pub objects: Objects,
    /// The first form of each workload that a later one replaced. Its pods stay, and roll out.
    pub replaced: Vec<Arc<Workload>>,
    /// The `-f` arguments, as typed.
    pub files: Vec<Arc<str>>,
    /// The kubeconfig context, if a server was read.
    pub context: Option<String>,
    /// The context's namespace, if a server was read: where targets are looked for without `-n` or `-A`.
    pub context_namespace: Option<String>,
    /// The server's version, or the one that a snapshot recorded.
    pub server_version: Option<KubeVersion>,
    /// Kinds of which some objects may exist that could not be read.
    pub hidden: Vec<Kind>,
    /// The objects came from a snapshot or from pasted text, so a pod cannot be recreated from them.
    pub partial: bool,
    /// FailedScheduling messages that are all there is to go on: the input lacks the nodes, or the pod.
    pub failures: Vec<RecordedFailure>,
    /// The one pod that a paste is about, by name, if that pod has a node: the target when none is given.
    pub asked_about: Option<Name>,
    pub assumptions: Vec<Message>,
}

impl Intake {
    /// A server may truly have no nodes; files without any have left them out.
    pub fn knows_nodes(&self) -> bool {
        !self.objects.nodes.is_empty() || self.context.is_some() && !self.hidden.contains(&Kind::Node)
    }
}

/// A FailedScheduling message, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordedFailure {
    pub text: String,
    pub place: Option<Location>,
    /// Each is empty if nothing tells it.
    pub namespace: Name,
    pub pod: Name,
    /// How many nodes the cluster had.
    pub nodes: Option<usize>,
    pub clauses: Vec<Clause>,
    pub preemption: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// None if it is about the pod, and so holds on every node.
    pub nodes: Option<usize>,
    pub text: String,
    pub meaning: ClauseMeaning,
    /// Where the input has the rule that the clause is about.
    pub rule: Option<Location>,
}

/// The same in every version's wording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseMeaning {
    NoNodes,
    Cordoned,
    NodeUnhealthy,
    NodeName,
    Taint,
    NodeAffinity,
    /// The node affinity that the scheduler's profile adds.
    EnforcedAffinity,
    Ports,
    TooManyPods,
    Insufficient,
    VolumeInUse,
    VolumeLimit,
    VolumeElsewhere,
    VolumeZone,
    NoVolume,
    NoStorage,
    UnboundClaim,
    BrokenClaim,
    SpreadLabel,
    Spread,
    PodAffinity,
    PodAntiAffinity,
    OthersAntiAffinity,
    /// Before 1.22, a second reason that comes with each of the three above.
    AnyPodAffinity,
    Devices,
    Features,
    NoVictims,
    PreemptionUseless,
    NeverPreempts,
    AwaitsVictims,
    Unknown,
}

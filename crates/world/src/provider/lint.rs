//! What a lint rule is, so that a provider can contribute its own.

use podfit_engine::Cluster;
use podfit_model::{Location, Message, Origin, Pod, Requirement, Workload, pointer, pointer_token};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Worth knowing, and often meant.
    Note,
    /// It does not do what it seems to, or will hurt later.
    Warning,
    /// It cannot work.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// The rule's stable id.
    pub rule: &'static str,
    pub severity: Severity,
    pub location: Option<Location>,
    pub message: Message,
    pub suggestion: Message,
}

/// A rule's id and what it looks for.
#[derive(Clone, Copy, Debug)]
pub struct LintRule {
    pub id: &'static str,
    pub severity: Severity,
    pub summary: fn() -> Message,
}

impl LintRule {
    pub fn flaw(&self, origin: &Origin, pointer: &str, message: Message, suggestion: Message) -> Flaw {
        Flaw { rule: self.id, severity: self.severity, location: origin.locate(pointer), message, suggestion }
    }
}

impl Flaw {
    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

/// A bare pod, or the pod that a workload would make, in a cluster that may have no nodes.
#[derive(Clone, Copy)]
pub struct Manifest<'a> {
    pub pod: &'a Pod,
    pub workload: Option<&'a Workload>,
    pub cluster: &'a Cluster,
}

/// One thing that a pod asks of a node's labels.
#[derive(Clone, Debug)]
pub struct LabelDemand {
    pub requirement: Requirement,
    pub pointer: String,
    pub source: DemandSource,
}

/// With the index of the term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DemandSource {
    NodeSelector,
    Required(usize),
    Preferred(usize),
}

impl LabelDemand {
    pub fn all_of(pod: &Pod) -> Vec<Self> {
        let mut demands = Vec::new();
        for (key, value) in pod.spec.node_selector.iter() {
            demands.push(Self {
                requirement: Requirement::is_in(key.clone(), [value.clone()]),
                pointer: format!("{}/{}", pointer::NODE_SELECTOR, pointer_token(key)),
                source: DemandSource::NodeSelector,
            });
        }
        let affinity = &pod.spec.affinity.node_affinity;
        let required = affinity.required.iter().flat_map(|required| required.node_selector_terms.iter().enumerate());
        let required = required
            .map(|(at, term)| (term, format!("{}/{at}", pointer::REQUIRED_NODE_TERMS), DemandSource::Required(at)));
        let preferred = affinity.preferred.iter().enumerate().map(|(at, term)| {
            (
                &term.preference,
                format!("{}/{at}/preference", pointer::PREFERRED_NODE_TERMS),
                DemandSource::Preferred(at),
            )
        });
        for (term, parent, source) in required.chain(preferred) {
            demands.extend(term.match_expressions.iter().enumerate().map(|(at, requirement)| Self {
                requirement: requirement.clone(),
                pointer: format!("{parent}/matchExpressions/{at}"),
                source,
            }));
        }
        demands
    }

    pub fn is_required(&self) -> bool {
        !matches!(self.source, DemandSource::Preferred(_))
    }

    /// Whether a node must meet both to meet either's term.
    pub fn goes_with(&self, other: &Self) -> bool {
        self.source == other.source || [self.source, other.source].contains(&DemandSource::NodeSelector)
    }
}

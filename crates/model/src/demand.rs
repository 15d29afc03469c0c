//! What a pod asks of a node's labels, wherever it writes that.

use crate::{PodSpec, Requirement, pointer, pointer_token};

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
    pub fn all_of(spec: &PodSpec) -> Vec<Self> {
        let mut demands = Vec::new();
        for (key, value) in spec.node_selector.iter() {
            demands.push(Self {
                requirement: Requirement::is_in(key.clone(), [value.clone()]),
                pointer: format!("{}/{}", pointer::NODE_SELECTOR, pointer_token(key)),
                source: DemandSource::NodeSelector,
            });
        }
        let required = spec.required_node_terms().iter().enumerate();
        let required = required
            .map(|(at, term)| (term, format!("{}/{at}", pointer::REQUIRED_NODE_TERMS), DemandSource::Required(at)));
        let preferred = spec.affinity.node_affinity.preferred.iter().enumerate().map(|(at, term)| {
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

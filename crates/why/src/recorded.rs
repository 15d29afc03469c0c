//! Compares podfit's verdict with the message that the scheduler left on the pod.

use std::collections::BTreeMap;

use podfit_model::labels::POD_SCHEDULED;
use podfit_model::{Clause, ClauseMeaning, Message, Pod, RecordedFailure, msg};

/// What the scheduler last said, if it has tried the pod and failed.
pub(crate) fn message(pod: &Pod) -> Option<&str> {
    let condition = pod
        .status
        .condition(POD_SCHEDULED)
        .filter(|condition| !condition.is_true() && condition.reason != "SchedulingGated")?;
    (!condition.message.is_empty()).then_some(&condition.message)
}

/// The filters' part of a message; what follows it varies with details that change no verdict.
fn filter_clauses(message: &str) -> &str {
    message.split_once(". ").map_or(message, |(head, _)| head).trim_end_matches(['.', ' '])
}

/// Nodes by reason. Versions spell taints in three ways, so all taints are one reason.
fn counts(message: &str) -> BTreeMap<Option<String>, usize> {
    let mut counts = BTreeMap::new();
    for Clause { nodes, text, meaning, .. } in RecordedFailure::parse(filter_clauses(message)).clauses {
        let sum: &mut usize = counts.entry((meaning != ClauseMeaning::Taint).then_some(text)).or_default();
        *sum = sum.saturating_add(nodes.unwrap_or(0));
    }
    counts
}

/// As with `kubectl describe pod`, which leaves affinity out.
pub(crate) fn names_unseen_affinity(pod: &Pod) -> bool {
    let affinity = &pod.spec.affinity;
    let is_unseen = |clause: &Clause| match clause.meaning {
        ClauseMeaning::PodAntiAffinity => affinity.pod_anti_affinity.required.is_empty(),
        ClauseMeaning::PodAffinity => affinity.pod_affinity.required.is_empty(),
        ClauseMeaning::NodeAffinity => affinity.node_affinity.required.is_none() && pod.spec.node_selector.is_empty(),
        _ => false,
    };
    message(pod).is_some_and(|said| RecordedFailure::parse(said).clauses.iter().any(is_unseen))
}

pub(crate) fn disagreement(pod: &Pod, ours: Option<&str>, nodes: usize) -> Option<Message> {
    let theirs = message(pod).filter(|theirs| ours.map(counts) != Some(counts(theirs)))?;
    let reason = match RecordedFailure::parse(theirs).nodes {
        _ if names_unseen_affinity(pod) => msg!("why-recorded-hidden"),
        Some(seen) if seen != nodes => msg!("why-recorded-other-count", seen = seen, nodes = nodes),
        _ => msg!("why-recorded-same-count"),
    };
    Some(msg!("why-recorded-differs", recorded = filter_clauses(theirs), reason = reason))
}

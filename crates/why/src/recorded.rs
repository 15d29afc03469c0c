//! Compares podfit's verdict with the message that the scheduler left on the pod.

use std::collections::BTreeMap;

use podfit_model::{Message, Pod, msg};

/// What the scheduler last said, if it has tried the pod and failed.
pub(crate) fn message(pod: &Pod) -> Option<&str> {
    let condition = pod
        .status
        .condition("PodScheduled")
        .filter(|condition| !condition.is_true() && condition.reason != "SchedulingGated")?;
    (!condition.message.is_empty()).then_some(&condition.message)
}

/// The filters' part of a message; what follows it varies with details that change no verdict.
fn filter_clauses(message: &str) -> &str {
    message.split_once(". ").map_or(message, |(head, _)| head).trim_end_matches(['.', ' '])
}

/// Nodes by reason. Versions spell taints in three ways, so all taints are one reason.
fn counts(message: &str) -> BTreeMap<&str, usize> {
    let body = filter_clauses(message).split_once("available: ").map_or(message, |(_, body)| body);
    let mut counts = BTreeMap::new();
    for clause in body.split(", ").filter(|clause| !clause.starts_with("that the pod")) {
        let counted = clause.split_once(' ').and_then(|(nodes, reason)| Some((nodes.parse().ok()?, reason)));
        let (nodes, reason): (usize, _) = counted.unwrap_or((0, clause));
        let sum: &mut usize = counts.entry(if reason.contains(" taint") { "taint" } else { reason }).or_default();
        *sum = sum.saturating_add(nodes);
    }
    counts
}

fn nodes_counted(message: &str) -> Option<usize> {
    message.strip_prefix("0/")?.split(' ').next()?.parse().ok()
}

/// As with `kubectl describe pod`, which leaves affinity out.
pub(crate) fn names_unseen_affinity(pod: &Pod) -> bool {
    let (affinity, names) = (&pod.spec.affinity, |clause| message(pod).is_some_and(|said| said.contains(clause)));
    let selects_nodes = affinity.node_affinity.required.is_some() || !pod.spec.node_selector.is_empty();
    (names("match pod anti-affinity rules") && affinity.pod_anti_affinity.required.is_empty())
        || (names("match pod affinity rules") && affinity.pod_affinity.required.is_empty())
        || (names("match Pod's node affinity") && !selects_nodes)
}

pub(crate) fn disagreement(pod: &Pod, ours: Option<&str>, nodes: usize) -> Option<Message> {
    let theirs = message(pod).filter(|theirs| ours.map(counts) != Some(counts(theirs)))?;
    let reason = match nodes_counted(theirs) {
        _ if names_unseen_affinity(pod) => msg!("why-recorded-hidden"),
        Some(seen) if seen != nodes => msg!("why-recorded-other-count", seen = seen, nodes = nodes),
        _ => msg!("why-recorded-same-count"),
    };
    Some(msg!("why-recorded-differs", recorded = filter_clauses(theirs), reason = reason))
}

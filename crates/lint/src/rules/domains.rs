//! Too few places for the pods, however empty the nodes are.

use itertools::Itertools;
use podfit_engine::Term;
use podfit_model::labels::HOSTNAME;
use podfit_model::{Arg, msg, pointer};
use podfit_world::provider::{Flaw, LintRule, Severity};

use super::{spreads, taints};
use crate::logic::{alternatives, conflict, listed_domains};
use crate::scene::Scene;

pub const NO_NODE: LintRule =
    LintRule { id: "no-eligible-node", severity: Severity::Error, summary: || msg!("lint-rule-no-node") };
pub const TOO_FEW: LintRule =
    LintRule { id: "too-few-domains", severity: Severity::Error, summary: || msg!("lint-rule-too-few-domains") };

/// Speaks only where no more particular rule does.
pub fn no_node(scene: &Scene<'_>) -> Vec<Flaw> {
    if !scene.has_nodes() || !scene.eligible.is_empty() || !taints::near_miss(scene).is_empty() {
        return Vec::new();
    }
    let required = scene.demands.iter().filter(|demand| demand.is_required()).collect_vec();
    let pointer = required.last().map_or(pointer::TOLERATIONS, |demand| &demand.pointer);
    let is_explained = required.iter().any(|demand| scene.cluster.nodes_matching(&demand.requirement).is_empty())
        || alternatives(&scene.pod.spec).iter().all(|way| conflict(way).is_some());
    let (message, suggestion) = if !scene.selected.is_empty() {
        let taints = scene.lasting_taints().filter(|(_, nodes)| nodes.intersects(&scene.selected));
        (
            msg!("lint-all-tainted", taints = Arg::some_of(taints.map(|(taint, _)| taint.to_string()), 2)),
            msg!("lint-all-tainted-fix"),
        )
    } else if is_explained {
        return Vec::new();
    } else {
        let rules = alternatives(&scene.pod.spec).concat().iter().map(ToString::to_string).unique().collect_vec();
        (msg!("lint-no-node", rules = Arg::some_of(rules, 4)), msg!("lint-no-node-fix"))
    };
    vec![scene.flaw(&NO_NODE, pointer, message, suggestion).with_severity(scene.gravity_of_no_room())]
}

/// The domains that the pod can reach: on these nodes, or without any, by its own rules.
pub fn count(scene: &Scene<'_>, key: &str) -> Option<usize> {
    if !scene.has_nodes() {
        return listed_domains(&scene.pod.spec, key);
    }
    Some(scene.cluster.domains(key).iter().filter(|(_, nodes)| nodes.intersects(&scene.eligible)).count())
}

/// How many replicas a term lets run, if it limits them. A node without the key takes any number.
pub fn room_under(scene: &Scene<'_>, term: &Term) -> Option<usize> {
    let key = &term.spec().topology_key;
    let has_virtual =
        || scene.eligible.iter().any(|node| scene.world.settings.providers.is_virtual(scene.cluster.node(node)));
    let is_unlimited =
        !scene.eligible.is_subset(scene.cluster.nodes_with_label(key)) || (key == HOSTNAME && has_virtual());
    count(scene, key).filter(|domains| *domains > 0 && !is_unlimited)
}

pub fn too_few(scene: &Scene<'_>) -> Vec<Flaw> {
    let replicas = if scene.pod.is_daemon() { scene.eligible.len() } else { scene.subject.replicas };
    if replicas < 2 {
        return Vec::new();
    }
    let by_terms = scene.self_repelling().filter_map(|term| {
        let domains = room_under(scene, &term).filter(|domains| *domains < replicas)?;
        let message =
            msg!("lint-one-per-domain", replicas = replicas, key = &term.spec().topology_key, domains = domains);
        Some(scene.flaw(&TOO_FEW, &term.pointer(), message, msg!("lint-one-per-domain-fix")))
    });
    let by_spreads = spreads::written(scene).filter_map(|(pointer, spread)| {
        let constraint = &spread.constraint;
        let least = constraint.min_domains.filter(|_| spreads::counts_own_pod(scene, spread))?;
        let domains = count(scene, &constraint.topology_key)
            .filter(|domains| (1..least.unsigned_abs() as usize).contains(domains))?;
        let room = Some(domains * constraint.max_skew.unsigned_abs() as usize).filter(|room| *room < replicas)?;
        let message = msg!("lint-min-domains", least = least, domains = domains, room = room, replicas = replicas);
        Some(scene.flaw(&TOO_FEW, &format!("{pointer}/minDomains"), message, msg!("lint-min-domains-fix")))
    });
    by_terms
        .chain(by_spreads)
        .map(|flaw| flaw.with_severity(scene.gravity_of_no_room().max(Severity::Warning)))
        .collect()
}

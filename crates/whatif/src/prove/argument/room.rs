//! Shows by counting that the other pods in play are too few to shut a pod out of every node.

use itertools::Itertools;
use podfit_engine::{Candidate, ExtensionRule, NodeSet, Role, Rule, Spread};
use podfit_model::labels::TAINT_UNSCHEDULABLE;
use podfit_model::{Behaviour, Effect, InclusionPolicy, Taint};
use podfit_world::Event;
use podfit_world::run::Run;

use super::Ledger;
use super::rivals::{Force, Rivals};
use crate::prove::outlook::Prospect;
use crate::prove::symmetry::is_per_node;

/// Whether some node takes the pod whenever things have settled, or with `always` at any moment.
pub(super) fn is_left(run: &Run, ledger: &Ledger<'_>, prospect: &Prospect, always: bool) -> bool {
    count(run, ledger, prospect, open_nodes(run, prospect), always) == Some(true)
}

/// The pod's nodes of last resort, if another node takes it at any moment.
pub(super) fn never_resorted_to(run: &Run, ledger: &Ledger<'_>, prospect: &Prospect) -> NodeSet {
    let nodes = last_resorts(run, prospect).fold(NodeSet::default(), |all, (_, nodes)| all | &nodes);
    let is_spare =
        !nodes.is_empty() && count(run, ledger, prospect, open_nodes(run, prospect) - &nodes, true) == Some(true);
    if is_spare { nodes } else { NodeSet::default() }
}

fn last_resorts(run: &Run, prospect: &Prospect) -> impl Iterator<Item = (ExtensionRule, NodeSet)> {
    prospect.candidate.iter().flat_map(|candidate| {
        candidate.profile.extensions.iter().filter_map(|extension| extension.last_resort(run.cluster(), candidate))
    })
}

fn count(run: &Run, ledger: &Ledger<'_>, prospect: &Prospect, mut open: NodeSet, always: bool) -> Option<bool> {
    let (cluster, candidate) = (run.cluster(), prospect.candidate.as_ref()?);
    cluster.score(candidate, &prospect.possible).ok()?;
    let hard = candidate.spreads.iter().enumerate().filter(|(_, spread)| spread.constraint.is_hard());
    let (mut narrow, wide): (Vec<_>, Vec<_>) =
        hard.partition(|(_, spread)| is_per_node(run, &spread.constraint.topology_key));
    let main = wide.first().copied().or_else(|| (!narrow.is_empty()).then(|| narrow.remove(0)));
    let rivals = Rivals::of(run, ledger, prospect, main.map(|(_, spread)| spread), &open, always);
    if rivals.wide_keys.len() + usize::from(main.is_some()) > 1 {
        return None;
    }
    // Pods that stay on lost nodes still shut their domains.
    let reachable = run.reachable_nodes();
    let domains = rivals.wide_keys.iter().flat_map(|key| cluster.domains(key));
    domains.filter(|(_, nodes)| !nodes.is_subset(&reachable)).for_each(|(_, nodes)| open -= nodes);

    let mut holds = vec![0; open.iter().last().map_or(0, |last| last.index() + 1)];
    open.iter().for_each(|node| holds[node.index()] = rivals.needed_to_fill(run, prospect, node));
    for (at, spread) in narrow {
        // A node is too crowded only once it has `maxSkew` of the selected pods.
        for (_, pods, nodes) in cluster.spread_tally(candidate, at).domains {
            let slack = usize::try_from(i64::from(spread.constraint.max_skew) - pods).unwrap_or(0);
            (nodes & &open).iter().for_each(|node| holds[node.index()] = holds[node.index()].min(slack));
        }
    }
    let holds_of = |nodes: &NodeSet| (nodes & &open).iter().map(|node| holds[node.index()]).collect_vec();
    let stays_open = |nodes: &NodeSet| pods_to_shut(holds_of(nodes), rivals.all(), 0) > 0;
    if follows_its_like(run, prospect) {
        let domains = first_domains(run, ledger, prospect).filter(|_| main.is_none() && rivals.wide_keys.is_empty())?;
        return Some(!domains.is_empty() && domains.iter().all(stays_open));
    }
    if wide.len() > 1 {
        return Some(crossings(run, candidate, &wide)?.iter().all(stays_open));
    }
    let Some((at, spread)) = main else {
        let units = match rivals.wide_keys.first() {
            None => holds_of(&open),
            Some(key) => {
                let domains = cluster.domains(key).into_iter().map(|(_, nodes)| holds_of(nodes).into_iter().sum());
                domains.chain(holds_of(&(&open - cluster.nodes_with_label(key)))).collect()
            }
        };
        return Some(pods_to_shut(units, rivals.uncounted, 0) > 0);
    };
    // The emptiest domain passes the constraint, so it must be shut; every other one must be shut
    // too, or be `maxSkew` ahead of it.
    let tally = cluster.spread_tally(candidate, at);
    let shut = |nodes| pods_to_shut(holds_of(nodes), rivals.uncounted, rivals.counted.clashing);
    let uncounted = if always { NodeSet::default() } else { drained_and_honoured(run, prospect, spread) };
    let domains = tally
        .domains
        .iter()
        .filter(|(_, _, nodes)| !nodes.is_subset(&uncounted))
        .map(|(_, pods, nodes)| (*pods as usize, shut(nodes)))
        .collect_vec();
    let has_enough = domains.len() as i64 >= spread.constraint.min_domains.unwrap_or(1).into();
    let lowest = domains.iter().map(|(pods, shut)| pods + shut).min().filter(|_| has_enough).unwrap_or(0);
    let ahead = lowest + usize::try_from(spread.constraint.max_skew).ok()?;
    let needed: usize = domains.iter().map(|(pods, shut)| ahead.saturating_sub(*pods).min(*shut)).sum();
    Some(needed > rivals.counted.clashing + rivals.counted.plain)
}

/// The first of a set of pods that want each other decides where the others can go.
fn follows_its_like(run: &Run, prospect: &Prospect) -> bool {
    let (cluster, needs) = (run.cluster(), prospect.terms(Role::Needs).collect_vec());
    let has_company = matches!(&needs[..], [only] if cluster.pods_selected_by(only).any(|pod| {
        cluster.nodes_with_label(&only.spec().topology_key).contains(cluster.resident(pod).node)
    }));
    !needs.is_empty() && !has_company && needs.iter().all(|term| cluster.term_selects(term, &prospect.pod))
}

/// Each domain that the first such pod can be in.
fn first_domains(run: &Run, ledger: &Ledger<'_>, prospect: &Prospect) -> Option<Vec<NodeSet>> {
    let (cluster, term) = (run.cluster(), prospect.terms(Role::Needs).exactly_one().ok()?);
    let selected = ledger.casts.values().flatten().filter(|other| cluster.term_selects(&term, &other.pod));
    let homes = selected.filter_map(|other| ledger.homes.get(&(other.group, other.revision)));
    let homes = homes.fold(NodeSet::default(), |all, nodes| all | nodes);
    let domains = cluster.domains(&term.spec().topology_key).into_iter().map(|(_, nodes)| nodes);
    Some(domains.filter(|nodes| nodes.intersects(&homes)).cloned().collect())
}

/// Wherever one domain of each constraint meet. One of these is where the emptiest do, and it passes them all.
fn crossings(run: &Run, candidate: &Candidate, spreads: &[(usize, &Spread)]) -> Option<Vec<NodeSet>> {
    spreads.iter().try_fold(vec![run.cluster().all_nodes().clone()], |crossings, (at, spread)| {
        let domains = run.cluster().spread_tally(candidate, *at).domains;
        let has_enough = domains.len() as i64 >= spread.constraint.min_domains.unwrap_or(1).into();
        let can_all_meet = crossings.len() * domains.len() <= run.cluster().all_nodes().len();
        let pairs = crossings.iter().cartesian_product(&domains);
        (has_enough && can_all_meet).then(|| pairs.map(|(crossing, (_, _, nodes))| crossing & nodes).collect())
    })
}

/// The nodes that take the pod for the whole stage, unless other pods in play shut them.
fn open_nodes(run: &Run, prospect: &Prospect) -> NodeSet {
    let yielding = last_resorts(run, prospect).map(|(rule, _)| Rule::Extension(rule.into())).collect_vec();
    let is_firm = |rule: &Rule| !matches!(rule, Rule::SpreadSkew { .. }) && !yielding.contains(rule);
    let firm = prospect.filtering.rejections.iter().filter(|it| is_firm(&it.rule));
    let mut open = firm.fold(&prospect.possible & &run.reachable_nodes(), |left, it| left - &it.nodes);
    if let Some(Event::Drain(names)) = run.event() {
        names.iter().filter_map(|name| run.cluster().node_named(name)).for_each(|node| open.remove(node));
    }
    open
}

/// A node that this stage surely cordons, if the constraint then leaves it out.
fn drained_and_honoured(run: &Run, prospect: &Prospect, spread: &Spread) -> NodeSet {
    let is_honoured = spread.constraint.node_taints_policy == Some(InclusionPolicy::Honor)
        && run.world.version.has(Behaviour::NodeInclusionPolicies)
        && !Taint::new(TAINT_UNSCHEDULABLE, Effect::NoSchedule).is_tolerated_by(&prospect.pod.spec.tolerations);
    let Some(Event::Drain(names)) = run.event().filter(|_| is_honoured) else { return NodeSet::default() };
    names.iter().take(1).filter_map(|name| run.cluster().node_named(name)).collect()
}

/// How many more pods than `free` it takes to shut all these units, if `clashing` of them clash.
fn pods_to_shut(mut holds: Vec<usize>, free: Force, clashing: usize) -> usize {
    holds.sort_unstable_by(|a, b| b.cmp(a));
    let rest = &holds[free.clashing.min(holds.len())..];
    let (mut left, mut used) = (rest.iter().sum::<usize>().saturating_sub(free.plain), 0);
    while left > 0 && used < clashing {
        left = left.saturating_sub(rest[used]);
        used += 1;
    }
    used + left
}

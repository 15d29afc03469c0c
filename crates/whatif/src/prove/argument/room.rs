//! Shows by counting that the other pods in play are too few to shut a pod out of every node.

use itertools::Itertools;
use podfit_engine::{ExtensionRule, NodeId, NodeSet, Role, Rule, Spread, host_ports};
use podfit_model::labels::TAINT_UNSCHEDULABLE;
use podfit_model::{Behaviour, Effect, InclusionPolicy, Name, Resources, Taint};
use podfit_world::Event;
use podfit_world::run::{Controller, Pace, Run};

use super::{Ledger, keeps_one_revision};
use crate::prove::outlook::{Prospect, spare_attachments};
use crate::prove::symmetry::is_per_node;

/// Pods that shut a node just by being on it, and pods that only take its room.
#[derive(Clone, Copy, Default)]
struct Force {
    clashing: usize,
    plain: usize,
}

#[derive(Default)]
struct Rivals {
    /// Those that the pod's main spread constraint counts, and the others. A pod may be in both.
    counted: Force,
    uncounted: Force,
    /// The most that any one of them takes.
    largest: Resources,
    most_claims: usize,
    /// What DaemonSet pods may take of every node.
    reserved: Resources,
    /// Keys whose whole domain, of several nodes, one clashing pod shuts.
    wide_keys: Vec<Name>,
}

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

fn count(run: &Run, ledger: &Ledger<'_>, prospect: &Prospect, open: NodeSet, always: bool) -> Option<bool> {
    let (cluster, candidate) = (run.cluster(), prospect.candidate.as_ref()?);
    let needs = prospect.terms(Role::Needs).collect_vec();
    // The first of a set of pods that want each other decides where the others can go.
    let follows_its_like = !needs.is_empty() && needs.iter().all(|term| cluster.term_selects(term, &prospect.pod));
    if follows_its_like || cluster.score(candidate, &prospect.possible).is_err() {
        return None;
    }
    let hard = candidate.spreads.iter().enumerate().filter(|(_, spread)| spread.constraint.is_hard());
    let (narrow, wide): (Vec<_>, Vec<_>) =
        hard.partition(|(_, spread)| is_per_node(run, &spread.constraint.topology_key));
    let mut spreads = wide.iter().chain(&narrow).copied();
    let main = spreads.next();
    let rivals = Rivals::of(run, ledger, prospect, main.map(|(_, spread)| spread), &open, always)?;
    if wide.len() > 1 || rivals.wide_keys.len() + usize::from(main.is_some()) > 1 {
        return None;
    }
    let mut holds = vec![0; open.iter().last().map_or(0, |last| last.index() + 1)];
    open.iter().for_each(|node| holds[node.index()] = rivals.needed_to_fill(run, prospect, node));
    for (at, spread) in spreads {
        // A node is too crowded only once it has `maxSkew` of the selected pods.
        for (_, pods, nodes) in cluster.spread_tally(candidate, at).domains {
            let slack = usize::try_from(i64::from(spread.constraint.max_skew) - pods).unwrap_or(0);
            (nodes & &open).iter().for_each(|node| holds[node.index()] = holds[node.index()].min(slack));
        }
    }
    let holds_of = |nodes: &NodeSet| (nodes & &open).iter().map(|node| holds[node.index()]).collect_vec();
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

impl Rivals {
    fn of(
        run: &Run,
        ledger: &Ledger<'_>,
        pod: &Prospect,
        spread: Option<&Spread>,
        open: &NodeSet,
        always: bool,
    ) -> Option<Self> {
        let mut rivals = Self::default();
        let selector = spread.and_then(|spread| spread.selector.as_ref());
        let is_counted = |other: &&Prospect| {
            other.pod.namespace() == pod.pod.namespace() && selector.is_some_and(|it| it.matches(other.pod.labels()))
        };
        for (&group, cast) in &ledger.casts {
            let pods = if always { ledger.ever[group] } else { others(run, ledger, pod, group) };
            if pods == 0 {
                continue;
            }
            let keys = cast.iter().flat_map(|other| keys_between(run, pod, other)).unique().collect_vec();
            let clashers =
                cast.iter().filter(|it| !keys_between(run, pod, it).is_empty() || share_a_port(run, pod, it));
            let clashing = match clashers.map(|other| other.revision).unique().collect_vec() {
                none if none.is_empty() => 0,
                old if !always && group == pod.group && !old.contains(&pod.revision) => pods.min(most_old(run, group)),
                _ => pods,
            };
            let is_near = cast
                .iter()
                .any(|it| ledger.homes.get(&(group, it.revision)).is_some_and(|homes| homes.intersects(open)));
            if !is_near && keys.is_empty() && !cast.iter().any(is_counted) {
                continue;
            }
            rivals.wide_keys.extend(keys.into_iter().filter(|key| !is_per_node(run, key)));
            let mut largest = Resources::default();
            cast.iter().flat_map(|other| &other.demands).for_each(|demand| largest.raise_to(demand));
            let claims = cast.iter().map(|other| other.claims()).max().unwrap_or(0);
            let is_steady_daemon =
                run.groups()[group].controller == Controller::DaemonSet && run.group(group).rolled_in.is_none();
            let has_spreads = pod
                .candidate
                .as_ref()
                .is_some_and(|it| it.spreads.iter().filter(|it| it.constraint.is_hard()).count() > 1);
            if is_steady_daemon
                && group != pod.group
                && clashing == 0
                && claims == 0
                && !has_spreads
                && !cast.iter().any(is_counted)
            {
                // One pod, and one that is leaving.
                (0..1 + usize::from(always)).for_each(|_| rivals.reserved.add(&largest));
                continue;
            }
            rivals.largest.raise_to(&largest);
            rivals.most_claims = rivals.most_claims.max(claims);
            let add = |force: &mut Force| {
                force.clashing += clashing;
                force.plain += pods - clashing;
            };
            if cast.iter().any(is_counted) {
                add(&mut rivals.counted);
            }
            // A terminating pod holds its room, and is not counted.
            if always || !cast.iter().all(is_counted) || selector.is_some_and(|it| it.is_empty()) {
                add(&mut rivals.uncounted);
            }
        }
        rivals.wide_keys = rivals.wide_keys.into_iter().unique().collect();
        // Pods that stay on lost nodes still shut their domains.
        (rivals.wide_keys.is_empty() || !ledger.has_casualties).then_some(rivals)
    }

    /// The fewest rivals on the node that leave the pod too little of something.
    fn needed_to_fill(&self, run: &Run, pod: &Prospect, node: NodeId) -> usize {
        const PLENTY: i64 = 1 << 20;
        let needed = |spare: i64, each: i64| {
            if spare < 0 { 0 } else { spare.checked_div(each).map_or(PLENTY, |fit| fit.min(PLENTY) + 1) }
        };
        let of_resources = pod.demands[0].iter().map(|(name, asked)| {
            let taken = (*asked + self.reserved.amount(name)).counted_as(name);
            needed(run.cluster().free(node, name) - taken, self.largest.amount(name).counted_as(name))
        });
        let of_volumes = (pod.claims() > 0).then(|| {
            needed(
                spare_attachments(run, node).min(PLENTY as usize) as i64 - pod.claims() as i64,
                self.most_claims as i64,
            )
        });
        let of_extensions = pod.candidate.iter().flat_map(|candidate| {
            let extensions = candidate.profile.extensions.iter();
            extensions
                .map(move |it| it.pods_until_rejection(run.cluster(), candidate, node).min(PLENTY as usize) as i64)
        });
        of_resources.chain(of_volumes).chain(of_extensions).min().unwrap_or(0) as usize
    }
}

/// The most pods that a group has on nodes in a settled state in which `pod` is Pending.
fn others(run: &Run, ledger: &Ledger<'_>, pod: &Prospect, group: usize) -> usize {
    let state = run.group(group);
    let pace =
        state.workload.as_ref().filter(|_| state.rolled_in.is_some()).and_then(|it| Pace::of(it, run.wanted(group)));
    match run.groups()[group].controller {
        _ if group != pod.group => ledger.settled[group],
        Controller::DaemonSet => usize::from(pace.is_some_and(|pace| pace.surge > 0)),
        // While old pods remain, a Deployment keeps removing them down to its least availability.
        Controller::Deployment if keeps_one_revision(run, group) => {
            state.wanted.saturating_sub(pace.map_or(1, |pace| pace.unavailable.min(1)))
        }
        _ => ledger.settled[group].saturating_sub(1),
    }
}

/// The most pods of earlier revisions that a group has once it has settled.
fn most_old(run: &Run, group: usize) -> usize {
    let state = run.group(group);
    match state.workload.as_ref().filter(|_| keeps_one_revision(run, group)) {
        Some(deployment) => Pace::of(deployment, state.wanted).map_or(0, |pace| state.wanted - pace.unavailable),
        None => usize::MAX,
    }
}

/// The topology keys by which anti-affinity keeps the two apart.
fn keys_between(run: &Run, one: &Prospect, other: &Prospect) -> Vec<Name> {
    let own = one.terms(Role::Forbids).filter(|term| run.cluster().term_selects(term, &other.pod));
    let theirs = other.terms(Role::Forbids).filter(|term| run.cluster().term_selects(term, &one.pod));
    own.chain(theirs).map(|term| term.spec().topology_key.clone()).collect()
}

fn share_a_port(run: &Run, one: &Prospect, other: &Prospect) -> bool {
    let version = run.world.version;
    host_ports(&one.pod.spec, version)
        .any(|port| host_ports(&other.pod.spec, version).any(|theirs| theirs.number == port.number))
}

//! How many replicas each node and domain can end with, given that all of them are placed.

use itertools::Itertools;
use podfit_engine::{NodeId, NodeSet, Plugin, Role, host_ports};
use podfit_model::{Location, Message, Name, StrategyKind, msg, pointer};
use podfit_world::Event;
use podfit_world::run::{Run, State};
use rustc_hash::FxHashMap;

use super::{Ledger, keeps_one_revision, room_grounds, strikes};
use crate::Measure;
use crate::claim::{Span, domain_nodes};
use crate::prove::outlook::{Outlook, Prospect};

/// With this many kinds of replica, comparing them on every node costs more than it can show.
const MOST_KINDS: usize = 64;

/// A hard spread constraint that has been in force for each of the replicas.
struct Level {
    key: Name,
    skew: usize,
    domains: Vec<Name>,
    grounds: Message,
}

pub(super) struct Bounds {
    pub subject: usize,
    pub replicas: usize,
    pub room: Message,
    /// The most replicas on each node that can have any.
    caps: FxHashMap<NodeId, usize>,
    /// Keys with at most one replica in a domain.
    apart: Vec<(Name, Message)>,
    levels: Vec<Level>,
}

fn at(location: Option<Location>) -> podfit_model::Arg {
    location.map_or_else(|| "".into(), |location| msg!("why-at", location = location.without_folders()).into())
}

impl Bounds {
    /// With the run at the start of stage `index`, without the pods in play.
    pub fn find(run: &Run, start: &State, outlook: &Outlook, index: usize, ledger: &Ledger<'_>) -> Self {
        let subject = run.subject.unwrap_or(0);
        let remains = |revision| !keeps_one_revision(run, subject) || revision == run.group(subject).current;
        let kinds =
            ledger.stage.prospects.iter().filter(|it| it.group == subject && remains(it.revision)).collect_vec();
        let first = run
            .group_in(start, subject)
            .active()
            .filter(|it| remains(it.revision))
            .filter_map(|it| it.node)
            .collect_vec();
        let homes = ledger.homes.iter().filter(|((group, revision), _)| *group == subject && remains(*revision));
        let homes = homes.fold(NodeSet::default(), |all, (_, nodes)| all | nodes);
        let replicas = run.group_in(&ledger.stage.ended, subject).active().count();
        let apart = apart(run, &kinds, &first, &homes);
        let has_slots = is_checked_by(run, &kinds, Plugin::NodeResourcesFit, &homes);
        let (at_first, has_port) =
            (first.iter().copied().counts(), share_ports(run, &kinds, &homes) && first.iter().all_unique());
        let cap = |node| match has_port
            || apart.iter().any(|(key, _)| run.cluster().nodes_with_label(key).contains(node))
        {
            true => 1,
            false if !has_slots => replicas,
            false => slots(run, &kinds, node).saturating_add(at_first.get(&node).copied().unwrap_or(0)).min(replicas),
        };
        let caps = homes.iter().map(|node| (node, cap(node))).collect();
        let is_undisturbed = !ledger.has_casualties && grows_only(run, outlook, index, subject);
        let levels = if is_undisturbed { levels(run, ledger, &kinds, &first, &homes) } else { Vec::new() };
        Self { subject, replicas, room: room_grounds(homes.len(), replicas), caps, apart, levels }
    }

    /// The most replicas that these nodes can hold.
    pub fn most_on(&self, run: &Run, nodes: &NodeSet) -> usize {
        let by_node = nodes.iter().filter_map(|node| self.caps.get(&node)).sum::<usize>();
        let values = |key: &Name| {
            let homes = nodes.iter().filter(|node| self.caps.contains_key(node));
            homes.map(|node| run.cluster().node(node).labels().get(key).ok_or(node)).unique().collect_vec()
        };
        let by_rule = self
            .apart
            .iter()
            .map(|(key, _)| (key, 1))
            .chain(self.levels.iter().map(|it| (&it.key, *self.share(it).end())));
        let by_domain = by_rule.map(|(key, each)| {
            values(key).into_iter().map(|value| value.map_or_else(|node| self.caps[&node], |_| each)).sum::<usize>()
        });
        by_domain.chain([by_node, self.replicas]).min().unwrap_or(0)
    }

    /// What one domain can hold if none is more than `skew` ahead of another.
    fn share(&self, level: &Level) -> Span {
        let (all, domains) = (self.replicas, level.domains.len().max(1));
        let lead = (domains - 1) * level.skew;
        all.saturating_sub(lead).div_ceil(domains)..=((all + lead) / domains).max(level.skew).min(all)
    }

    /// For each value of the key, what its nodes can hold together.
    fn spans<'a>(&self, run: &'a Run, key: &str) -> FxHashMap<&'a Name, Span> {
        let cluster = run.cluster();
        let most =
            cluster.domains(key).into_iter().map(|(value, nodes)| (value, self.most_on(run, nodes))).collect_vec();
        let total = most.iter().map(|(_, most)| most).sum::<usize>()
            + self.most_on(run, &(cluster.all_nodes() - cluster.nodes_with_label(key)));
        let level = self.levels.iter().find(|level| level.key == key);
        let span = |(value, most): (&'a Name, usize)| {
            let by_level =
                level.filter(|it| it.domains.binary_search(value).is_ok()).map_or(0, |it| *self.share(it).start());
            (value, self.replicas.saturating_sub(total - most).max(by_level)..=most)
        };
        most.into_iter().map(span).collect()
    }

    /// With the run in the stage that these bounds are for.
    pub fn of(&self, run: &Run, measure: &Measure) -> (Span, Vec<Message>) {
        let Some(key) = measure.key() else { return (0..=0, vec![self.room.clone()]) };
        let spans = self.spans(run, key);
        let level = self.levels.iter().find(|level| level.key == *key);
        let nodes = domain_nodes(run, self.subject);
        let values = nodes.iter().filter_map(|node| run.cluster().node(node).labels().get(key)).unique().collect_vec();
        let (lows, highs) = (values.iter().map(|it| *spans[it].start()), values.iter().map(|it| *spans[it].end()));
        let (lowest, highest) = (lows.clone().min().unwrap_or(0), highs.clone().max().unwrap_or(0));
        let is_inside =
            self.caps.keys().all(|node| nodes.contains(*node) && run.cluster().nodes_with_label(key).contains(*node));
        let span = match measure {
            Measure::Count(_, value) => spans.get(value).cloned().unwrap_or(0..=0),
            Measure::Domains(_) => {
                let fewest = if is_inside { self.replicas.div_ceil(highest.max(1)) } else { 0 };
                lows.filter(|low| *low > 0).count().max(fewest)
                    ..=highs.filter(|high| *high > 0).count().min(self.replicas)
            }
            Measure::Skew(_) => {
                let level = level.filter(|level| values.iter().all(|value| level.domains.binary_search(value).is_ok()));
                let uneven =
                    usize::from(is_inside && !values.is_empty() && !self.replicas.is_multiple_of(values.len()));
                let widest = if values.len() < 2 { 0 } else { highest.saturating_sub(lowest) };
                uneven..=widest.min(level.map_or(usize::MAX, |level| level.skew))
            }
            _ => lowest..=highest,
        };
        let own = self
            .apart
            .iter()
            .filter(|(apart, _)| apart == key)
            .map(|(_, grounds)| grounds)
            .chain(level.map(|it| &it.grounds));
        let mut grounds = own.cloned().collect_vec();
        if grounds.is_empty() {
            grounds.push(msg!("argued-nodes"));
            grounds.extend(self.apart.iter().map(|(_, grounds)| grounds.clone()));
        }
        grounds.push(self.room.clone());
        // A span without values would accept every claim.
        (if span.is_empty() { 0..=usize::MAX } else { span }, grounds)
    }
}

/// Whether the plugin's rules bind each replica on all of these nodes.
fn is_checked_by(run: &Run, kinds: &[&Prospect], plugin: Plugin, nodes: &NodeSet) -> bool {
    kinds.iter().filter_map(|kind| kind.candidate.as_ref()).all(|it| {
        it.profile.filters.contains(&plugin)
            && !it
                .profile
                .extensions
                .iter()
                .any(|extension| extension.may_exempt(run.cluster(), plugin).intersects(nodes))
    })
}

/// Each replica arrives only in a domain that has none, and the first ones were apart already.
fn apart(run: &Run, kinds: &[&Prospect], first: &[NodeId], homes: &NodeSet) -> Vec<(Name, Message)> {
    let cluster = run.cluster();
    let keys_of = |kind: &Prospect| {
        let terms =
            kind.terms(Role::Forbids).filter(|term| kinds.iter().all(|other| cluster.term_selects(term, &other.pod)));
        terms
            .map(|term| (term.spec().topology_key.clone(), kind.pod.metadata.origin.locate(&term.pointer())))
            .collect_vec()
    };
    let all = kinds.iter().filter(|it| it.candidate.is_some()).map(|kind| keys_of(kind)).collect_vec();
    let shared = all.last().into_iter().flatten().filter(|(key, _)| {
        is_checked_by(run, kinds, Plugin::InterPodAffinity, homes)
            && all.iter().all(|keys| keys.iter().any(|(other, _)| other == key))
            && first.iter().filter_map(|node| cluster.node(*node).labels().get(key)).all_unique()
    });
    shared.map(|(key, location)| (key.clone(), msg!("argued-apart", key = key, at = at(location.clone())))).collect()
}

fn share_ports(run: &Run, kinds: &[&Prospect], homes: &NodeSet) -> bool {
    let ports = |kind: &Prospect| host_ports(&kind.pod.spec, run.world.version).collect_vec();
    let is_shared = |port| kinds.iter().all(|kind| ports(kind).contains(&port));
    is_checked_by(run, kinds, Plugin::NodePorts, homes)
        && kinds.first().is_some_and(|kind| ports(kind).into_iter().any(is_shared))
}

/// How many replicas the node's free resources can take.
fn slots(run: &Run, kinds: &[&Prospect], node: NodeId) -> usize {
    let ignores_some = |kind: &&Prospect| {
        kind.candidate.as_ref().is_some_and(|it| {
            !it.profile.ignored_resources.is_empty() || !it.profile.ignored_resource_groups.is_empty()
        })
    };
    let kinds = kinds.iter().copied().filter(|kind| kind.candidate.is_some()).take(MOST_KINDS).collect_vec();
    if kinds.len() == MOST_KINDS || kinds.iter().any(ignores_some) {
        return usize::MAX;
    }
    let names = kinds.first().into_iter().flat_map(|kind| kind.demands[0].keys());
    let fits = names.filter_map(|name| {
        let smallest =
            kinds.iter().flat_map(|kind| &kind.demands).map(|demand| demand.amount(name).counted_as(name)).min()?;
        run.cluster().free(node, name).max(0).checked_div(smallest)
    });
    fits.min().map_or(usize::MAX, |fit| fit as usize)
}

/// Since the current revision's first pod, none of its pods has left and no domain has changed.
fn grows_only(run: &Run, outlook: &Outlook, index: usize, subject: usize) -> bool {
    let group = |stage: usize| run.group_in(&outlook.stages[stage].began, subject);
    let current = group(index).current;
    let has_it =
        |stage: &usize| outlook.stages[*stage].prospects.iter().any(|it| it.group == subject && it.revision == current);
    let Some(since) = (0..=index).find(has_it) else { return false };
    (since..=index).all(|stage| {
        let event = stage.checked_sub(1).map(|index| &run.events[index].1);
        let before = if stage == 0 { group(0).active().count() } else { group(stage - 1).wanted };
        let is_quiet = !strikes(event) && !matches!(event, Some(Event::Drain(_) | Event::AddNodes(..)));
        let keeps_ordinals = group(stage).workload.as_ref().is_none_or(|it| it.spec.ordinals.start == 0);
        let is_new = stage == since && stage > 0;
        let is_rolling = group(stage).rolled_in == Some(stage);
        is_quiet
            && keeps_ordinals
            && group(stage).current == current
            && (is_new || (before <= group(stage).wanted && !is_rolling))
    })
}

/// A pod joins a domain only if that stays within `maxSkew` of the emptiest, which never falls.
fn levels(run: &Run, ledger: &Ledger<'_>, kinds: &[&Prospect], first: &[NodeId], homes: &NodeSet) -> Vec<Level> {
    let candidates = kinds.iter().filter_map(|kind| kind.candidate.as_ref()).collect_vec();
    let Some(candidate) = candidates.last().filter(|_| is_checked_by(run, kinds, Plugin::PodTopologySpread, homes))
    else {
        return Vec::new();
    };
    let is_one_template = kinds.iter().all(|kind| kind.revision == kinds[0].revision);
    let recreates =
        run.group(kinds[0].group).workload.as_ref().is_some_and(|it| it.spec.strategy.kind == StrategyKind::Recreate);
    let level = |(index, spread): (usize, &podfit_engine::Spread)| {
        let (key, selector) = (&spread.constraint.topology_key, spread.selector.as_ref().filter(|it| !it.is_empty())?);
        let counts = |other: &Prospect| {
            other.pod.namespace() == candidate.pod.namespace() && selector.matches(other.pod.labels())
        };
        let is_own =
            |other: &Prospect| other.group == kinds[0].group && (recreates || other.revision == kinds[0].revision);
        let tally = run.cluster().spread_tally(candidate, index);
        let eligible = tally.domains.iter().fold(NodeSet::default(), |all, (_, _, nodes)| all | nodes);
        let is_shared = |other: &&podfit_engine::Candidate| {
            other
                .spreads
                .get(index)
                .is_some_and(|it| (&it.constraint, &it.selector) == (&spread.constraint, &spread.selector))
                && run.cluster().spread_tally(other, index).domains == tally.domains
        };
        let at_first =
            tally.domains.iter().map(|(_, _, nodes)| first.iter().filter(|node| nodes.contains(**node)).count());
        let (fewest, most) = at_first.minmax().into_option()?;
        let skew = usize::try_from(spread.constraint.max_skew).ok()?;
        let holds = spread.constraint.is_hard()
            && is_one_template
            && most - fewest <= skew
            && homes.is_subset(&eligible)
            && tally.domains.iter().all(|(_, at_rest, _)| *at_rest == 0)
            && kinds.iter().all(|kind| counts(kind))
            && ledger.casts.values().flatten().all(|other| is_own(other) || !counts(other))
            && candidates.iter().all(is_shared);
        let location =
            spread.written_at.and_then(|at| candidate.pod.metadata.origin.locate(&format!("{}/{at}", pointer::SPREAD)));
        let grounds = msg!("argued-level", key = key, skew = skew, at = at(location));
        holds.then(|| Level {
            key: key.clone(),
            skew,
            domains: tally.domains.iter().map(|it| it.0.clone()).collect(),
            grounds,
        })
    };
    candidate.spreads.iter().enumerate().filter_map(level).collect()
}

//! Classes of nodes that no rule, claim or event tells apart in any run.

use std::hash::{BuildHasher, Hash};

use itertools::Itertools;
use podfit_engine::{NodeId, NodeSet, Plugin, Role, Term};
use podfit_model::Name;
use podfit_world::Event;
use podfit_world::run::Run;
use rustc_hash::FxBuildHasher;

use super::outlook::{Outlook, Prospect, enter, spare_attachments};
use super::reduction::mix;
use crate::Measure;
use crate::claim::domain_nodes;

/// By node, a number that is equal within a class.
#[derive(Default)]
pub(super) struct Classes(Vec<u128>);

impl Classes {
    pub fn of(&self, node: NodeId) -> u128 {
        self.0.get(node.index()).copied().unwrap_or(0)
    }

    fn tell(&mut self, node: NodeId, fact: impl Hash) {
        self.0.resize(self.0.len().max(node.index() + 1), 0);
        self.0[node.index()] = mix(self.0[node.index()]
            ^ mix(u128::from(std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(fact))));
    }

    fn tell_each<T: Hash>(&mut self, run: &Run, mut fact: impl FnMut(NodeId) -> T) {
        run.cluster().all_nodes().iter().for_each(|node| self.tell(node, fact(node)));
    }

    /// Domains stay distinct, unless each is a single node.
    fn tell_domains(&mut self, run: &Run, key: &str) {
        let is_per_node = is_per_node(run, key);
        self.tell_each(run, |node| {
            run.cluster().node(node).labels().get(key).map(|value| (!is_per_node).then_some(value))
        });
    }

    pub fn find(run: &mut Run, outlook: &Outlook, measures: &[Measure], subject: usize, trust_scores: bool) -> Self {
        let mut classes = Self::default();
        let most_pods = most_pods(run, outlook);
        for stage in &outlook.stages {
            enter(run, stage, |_, _| {});
            let prospects = stage.prospects.iter().filter(|prospect| !prospect.is_inert).collect_vec();
            let mut sets = vec![run.reachable_nodes(), domain_nodes(run, subject)];
            let mut keys: Vec<Name> = Vec::new();
            for measure in measures {
                match measure {
                    Measure::Count(key, value) => sets.extend(run.world.nodes_labelled(key, value).ok().cloned()),
                    other => keys.extend(other.key().cloned()),
                }
            }
            for prospect in &prospects {
                keys.extend(Term::all_of(&prospect.pod).map(|term| term.spec().topology_key.clone()));
                sets.extend(classes.tell_rules(run, prospect, trust_scores));
            }
            for set in sets.iter().dedup() {
                classes.tell_each(run, |node| set.contains(node));
            }
            keys.iter().unique().for_each(|key| classes.tell_domains(run, key));
            classes.tell_room(run, &prospects, most_pods);
            classes.tell_event(run);
            if trust_scores {
                classes.tell_all_that_scores(run);
            }
        }
        classes
    }

    /// Returns more sets of nodes to tell apart.
    fn tell_rules(&mut self, run: &Run, prospect: &Prospect, trust_scores: bool) -> Vec<NodeSet> {
        let cluster = run.cluster();
        let mut sets = prospect.filtering.rejections.iter().map(|rejection| rejection.nodes.clone()).collect_vec();
        sets.extend(
            cluster.node_named(&prospect.pod.node_name).filter(|_| prospect.candidate.is_some()).map(NodeSet::only),
        );
        let Some(candidate) = &prospect.candidate else { return sets };
        for (at, spread) in candidate.spreads.iter().enumerate().filter(|(_, it)| it.constraint.is_hard()) {
            self.tell_domains(run, &spread.constraint.topology_key);
            for (_, pods, nodes) in cluster.spread_tally(candidate, at).domains {
                nodes.iter().for_each(|node| self.tell(node, pods));
            }
        }
        if trust_scores {
            let preferred = candidate
                .pod
                .spec
                .affinity
                .node_affinity
                .preferred
                .iter()
                .chain(&candidate.profile.added_affinity.preferred);
            sets.extend(preferred.map(|term| cluster.nodes_matching_term(&term.preference)));
        }
        sets
    }

    /// Free amounts matter only as far as they let different sets of pods in.
    fn tell_room(&mut self, run: &Run, prospects: &[&Prospect], most_pods: usize) {
        let cluster = run.cluster();
        let apart = |one: &&Prospect| {
            one.terms(Role::Forbids).any(|term| {
                cluster.nodes_with_label(&term.spec().topology_key) == cluster.all_nodes()
                    && prospects.iter().all(|other| cluster.term_selects(&term, &other.pod))
            }) && one.candidate.as_ref().is_none_or(|it| {
                it.profile.extensions.is_empty() && it.profile.filters.contains(&Plugin::InterPodAffinity)
            })
        };
        // Then a node takes a pod only while it is empty, and the filters have told whether it does.
        if !prospects.iter().all(apart) {
            let demands = prospects.iter().flat_map(|prospect| &prospect.demands).unique().collect_vec();
            let is_plain = prospects
                .iter()
                .filter_map(|it| it.candidate.as_ref())
                .all(|it| it.profile.ignored_resources.is_empty() && it.profile.ignored_resource_groups.is_empty());
            let resources = demands.iter().flat_map(|demand| demand.keys()).unique().collect_vec();
            let steps = resources.iter().filter_map(|name| {
                let amounts = demands.iter().map(|demand| demand.amount(name).counted_as(name));
                let (step, largest) = (amounts.clone().fold(0, greatest_common_divisor), amounts.max()?);
                (step > 0).then(|| (*name, step, (largest / step).saturating_mul(most_pods as i64)))
            });
            let steps = steps.collect_vec();
            self.tell_each(run, |node| {
                let rooms =
                    steps.iter().map(|(name, step, most)| cluster.free(node, name).div_euclid(*step).min(*most));
                if is_plain && demands.len() == 1 { Vec::from_iter(rooms.min()) } else { rooms.collect() }
            });
        }
        let volumes = prospects.iter().map(|prospect| prospect.claims()).max().unwrap_or(0) * most_pods;
        self.tell_each(run, |node| {
            let is_special = run.world.settings.providers.is_virtual(cluster.node(node));
            (is_special || (volumes > 0 && spare_attachments(run, node) < volumes)).then_some(node)
        });
    }

    fn tell_event(&mut self, run: &Run) {
        let (names, in_order) = match run.event() {
            Some(Event::Drain(names)) => (names.clone(), true),
            Some(Event::Lose(names)) => (names.clone(), false),
            Some(Event::AddNodes(_, like)) => (vec![like.clone()], true),
            Some(Event::Apply(objects)) => (objects.nodes.iter().map(|node| node.name().clone()).collect(), true),
            _ => return,
        };
        for node in names.iter().filter_map(|name| run.cluster().node_named(name)) {
            self.tell(node, in_order.then_some(node));
        }
    }

    fn tell_all_that_scores(&mut self, run: &Run) {
        let cluster = run.cluster();
        cluster.label_keys().into_iter().for_each(|key| self.tell_domains(run, key));
        self.tell_each(run, |id| {
            let (node, pods) = (cluster.node(id), cluster.pods_on(id).iter().map(|pod| &cluster.resident(*pod).pod));
            let pods = pods.map(|pod| {
                FxBuildHasher.hash_one((pod.namespace(), pod.labels(), &pod.spec, &pod.status.container_statuses))
            });
            let avoided = node.metadata.annotations.get(podfit_model::labels::PREFER_AVOID_PODS);
            (node.allocatable(), &node.spec.taints, &node.status.images, avoided, pods.sorted().collect_vec())
        });
    }
}

pub(super) fn is_per_node(run: &Run, key: &str) -> bool {
    let nodes = run.cluster().nodes_with_label(key);
    nodes.iter().map(|node| run.cluster().node(node).labels().get(key)).all_unique()
}

/// At least as many as all the pods in play that could ever be on one node.
pub(super) fn most_pods(run: &Run, outlook: &Outlook) -> usize {
    let of_stage = |stage: &super::outlook::StageOutlook| {
        let groups = (0..run.groups().len()).map(|group| run.group_in(&stage.began, group));
        groups.map(|group| group.replicas.len() + group.wanted.max(1)).sum::<usize>()
    };
    let drained = run.events.iter().map(|(_, event)| if let Event::Drain(nodes) = event { nodes.len() } else { 0 });
    outlook.stages.iter().map(of_stage).sum::<usize>() * (1 + drained.sum::<usize>())
}

fn greatest_common_divisor(one: i64, other: i64) -> i64 {
    if other == 0 { one } else { greatest_common_divisor(other, one % other) }
}

//! Nodes by label: for each key, its values (domains) and their nodes.

use podfit_model::{Labels, Name, Operator, Requirement};
use rustc_hash::FxHashMap;
use slab::Slab;

use crate::tiers::Tiers;
use crate::{NodeId, NodeSet};

pub(crate) type DomainId = usize;

#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub value: Name,
    pub nodes: NodeSet,
    size: usize,
}

/// One label key across all nodes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Topology {
    pub labelled: NodeSet,
    pub domains: Slab<Domain>,
    by_value: FxHashMap<Name, DomainId>,
    of_node: Vec<Option<u32>>,
    nodes: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LabelIndex {
    keys: FxHashMap<Name, Topology>,
    unused_key: Topology,
}

impl Topology {
    pub fn domain_of(&self, node: NodeId) -> Option<DomainId> {
        self.of_node.get(node.index()).copied().flatten().map(|domain| domain as usize)
    }

    pub fn domain_named(&self, value: &str) -> Option<DomainId> {
        self.by_value.get(value).copied()
    }

    /// Adds to `set` every node that shares a domain with `node`.
    pub fn add_domain_of(&self, node: NodeId, set: &mut NodeSet) {
        match self.domain_of(node).map(|domain| &self.domains[domain]) {
            Some(domain) if domain.size == 1 => set.insert(node),
            Some(domain) if !set.contains(node) => *set |= &domain.nodes,
            _ => {}
        }
    }

    /// How many domains these nodes are in.
    pub fn count_domains(&self, nodes: &NodeSet) -> usize {
        if self.domains.len() == self.nodes {
            return (nodes & &self.labelled).len();
        }
        self.domains.iter().filter(|(_, domain)| domain.nodes.intersects(nodes)).count()
    }
}

/// A sum for each domain of one key. Domains that nothing was added to are absent.
pub(crate) struct DomainSums<'a> {
    topology: &'a Topology,
    /// Each with one of its nodes.
    sums: Vec<(NodeId, i64)>,
    /// By domain, one more than its place in `sums`.
    places: Vec<u32>,
}

impl<'a> DomainSums<'a> {
    pub fn new(topology: &'a Topology) -> Self {
        Self { topology, sums: Vec::new(), places: Vec::new() }
    }

    /// Ignores a node that lacks the key.
    pub fn add(&mut self, node: NodeId, amount: i64) {
        let Some(domain) = self.topology.domain_of(node) else { return };
        if self.places.is_empty() {
            self.places = vec![0; self.topology.domains.capacity()];
        }
        if self.places[domain] == 0 {
            self.sums.push((node, 0));
            self.places[domain] = self.sums.len() as u32;
        }
        self.sums[self.places[domain] as usize - 1].1 += amount;
    }

    pub fn of(&self, domain: DomainId) -> i64 {
        self.places.get(domain).and_then(|place| place.checked_sub(1)).map_or(0, |place| self.sums[place as usize].1)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = i64> {
        self.sums.iter().map(|(_, sum)| *sum)
    }

    pub fn nodes_where(&self, test: impl Fn(i64) -> bool) -> NodeSet {
        let mut nodes = NodeSet::default();
        self.sums
            .iter()
            .filter(|(_, sum)| test(*sum))
            .for_each(|(node, _)| self.topology.add_domain_of(*node, &mut nodes));
        nodes
    }

    pub fn tiers(&self) -> Tiers<i64> {
        let mut tiers = Tiers::empty();
        self.sums.iter().for_each(|(node, sum)| self.topology.add_domain_of(*node, tiers.tier_mut(*sum)));
        tiers
    }
}

impl LabelIndex {
    pub fn topology(&self, key: &str) -> &Topology {
        self.keys.get(key).unwrap_or(&self.unused_key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Name> {
        self.keys.keys()
    }

    pub fn insert(&mut self, node: NodeId, labels: &Labels) {
        for (key, value) in labels.iter() {
            let topology = self.keys.entry(key.clone()).or_default();
            let new_domain =
                || topology.domains.insert(Domain { value: value.clone(), nodes: NodeSet::default(), size: 0 });
            let domain = *topology.by_value.entry(value.clone()).or_insert_with(new_domain);
            topology.domains[domain].nodes.insert(node);
            topology.domains[domain].size += 1;
            topology.labelled.insert(node);
            topology.nodes += 1;
            topology.of_node.resize(topology.of_node.len().max(node.index() + 1), None);
            topology.of_node[node.index()] = Some(domain as u32);
        }
    }

    pub fn remove(&mut self, node: NodeId, labels: &Labels) {
        for (key, value) in labels.iter() {
            let Some(topology) = self.keys.get_mut(key) else { continue };
            let Some(domain) = topology.domain_of(node) else { continue };
            topology.of_node[node.index()] = None;
            topology.labelled.remove(node);
            topology.nodes -= 1;
            topology.domains[domain].nodes.remove(node);
            topology.domains[domain].size -= 1;
            if topology.domains[domain].size == 0 {
                topology.domains.remove(domain);
                topology.by_value.remove(value);
            }
            if topology.nodes == 0 {
                self.keys.remove(key);
            }
        }
    }

    /// The nodes of `among` whose labels meet the requirement.
    pub fn matching(&self, requirement: &Requirement, among: &NodeSet) -> NodeSet {
        let topology = self.topology(&requirement.key);
        let union = |domains: &mut dyn Iterator<Item = &Domain>| {
            domains.fold(NodeSet::default(), |all, domain| all | &domain.nodes)
        };
        let listed = || {
            union(
                &mut requirement
                    .values
                    .iter()
                    .filter_map(|value| Some(&topology.domains[topology.domain_named(value)?])),
            )
        };
        match requirement.operator {
            Operator::In => listed() & among,
            Operator::NotIn => among - &listed(),
            Operator::Exists => among & &topology.labelled,
            Operator::DoesNotExist => among - &topology.labelled,
            Operator::Gt | Operator::Lt => {
                let domains = topology.domains.iter().map(|(_, domain)| domain);
                union(&mut domains.filter(|domain| requirement.accepts(Some(&domain.value)))) & among
            }
        }
    }
}

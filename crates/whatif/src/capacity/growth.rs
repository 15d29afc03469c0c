//! How many nodes of each pool would take the replicas that find none.

use std::sync::Arc;

use indexmap::IndexMap;
use podfit_engine::{Binding, NodeId};
use podfit_model::labels::{CPU, INSTANCE_TYPE};
use podfit_model::{Message, Name, Pod};
use podfit_world::Twin;

use super::fill::Filler;

const MOST_NEW_NODES: usize = 5_000;

#[derive(Clone, Debug)]
pub struct Growth {
    pub pool: Option<Name>,
    /// How many in all.
    pub nodes: usize,
    /// Existing nodes, each with how many more like it.
    pub like: Vec<(Name, usize)>,
    /// How to add them, in the provider's terms.
    pub how: Option<Message>,
}

pub(super) fn options(filler: &mut Filler<'_>, unplaced: &[Arc<Pod>]) -> Vec<Growth> {
    if unplaced.is_empty() {
        return Vec::new();
    }
    let providers = filler.world.settings.providers.clone();
    let mut pools = IndexMap::<_, Vec<NodeId>>::new();
    for kind in filler.world.node_kinds() {
        let node = filler.world.cluster.node(kind.representative);
        if !providers.is_virtual(node) {
            // Without a pool's name, nodes of one size are taken for one pool across the zones.
            let size = (node.labels().get(INSTANCE_TYPE).cloned(), node.allocatable().amount(CPU));
            pools.entry(providers.pool(node).ok_or(size)).or_default().push(kind.representative);
        }
    }
    let mut options = Vec::new();
    for (pool, kinds) in pools {
        let Some(added) = grow(filler, &kinds, unplaced) else { continue };
        let (cluster, nodes) = (&filler.world.cluster, added.values().sum());
        let how = added.keys().next().and_then(|like| providers.ask(|it| it.grow_pool(cluster.node(*like), nodes)));
        let like = added.iter().map(|(like, count)| (cluster.node(*like).name().clone(), *count)).collect();
        options.push(Growth { pool: pool.ok(), nodes, like, how });
    }
    options.sort_by_key(|option| option.nodes);
    options
}

type Attempt = (Twin, Vec<Binding>);

/// Adds whichever kind takes the most pods, again and again. Leaves no trace.
fn grow(filler: &mut Filler<'_>, kinds: &[NodeId], unplaced: &[Arc<Pod>]) -> Option<IndexMap<NodeId, usize>> {
    let (mut left, mut added, mut attempts) = (unplaced.to_vec(), IndexMap::new(), Vec::new());
    while !left.is_empty() && attempts.len() < MOST_NEW_NODES {
        let gain = |like: &NodeId| {
            let (attempt, _) = attempt(filler, *like, &left);
            let gain = attempt.1.len();
            undo(filler, attempt);
            (gain, *like)
        };
        let Some((_, like)) = kinds.iter().rev().map(gain).filter(|(gain, _)| *gain > 0).max_by_key(|(gain, _)| *gain)
        else {
            break;
        };
        let (kept, rest) = attempt(filler, like, &left);
        attempts.push(kept);
        left = rest;
        *added.entry(like).or_default() += 1;
    }
    attempts.into_iter().rev().for_each(|attempt| undo(filler, attempt));
    left.is_empty().then_some(added)
}

fn attempt(filler: &mut Filler<'_>, like: NodeId, pods: &[Arc<Pod>]) -> (Attempt, Vec<Arc<Pod>>) {
    let twin = filler.world.add_twin(like);
    let (mut bindings, mut left) = (Vec::new(), Vec::<Arc<Pod>>::new());
    for pod in pods {
        let is_like_the_last = left.last().is_some_and(|last| Arc::ptr_eq(&last.spec, &pod.spec));
        match if is_like_the_last { None } else { filler.place(pod) } {
            Some(binding) => bindings.push(binding),
            None => left.push(pod.clone()),
        }
    }
    ((twin, bindings), left)
}

fn undo(filler: &mut Filler<'_>, (twin, bindings): Attempt) {
    bindings.into_iter().rev().for_each(|binding| filler.world.cluster.unbind(binding));
    filler.world.remove_twin(twin);
}

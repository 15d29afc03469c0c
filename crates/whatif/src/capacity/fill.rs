//! Adds replicas until no node takes another.

use std::sync::Arc;

use itertools::Itertools;
use podfit_engine::{Binding, Candidate, NodeSet, Picker, Role, Term};
use podfit_model::{Kind, Message, Pod};
use podfit_world::{Target, World};

/// Replicas that bear on each other are placed one by one, at a cost that grows with their square.
const MOST_ONE_BY_ONE: usize = 20_000;
const MOST_AT_ALL: usize = 2_000_000;

pub(super) struct Filler<'a> {
    pub world: &'a mut World,
    pub target: &'a Target,
    pub picker: Picker,
}

#[derive(Default)]
pub(super) struct Room {
    pub more: usize,
    pub is_endless: bool,
    pub is_lower_bound: bool,
    pub first_left_out: Option<Arc<Pod>>,
    pub obstacle: Option<Message>,
}

impl Room {
    pub fn none(left_out: Arc<Pod>) -> Self {
        Self { first_left_out: Some(left_out), ..Self::default() }
    }
}

impl Filler<'_> {
    /// Where the scheduler would put it, if that takes no preemption.
    pub fn place(&mut self, pod: &Arc<Pod>) -> Option<Binding> {
        let candidate = self.world.candidate_of(pod).ok()?;
        let cluster = &mut self.world.cluster;
        let filtering = cluster.filter(&candidate);
        let scores = cluster.score(&candidate, &cluster.contenders(&candidate, &filtering).ok()?).ok()?;
        Some(cluster.bind(&candidate, self.picker.pick(&scores.best)?))
    }

    fn extra(&mut self, index: usize) -> Arc<Pod> {
        match self.target {
            Target::Workload(workload) => self.world.extra_pods(workload, index..index + 1).pop().unwrap_or_default(),
            Target::Pod(pod) => self.world.copy_of(pod, index + 1),
        }
    }

    pub fn fill(&mut self) -> Room {
        let sample = self.extra(0);
        let Ok(candidate) = self.world.candidate_of(&sample) else { return Room::none(sample) };
        let asked = match self.target {
            Target::Workload(workload) => {
                podfit_world::wanted_replicas(workload).saturating_sub(self.world.pods_of(workload).len())
            }
            Target::Pod(_) => 0,
        };
        let quota = self.world.room_in_quotas(&sample, asked);
        let most = quota.as_ref().map_or(MOST_AT_ALL, |(pods, _)| (*pods).min(MOST_AT_ALL));
        let cluster = &self.world.cluster;
        let endless = cluster.all_nodes().filter(|node| self.world.settings.providers.is_virtual(cluster.node(node)));
        let in_bulk = if endless.is_empty() && self.are_independent(&candidate) {
            self.fill_in_bulk(&candidate, most)
        } else {
            0
        };
        let mut room = Room { more: in_bulk, ..Room::default() };
        while room.more < most.min(in_bulk + MOST_ONE_BY_ONE) {
            let pod = self.extra(room.more);
            let Some(binding) = self.place(&pod) else { return Room { first_left_out: Some(pod), ..room } };
            if quota.is_none() && endless.contains(self.world.cluster.resident(binding.pod).node) {
                return Room { is_endless: true, ..room };
            }
            room.more += 1;
        }
        room.obstacle = quota.filter(|(pods, _)| *pods == room.more).map(|(_, refusal)| refusal.message);
        Room { is_lower_bound: room.obstacle.is_none(), ..room }
    }

    /// A replica takes nothing but room on its own node, and has at most one hard spread constraint.
    fn are_independent(&self, candidate: &Candidate) -> bool {
        let pod = &candidate.pod;
        let has_claims = pod.spec.volumes.iter().any(|volume| pod.claim_name(volume).is_some());
        !matches!(self.target, Target::Workload(workload) if workload.kind == Kind::StatefulSet)
            && !has_claims
            && pod.spec.resource_claims.is_empty()
            && Term::all_of(pod).all(|term| matches!(term.role, Role::Likes | Role::Dislikes))
            && candidate.spreads.iter().filter(|spread| spread.constraint.is_hard()).count() <= 1
    }

    /// Fills every node without regard to spreading, then takes back what spreading would not allow.
    fn fill_in_bulk(&mut self, candidate: &Candidate, most: usize) -> usize {
        let cluster = &mut self.world.cluster;
        let hard = candidate.spreads.iter().position(|spread| spread.constraint.is_hard());
        let before =
            hard.map(|spread| (&candidate.spreads[spread].constraint, cluster.spread_tally(candidate, spread)));
        let mut scope = cluster.all_nodes().clone();
        if let Some((_, tally)) = &before {
            if tally.own == 0 || candidate.spreads.iter().any(|it| it.selector.as_ref().is_some_and(|it| it.is_empty()))
            {
                return 0;
            }
            scope = tally.domains.iter().fold(NodeSet::default(), |all, (_, _, nodes)| all | nodes);
        }
        let mut unspread = candidate.clone();
        unspread.spreads.clear();
        let mut seats = Vec::new();
        while !scope.is_empty() && seats.len() < MOST_AT_ALL {
            scope = cluster.filter_among(&unspread, &scope).feasible;
            seats.extend(scope.iter().map(|node| (node, cluster.add_pod(candidate.pod.clone(), node))));
        }
        let mut kept = Vec::new();
        if let Some((constraint, tally)) = before {
            let mut by_domain = seats
                .into_iter()
                .into_group_map_by(|(node, _)| cluster.node(*node).labels().get(&constraint.topology_key).cloned());
            let rooms = tally
                .domains
                .iter()
                .map(|(name, pods, _)| (*pods, by_domain.remove(&Some(name.clone())).unwrap_or_default()));
            let rooms = rooms.collect_vec();
            let too_few = (rooms.len() as i64) < constraint.min_domains.unwrap_or(1).into();
            let lowest =
                rooms.iter().map(|(pods, seats)| pods + seats.len() as i64).min().filter(|_| !too_few).unwrap_or(0);
            for (pods, mut seats) in rooms {
                let allowed =
                    usize::try_from(lowest + i64::from(constraint.max_skew) - pods).unwrap_or(0).min(seats.len());
                seats.drain(allowed..).for_each(|(_, seat)| drop(cluster.remove_pod(seat)));
                kept.append(&mut seats);
            }
        } else {
            kept = seats;
        }
        kept.len().min(most)
    }
}

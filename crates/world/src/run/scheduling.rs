//! What the scheduler may do with a pod in play, and what follows from it.

use std::sync::Arc;

use itertools::Itertools;
use podfit_engine::{Candidate, NodeId, NodeSet, Plan, Reservation};
use podfit_model::labels::{DISRUPTION_TARGET, PREEMPTION_BY_SCHEDULER, SELECTED_NODE, ZONE};
use podfit_model::{Condition, Message, Name, NodeSelector, NodeSelectorTerm, Pod, Requirement, VolumeClaim, msg};

use super::{Eviction, Phase, ReplicaId, Run, Step, Verb};
use crate::admission::{bind, provision};

/// Beyond this many ways to preempt, kube-scheduler compares only some of them.
const PLANS_COMPARED: usize = 100;
/// A pod that needs its own victim as a neighbour preempts it for ever, and a run must end.
const MOST_PREEMPTIONS: u8 = 8;

#[derive(Clone, Debug)]
pub enum Options {
    Bind(NodeSet),
    Preempt(Vec<NodeId>),
    Release,
    /// `contested` if the pod could preempt others were things to change.
    Wait {
        contested: bool,
    },
}

/// Why a pod has no node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Wait {
    /// kube-scheduler's own words.
    Unschedulable(String),
    Untried(Message),
}

impl Options {
    pub fn steps(&self, id: ReplicaId) -> Vec<Step> {
        match self {
            Self::Bind(nodes) => nodes.iter().map(|node| Step::Bind(id, node)).collect(),
            Self::Preempt(nodes) => nodes.iter().map(|node| Step::Preempt(id, *node)).collect(),
            Self::Release => vec![Step::Release(id)],
            Self::Wait { .. } => Vec::new(),
        }
    }
}

impl Run {
    fn candidate(&self, id: ReplicaId) -> Option<Candidate> {
        self.world.candidate_of(&self.replica(id)?.pod).ok()
    }

    /// Any node that passes the filters will do, or with `trust_scores` any that scores highest.
    pub fn options(&mut self, id: ReplicaId, trust_scores: bool) -> Options {
        let Some(candidate) = self.candidate(id) else { return Options::Wait { contested: false } };
        let cluster = &mut self.world.cluster;
        let filtering = cluster.filter(&candidate);
        let allowed = cluster.contenders(&candidate, &filtering).and_then(|nodes| {
            // Scoring can abort the cycle, whether or not its result is trusted.
            let may_abort = !candidate.pod.spec.affinity.node_affinity.preferred.is_empty();
            let best = (trust_scores || may_abort).then(|| cluster.score(&candidate, &nodes)).transpose()?;
            Ok(best.filter(|_| trust_scores).map_or(nodes, |scores| scores.best))
        });
        match allowed {
            Err(_) => Options::Wait { contested: false },
            Ok(nodes) if !nodes.is_empty() => Options::Bind(nodes),
            Ok(_) => {
                let plans = cluster.preempt(&candidate, &filtering).plans;
                let nodes =
                    self.likely_plans(&plans).into_iter().filter(|plan| self.is_news(id, plan)).map(|plan| plan.node);
                match nodes.collect_vec() {
                    nodes if !nodes.is_empty() => Options::Preempt(nodes),
                    _ if plans.is_empty() && self.is_let_down(id) => Options::Release,
                    _ => Options::Wait { contested: filtering.rejections.iter().any(|it| it.rule.depends_on_pods()) },
                }
            }
        }
    }

    /// The plans that can come first. Start times and budgets change as a run goes on, so they decide nothing.
    fn likely_plans<'a>(&self, plans: &'a [Plan]) -> Vec<&'a Plan> {
        if plans.len() > PLANS_COMPARED || !self.cluster().objects().budgets.is_empty() {
            return plans.iter().collect();
        }
        plans.iter().min_set_by_key(|plan| {
            let priorities =
                plan.victims.iter().map(|victim| i64::from(self.cluster().resident(*victim).pod.priority()));
            (priorities.clone().max(), priorities.map(|priority| priority + (1 << 31)).sum::<i64>())
        })
    }

    /// Whether carrying the plan out would change anything.
    pub fn is_news(&self, id: ReplicaId, plan: &Plan) -> bool {
        let has_new_victim = || plan.victims.iter().any(|victim| !self.cluster().resident(*victim).terminating);
        self.replica(id)
            .is_some_and(|it| it.preemptions < MOST_PREEMPTIONS && (it.nominated.is_none() || has_new_victim()))
    }

    /// The pod is nominated to a node on which nothing is making room any more.
    pub fn is_let_down(&self, id: ReplicaId) -> bool {
        let (cluster, node) = (self.cluster(), self.replica(id).and_then(|replica| replica.nominated));
        node.is_some_and(|node| cluster.pods_on(node).iter().all(|pod| !cluster.resident(*pod).terminating))
    }

    pub(super) fn bind_replica(&mut self, id: ReplicaId, node: NodeId) {
        if let Some(candidate) = self.candidate(id) {
            self.bind(id, &candidate, node);
        }
    }

    /// [`Step::Bind`], for one who has the candidate already.
    pub fn bind(&mut self, id: ReplicaId, candidate: &Candidate, node: NodeId) {
        let binding = self.world.cluster.bind(candidate, node);
        self.note_seat(id, binding.pod);
        self.edit(id, |it| (it.node, it.nominated, it.preemptions, it.phase) = (Some(node), None, 0, Phase::Starting));
        self.record(Verb::Bind, id);
        for before in binding.replaced {
            let metadata = before.metadata();
            if let Some(after) = self.cluster().objects().get(before.kind(), &metadata.namespace, &metadata.name) {
                self.note_change(Some(before), after);
            }
        }
        for reservation in binding.reservations {
            let (claim, volume) = match reservation {
                Reservation::Volume { claim, volume } => (claim, (*volume).clone()),
                Reservation::Provision { claim } => {
                    let class = self.cluster().objects().storage_classes.named(claim.class_name()).cloned();
                    let reach = self.reach_of_new_volume(class.as_ref().map(|class| &class.provisioner), node);
                    (claim.clone(), provision(&claim, class.as_deref(), reach))
                }
                Reservation::Devices { .. } => continue,
            };
            let mut claim = VolumeClaim::clone(&claim);
            claim.metadata.annotations.remove(SELECTED_NODE);
            bind(claim, volume).into_iter().for_each(|object| self.put(object));
        }
    }

    /// A new volume serves the nodes that share the driver's topology with this one.
    fn reach_of_new_volume(&mut self, driver: Option<&Name>, node: NodeId) -> Option<NodeSelector> {
        let node = self.cluster().node(node).clone();
        let installed = self.cluster().objects().csi_nodes.named(node.name()).map(|found| &found.spec.drivers);
        let reported = installed.into_iter().flatten().find(|found| Some(&found.name) == driver);
        let keys = reported.map(|found| found.topology_keys.clone()).unwrap_or_else(|| {
            self.assume(msg!("run-zonal-volumes"));
            vec![ZONE.into()]
        });
        let shared =
            keys.iter().filter_map(|key| Some(Requirement::is_in(key.clone(), [node.labels().get(key)?.clone()])));
        let term = NodeSelectorTerm { match_expressions: shared.collect(), match_fields: Vec::new() };
        (!term.is_empty()).then(|| NodeSelector { node_selector_terms: vec![term] })
    }

    pub(super) fn preempt_on(&mut self, id: ReplicaId, node: NodeId) {
        let Some(candidate) = self.candidate(id) else { return };
        let filtering = self.world.cluster.filter(&candidate);
        if let Some(plan) =
            self.world.cluster.preempt(&candidate, &filtering).plans.iter().find(|plan| plan.node == node)
        {
            self.preempt(id, plan);
        }
    }

    /// [`Step::Preempt`], for one who has the plan already.
    pub fn preempt(&mut self, id: ReplicaId, plan: &Plan) {
        let victims = plan.victims.iter().filter_map(|victim| self.bring_into_play(*victim)).collect_vec();
        for victim in victims {
            self.reseat(victim, |replica| {
                replica.pod = Arc::new(preempted(&replica.pod));
                if replica.eviction == Eviction::None {
                    replica.eviction = Eviction::Preemption;
                }
            });
            self.terminate(victim);
        }
        let priority = self.replica(id).map(|replica| replica.pod.priority());
        let outranked = |pod: &Pod, node| node == Some(plan.node) && Some(pod.priority()) < priority;
        if self.cluster().nominees().any(|(pod, node)| outranked(pod, Some(node))) {
            for other in self.pending() {
                if self.replica(other).is_some_and(|replica| outranked(&replica.pod, replica.nominated)) {
                    self.take(Step::Release(other));
                }
            }
        }
        self.reseat(id, |replica| {
            (replica.nominated, replica.preemptions) = (Some(plan.node), replica.preemptions + 1)
        });
        if self.replica(id).is_some_and(|replica| replica.preemptions == MOST_PREEMPTIONS) {
            let owner = self.groups[id.group].title();
            self.assume(msg!("run-endless-preemption", owner = owner, most = usize::from(MOST_PREEMPTIONS)));
        }
    }

    pub(super) fn bring_into_play(&mut self, seat: podfit_engine::PodId) -> Option<ReplicaId> {
        if !self.seated.contains_key(&seat) {
            self.adopt_pod(&self.cluster().resident(seat).pod.clone());
        }
        let id = self.seated.get(&seat).copied()?;
        self.disturbed.push(id.group);
        Some(id)
    }
}

fn preempted(pod: &Pod) -> Pod {
    let mut pod = pod.clone();
    pod.status.conditions.retain(|condition| condition.kind != DISRUPTION_TARGET);
    pod.status.conditions.push(Condition {
        kind: DISRUPTION_TARGET.into(),
        status: "True".into(),
        reason: PREEMPTION_BY_SCHEDULER.into(),
        ..Condition::default()
    });
    pod
}

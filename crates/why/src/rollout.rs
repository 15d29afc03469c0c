//! A changed template: explains the new pods among whatever the rollout leaves of the old.

use std::sync::Arc;

use podfit_model::{Pod, Workload, msg};
use podfit_whatif::{Placement, simulate_into};
use podfit_world::{Scenario, Target};

use crate::explain::Explainer;
use crate::targets::subject;
use crate::{Depth, Subject};

impl Explainer<'_> {
    pub(crate) fn answer_rollout(&mut self, workload: &Arc<Workload>, depth: Depth) -> Subject {
        let title = workload.title();
        let scenario =
            Scenario { subject: Some(Target::Workload(workload.clone())), alone: true, ..Scenario::default() };
        let (simulation, mut after) = simulate_into(self.world.clone(), &scenario);
        let is_new = |placement: &&Placement| {
            let (namespace, name) = placement.pod.metadata.key();
            let is_given =
                self.world.objects.pods.get(&namespace, &name).is_some_and(|given| Arc::ptr_eq(given, &placement.pod));
            !is_given && placement.owner.as_ref() == Some(&title)
        };
        let mut replicas: Vec<_> = simulation.pods.iter().filter(is_new).collect();
        replicas.sort_by_key(|placement| placement.node.is_none());
        for placement in &replicas {
            let seated = Pod { node_name: placement.node.clone().unwrap_or_default(), ..Pod::clone(&placement.pod) };
            after.cluster.find_pod(&seated).into_iter().for_each(|pod| drop(after.cluster.remove_pod(pod)));
        }
        let mut subject = Subject {
            is_whole: true,
            ..subject(self.world, &workload.metadata.namespace, Some(title.clone()), &title, None)
        };
        let replicas: Vec<_> = replicas.into_iter().map(|placement| placement.pod.clone()).collect();
        Explainer::new(&mut after, depth).answer_replicas(workload, &replicas, &mut subject);

        let stuck = simulation.stuck.into_iter().next();
        let outcome = stuck
            .as_ref()
            .map_or_else(|| msg!("why-rollout-ends"), |stuck| msg!("why-rollout-stuck", reason = stuck.reason.clone()));
        if !subject.has_finding() {
            subject.refusal = stuck.map(|stuck| (stuck.reason, stuck.location));
        }
        subject.layout.insert(0, outcome);
        simulation
            .assumptions
            .into_iter()
            .chain(after.assumptions)
            .for_each(|assumption| self.world.assume(assumption));
        subject
    }
}

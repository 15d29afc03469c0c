//! The fewest replicas that are Ready during one event, if all were at its start.

use podfit_engine::NodeSet;
use podfit_model::{Message, Name, msg};
use podfit_world::Event;
use podfit_world::run::{Controller, Pace, Run};

use super::bounds::Bounds;
use super::strikes;
use crate::prove::outlook::Outlook;

pub(super) fn floor(run: &mut Run, outlook: &Outlook, index: usize, before: &Bounds) -> (usize, Vec<Message>) {
    let stage = &outlook.stages[index];
    run.restore(&stage.began);
    let (subject, all) = (before.subject, before.replicas);
    let (state, controller) = (run.group(subject), run.groups()[subject].controller);
    let spared = |names: &[Name]| {
        let nodes: NodeSet = names.iter().filter_map(|name| run.cluster().node_named(name)).collect();
        let most = before.most_on(run, &nodes);
        (all - most, vec![msg!("argued-few-there", most = most)])
    };
    let unsure = (0, Vec::new());
    match run.event() {
        Some(Event::Lose(names)) => spared(names),
        Some(Event::Drain(names)) => {
            let own = || stage.prospects.iter().filter(|it| it.group == subject);
            let guard = own().next().and_then(|kind| run.allowances(&kind.pod).pop()).filter(|allowance| {
                let covers = |pod| run.allowances(pod).iter().any(|it| it.budget == allowance.budget);
                allowance.healthy == all && stage.prospects.iter().all(|it| covers(&it.pod) == (it.group == subject))
            });
            let by_budget = guard.map(|it| {
                (
                    it.needed.min(all),
                    vec![msg!("argued-budget", budget = it.budget.metadata.full_name(), needed = it.needed)],
                )
            });
            // Over several nodes, replacements can land on those that are drained later.
            by_budget
                .into_iter()
                .chain([spared(names)].into_iter().filter(|_| names.len() == 1))
                .max_by_key(|it| it.0)
                .unwrap_or(unsure)
        }
        event if strikes(event) => unsure,
        Some(Event::Apply(_)) if !matches!(controller, Controller::Deployment | Controller::ReplicaSet) => unsure,
        _ if state.rolled_in != Some(index) => (all.min(run.wanted(subject)), vec![msg!("argued-untouched")]),
        _ => match state.workload.as_ref().filter(|_| run.wanted(subject) == all).and_then(|it| Pace::of(it, all)) {
            Some(pace) => (all - pace.unavailable, vec![msg!("argued-pace", most = pace.unavailable, replicas = all)]),
            None => unsure,
        },
    }
}

//! Joins what was pasted to the real objects, and fills what none of it shows.

mod nodes;
mod pods;

use podfit_model::{Intake, Problem};

use super::Pasted;

pub(super) fn fill(pasted: Pasted, namespace: &str, intake: &mut Intake) -> Result<(), Problem> {
    let is_terminal_output = !pasted.described_pods.is_empty() || !pasted.listed_pods.is_empty();
    let mut nodes = pasted.nodes;
    nodes.retain(|name, _| intake.objects.nodes.named(name).is_none());
    pods::add_described(pasted.described_pods, namespace, intake);
    let shown_in_full = intake.objects.pods.len();
    pods::add_residents(pasted.residents, &nodes, intake);
    pods::add_listed(pasted.listed_pods, namespace, !pasted.failures.is_empty(), intake)?;
    if is_terminal_output && shown_in_full == 1 && intake.objects.workloads().next().is_none() {
        intake.asked_about =
            intake.objects.pods.iter().next().filter(|pod| pod.has_node()).map(|pod| pod.name().clone());
    }
    nodes::add(nodes.into_values().collect(), intake);
    super::failure::attach(pasted.failures, intake);
    Ok(())
}

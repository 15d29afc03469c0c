//! Joins what was pasted to the real objects, and fills what none of it shows.

mod nodes;
mod pods;

use podfit_model::{Intake, Problem};

use super::Pasted;

pub(super) fn fill(pasted: Pasted, namespace: &str, intake: &mut Intake) -> Result<(), Problem> {
    let mut nodes = pasted.nodes;
    nodes.retain(|name, _| intake.objects.nodes.named(name).is_none());
    pods::add_described(pasted.described_pods, namespace, intake);
    pods::add_residents(pasted.residents, &nodes, intake);
    pods::add_listed(pasted.listed_pods, namespace, !pasted.failures.is_empty(), intake)?;
    nodes::add(nodes.into_values().collect(), intake);
    super::failure::attach(pasted.failures, intake);
    Ok(())
}

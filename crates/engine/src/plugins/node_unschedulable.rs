//! NodeUnschedulable: cordoned nodes.

use podfit_model::labels::TAINT_UNSCHEDULABLE;
use podfit_model::{Effect, Taint};

use crate::Rule;
use crate::filter::Sieve;

pub(super) fn filter(sieve: &mut Sieve<'_>) {
    let cordoned = &sieve.cluster.nodes.cordoned;
    if !cordoned.is_empty()
        && !Taint::new(TAINT_UNSCHEDULABLE, Effect::NoSchedule).is_tolerated_by(&sieve.pod().spec.tolerations)
    {
        sieve.reject(cordoned.clone(), || Rule::Cordoned);
    }
}

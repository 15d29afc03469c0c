//! Tolerations that just miss a taint.

use itertools::Itertools;
use podfit_engine::NodeSet;
use podfit_model::{Taint, msg, pointer};
use podfit_world::near::{self, Slip};
use podfit_world::provider::{Flaw, LintRule, Severity};

use crate::scene::Scene;

pub const NEAR_MISS: LintRule =
    LintRule { id: "toleration-misses-taint", severity: Severity::Warning, summary: || msg!("lint-rule-toleration") };

pub fn near_miss(scene: &Scene<'_>) -> Vec<Flaw> {
    let tolerations = &scene.pod.spec.tolerations;
    let miss = |(taint, nodes): (&Taint, &NodeSet)| {
        let (index, slip) = near::toleration(tolerations, taint).filter(|_| nodes.intersects(&scene.selected))?;
        let (toleration, pointer) = (&tolerations[index], format!("{}/{index}", pointer::TOLERATIONS));
        let serves_another = scene.cluster.taints().any(|(other, _)| toleration.tolerates(other));
        if scene.pod.metadata.origin.addition(&pointer).is_some() || (serves_another && !scene.eligible.is_empty()) {
            return None;
        }
        let (field, written, right) = slip.field(toleration, taint);
        // `dedicated=a` may well be meant not to tolerate `dedicated=b`.
        let may_be_meant =
            slip == Slip::Value && !written.is_empty() && near::closest(written, [&taint.value]).is_none();
        let severity = match () {
            () if scene.eligible.is_empty() => scene.gravity_of_no_room().max(Severity::Warning),
            () if may_be_meant => Severity::Note,
            () => Severity::Warning,
        };
        let message = msg!("lint-toleration", taint = taint.to_string(), field = field, written = written);
        let suggestion = msg!("lint-toleration-fix", field = field, right = right);
        Some((
            index,
            scene.flaw(&NEAR_MISS, &format!("{pointer}/{field}"), message, suggestion).with_severity(severity),
        ))
    };
    scene.lasting_taints().filter_map(miss).unique_by(|(index, _)| *index).map(|(_, flaw)| flaw).collect()
}

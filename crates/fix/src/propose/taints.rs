//! Edits against cordons and taints.

use podfit_engine::NodeSet;
use podfit_model::labels::{ROLE_PREFIX, TAINT_UNSCHEDULABLE};
use podfit_model::{Effect, Taint, Toleration, TolerationOperator, msg, pointer};
use podfit_world::near;
use podfit_world::provider::TaintAdvice;

use super::Scene;
use crate::edit::{Action, Edit, NodeAction, Remedy};
use crate::patch::Step;

pub(super) fn uncordon(scene: &Scene<'_>, nodes: &NodeSet) -> Vec<Edit> {
    let edit = on_one_node(scene, nodes, Remedy::Uncordon, NodeAction::Uncordon);
    edit.map(|edit| edit.costing(msg!("fix-cost-uncordon"))).into_iter().collect()
}

fn on_one_node(scene: &Scene<'_>, nodes: &NodeSet, remedy: Remedy, action: NodeAction) -> Option<Edit> {
    let node = scene.world.objects.nodes.named(scene.cluster().node(scene.roomiest(nodes)?).name())?;
    Some(Edit::new(remedy, "", Action::Node(node.clone(), action)))
}

pub(super) fn edits(scene: &Scene<'_>, taint: &Taint, nodes: &NodeSet) -> Vec<Edit> {
    let meaning = scene.world.settings.providers.taint_meaning(taint);
    let edit = match meaning.as_ref().map(|meaning| meaning.advice) {
        _ if taint.key == TAINT_UNSCHEDULABLE => return uncordon(scene, nodes),
        Some(TaintAdvice::Wait) => {
            on_one_node(scene, nodes, Remedy::Wait, NodeAction::Await).map(|edit| edit.costing(msg!("fix-cost-wait")))
        }
        // A role is the one thing to avoid that an author can mean to tolerate.
        Some(TaintAdvice::Avoid) => correct(scene, taint).filter(|_| taint.key.starts_with(ROLE_PREFIX)),
        None | Some(TaintAdvice::Dedicated) => correct(scene, taint).or_else(|| {
            let warning = match meaning {
                Some(meaning) => msg!("fix-cost-reserved", taint = taint.to_string(), meaning = meaning.meaning),
                None => msg!("fix-cost-dedicated", taint = taint.to_string()),
            };
            Some(tolerate(scene, taint).costing(warning))
        }),
    };
    edit.into_iter().collect()
}

fn tolerate(scene: &Scene<'_>, taint: &Taint) -> Edit {
    let Taint { key, value, effect } = taint.clone();
    let operator = if value.is_empty() { TolerationOperator::Exists } else { TolerationOperator::Equal };
    let step =
        Step::append(pointer::TOLERATIONS, Toleration { key, operator, value, effect, toleration_seconds: None });
    scene.edit(Remedy::Tolerate, &taint.key, vec![step], msg!("fix-tolerate", taint = taint.to_string()))
}

/// Mends a toleration that just misses the taint, unless it serves for another.
fn correct(scene: &Scene<'_>, taint: &Taint) -> Option<Edit> {
    let (index, _) = near::toleration(&scene.spec.tolerations, taint)?;
    let written = &scene.spec.tolerations[index];
    if scene.cluster().taints().any(|(other, _)| written.tolerates(other)) {
        return None;
    }
    let at = |field: &str| format!("{}/{index}/{field}", pointer::TOLERATIONS);
    let effect_differs = written.effect != Effect::Any && written.effect != taint.effect;
    let value_differs = written.operator != TolerationOperator::Exists && written.value != taint.value;
    let steps = [
        (written.key != taint.key).then(|| Step::set(at("key"), &taint.key)),
        value_differs.then(|| Step::set(at("value"), &taint.value)),
        effect_differs.then(|| Step::set(at("effect"), taint.effect)),
        // The API server allows a time limit only with NoExecute.
        effect_differs.then(|| Step::clear(at("tolerationSeconds"))),
    ];
    let says = msg!("fix-correct-toleration", key = &written.key, taint = taint.to_string());
    Some(scene.edit(Remedy::Correct, &taint.key, steps.into_iter().flatten().collect(), says))
}

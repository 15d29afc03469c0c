//! What node requirements allow, whichever nodes there are.

use itertools::Itertools;
use podfit_model::{Name, Operator, PodSpec, Requirement};

/// No label can have this value, so it stands for all those that no requirement mentions.
const UNMENTIONED: &str = "?";

/// One value of each kind that the requirements can tell apart. None is the label's absence.
fn samples(requirements: &[&Requirement]) -> Vec<Option<Name>> {
    let mentioned = requirements.iter().flat_map(|requirement| requirement.values.iter().cloned()).collect_vec();
    // Of this many numbers beside a bound, at least one is not excluded by name.
    let reach = mentioned.len() as i64 + 1;
    let bounds = requirements
        .iter()
        .filter(|each| matches!(each.operator, Operator::Gt | Operator::Lt))
        .filter_map(|each| each.bound());
    let numbers = bounds.flat_map(|bound| bound.saturating_sub(reach)..=bound.saturating_add(reach));
    let values =
        mentioned.into_iter().chain(numbers.map(|number| number.to_string().into())).chain([UNMENTIONED.into()]);
    values.map(Some).chain([None]).collect()
}

fn on_key<'a>(requirements: &'a [Requirement], key: &str) -> Vec<&'a Requirement> {
    requirements.iter().filter(|requirement| requirement.key == key).collect()
}

/// The sample values that pass all of `given`, fine enough to judge `also` by.
fn allowed(given: &[&Requirement], also: &[&Requirement]) -> Vec<Option<Name>> {
    let passes = |value: &Option<Name>| given.iter().all(|requirement| requirement.accepts(value.as_deref()));
    samples(&[given, also].concat()).into_iter().filter(passes).collect()
}

/// The requirements on a key that no value can meet together.
pub(crate) fn conflict(requirements: &[Requirement]) -> Option<Vec<&Requirement>> {
    let keys = requirements.iter().map(|requirement| &requirement.key).unique();
    keys.map(|key| on_key(requirements, key)).find(|same_key| allowed(same_key, &[]).is_empty())
}

/// Whether every node that meets `given` meets `wanted`.
pub(crate) fn implies(given: &[Requirement], wanted: &Requirement) -> bool {
    allowed(&on_key(given, &wanted.key), &[wanted]).iter().all(|value| wanted.accepts(value.as_deref()))
}

/// The ways in which a node can meet the pod's selector and required affinity: one for each term.
pub(crate) fn alternatives(spec: &PodSpec) -> Vec<Vec<Requirement>> {
    let selector = spec.node_selector.iter().map(|(key, value)| Requirement::is_in(key.clone(), [value.clone()]));
    match &spec.affinity.node_affinity.required {
        None => vec![selector.collect()],
        Some(required) => {
            let terms = required.node_selector_terms.iter();
            terms
                .map(|term| {
                    selector.clone().chain(term.match_expressions.iter().chain(&term.match_fields).cloned()).collect()
                })
                .collect()
        }
    }
}

/// How many values of the key the pod's rules leave, if they list them.
pub(crate) fn listed_domains(spec: &PodSpec, key: &str) -> Option<usize> {
    let listed = |alternative: &Vec<Requirement>| {
        let same_key = on_key(alternative, key);
        same_key.iter().any(|requirement| requirement.operator == Operator::In).then(|| allowed(&same_key, &[]))
    };
    let values: Vec<_> = alternatives(spec).iter().map(listed).collect::<Option<_>>()?;
    Some(values.into_iter().flatten().unique().count())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every_requirement() -> Vec<Requirement> {
        let with =
            |operator, values: &[&str]| Requirement { operator, ..Requirement::is_in("k", values.iter().copied()) };
        let lists: [&[&str]; 4] = [&["a"], &["2"], &["2", "3"], &["a", "3"]];
        let listing = [Operator::In, Operator::NotIn].into_iter().cartesian_product(lists);
        let comparing = [Operator::Gt, Operator::Lt].into_iter().cartesian_product([&["1"][..], &["4"]]);
        let bare = [Operator::Exists, Operator::DoesNotExist].map(|operator| (operator, &[][..]));
        listing.chain(comparing).chain(bare).map(|(operator, values)| with(operator, values)).collect()
    }

    #[test]
    fn samples_decide_as_all_values_do() {
        let values = (-9..20).map(|number| number.to_string()).chain(["a".into(), "b".into()]).collect_vec();
        let values = values.iter().map(|value| Some(value.as_str())).chain([None]).collect_vec();
        for three in std::iter::repeat_n(every_requirement(), 3).multi_cartesian_product() {
            let passing = |given: &[Requirement]| {
                values.iter().filter(|value| given.iter().all(|each| each.accepts(**value))).count()
            };
            assert_eq!(conflict(&three).is_some(), passing(&three) == 0, "{three:?}");
            assert_eq!(implies(&three[..2], &three[2]), passing(&three[..2]) == passing(&three), "{three:?}");
        }
    }
}

//! Taints, tolerations and spread constraints as `kubectl describe` spells them.

use std::sync::LazyLock;

use podfit_model::{
    Effect, LabelSelector, Operator, Problem, Requirement, SpreadConstraint, Taint, Toleration, TolerationOperator, msg,
};
use regex::Regex;

use super::Line;
use crate::paste::pattern;

static SPREAD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\S+):([A-Za-z]+) +when max skew ([0-9]+) is exceeded(?: for selector(.*))?$"));
static REQUIREMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(!?)([^\s,=!()]+)(?: (in|notin) \(([^()]*)\)|(!?=)([^,]*))?"));

fn unreadable(text: &str, line: Line<'_>) -> Problem {
    Problem::at(line.place(), msg!("input-described-rule", found = text))
}

/// `key=value:Effect`, of which each part may be absent.
fn key_value_effect(text: &str) -> Option<Taint> {
    let (pair, effect) = text.split_once(':').unwrap_or((text, ""));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    Some(Taint { key: key.into(), value: value.into(), effect: serde_json::from_value(effect.into()).ok()? })
}

pub(super) fn taint(text: &str, line: Line<'_>) -> Result<Taint, Problem> {
    key_value_effect(text).filter(|taint| taint.effect != Effect::Any).ok_or_else(|| unreadable(text, line))
}

/// `key:NoExecute op=Exists for 300s`.
pub(super) fn toleration(text: &str, line: Line<'_>) -> Result<Toleration, Problem> {
    let (rule, seconds) = text.split_once(" for ").unwrap_or((text, ""));
    let without_operator = rule.strip_suffix("op=Exists");
    let Taint { key, value, effect } =
        key_value_effect(without_operator.unwrap_or(rule).trim()).ok_or_else(|| unreadable(text, line))?;
    // Old versions of kubectl leave the operator out; only Exists can do without a key, or expire by default.
    let exists = without_operator.is_some() || key.is_empty() || value.is_empty() && !seconds.is_empty();
    let operator = if exists { TolerationOperator::Exists } else { TolerationOperator::Equal };
    Ok(Toleration { key, operator, value, effect, toleration_seconds: seconds.trim_end_matches('s').parse().ok() })
}

pub(super) fn spread(text: &str, line: Line<'_>) -> Result<SpreadConstraint, Problem> {
    let read = || {
        let found = SPREAD.captures(text)?;
        Some(SpreadConstraint {
            topology_key: found[1].into(),
            when_unsatisfiable: serde_json::from_value(found[2].into()).ok()?,
            max_skew: found[3].parse().ok().filter(|skew| *skew > 0)?,
            label_selector: found.get(4).map(|text| selector(text.as_str().trim())),
            ..SpreadConstraint::default()
        })
    };
    read().ok_or_else(|| unreadable(text, line))
}

/// `app=web,tier in (a,b),!canary`.
fn selector(text: &str) -> LabelSelector {
    let requirement = |found: regex::Captures<'_>| {
        let operator = match found.get(3).or(found.get(5)).map(|word| word.as_str()) {
            Some("in" | "=") => Operator::In,
            Some(_) => Operator::NotIn,
            None if found[1].is_empty() => Operator::Exists,
            None => Operator::DoesNotExist,
        };
        let values = found.get(4).or(found.get(6)).into_iter().flat_map(|list| list.as_str().split(','));
        Requirement { key: found[2].into(), operator, values: values.map(Into::into).collect() }
    };
    let text = if text == crate::paste::line::NONE { "" } else { text };
    LabelSelector {
        match_expressions: REQUIREMENT.captures_iter(text).map(requirement).collect(),
        ..LabelSelector::default()
    }
}

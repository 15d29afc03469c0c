//! Lint for a provider's labels whose keys and values are easy to get wrong.

use podfit_model::{Operator, msg};
use podfit_world::provider::{Flaw, LabelDemand, LintRule, Manifest, Severity};

pub const MISSPELT_LABEL: LintRule = LintRule {
    id: "misspelt-provider-label",
    severity: Severity::Warning,
    summary: || msg!("provider-rule-misspelt-label"),
};

/// A label with all the values that the provider ever gives it.
pub struct ClosedLabel {
    pub key: &'static str,
    pub values: &'static [&'static str],
}

/// Equal but for letter case and separators.
pub fn alike(one: &str, other: &str) -> bool {
    let letters = |text: &str| text.to_ascii_lowercase().replace(['-', '_', '.', ' '], "");
    letters(one) == letters(other)
}

impl ClosedLabel {
    pub fn lint(&self, Manifest { pod, cluster, .. }: Manifest<'_>) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        for LabelDemand { requirement, pointer, .. } in LabelDemand::all_of(pod) {
            let key = &requirement.key;
            let mut flag = |message, right: Vec<&str>| {
                let suggestion = msg!("provider-write-instead", count = right.len(), right = right);
                flaws.push(MISSPELT_LABEL.flaw(&pod.metadata.origin, &pointer, message, suggestion));
            };
            let in_use = cluster.domains(key);
            if key != self.key {
                if alike(key, self.key) && in_use.is_empty() {
                    flag(msg!("provider-misspelt-key", key = key), vec![self.key]);
                }
            } else if matches!(requirement.operator, Operator::In | Operator::NotIn) {
                let exists =
                    |value: &str| self.values.contains(&value) || in_use.iter().any(|(used, _)| *used == value);
                for value in requirement.values.iter().filter(|value| !exists(value)) {
                    let meant = self.values.iter().find(|known| alike(known, value));
                    let right = meant.map_or_else(|| self.values.to_vec(), |meant| vec![*meant]);
                    flag(msg!("provider-misspelt-value", key = key, value = value), right);
                }
            }
        }
        flaws
    }
}

//! Taints and tolerations.

use std::fmt;

use crate::Name;

api_enums! {
    /// `Any` is the empty effect, which only a toleration may have.
    pub enum Effect { Any = "", NoSchedule = "NoSchedule", PreferNoSchedule = "PreferNoSchedule", NoExecute = "NoExecute" }

    /// `Gt` and `Lt` are behind a feature gate that is off, so they tolerate nothing.
    pub enum TolerationOperator { Equal = "Equal", Exists = "Exists", Gt = "Gt", Lt = "Lt" }
}

api_structs! {
    #[derive(PartialOrd, Ord)]
    pub struct Taint {
        key: Name,
        value: Name,
        effect: Effect,
    }

    pub struct Toleration {
        key: Name,
        operator: TolerationOperator,
        value: Name,
        effect: Effect,
        toleration_seconds: Option<i64>,
    }
}

impl Taint {
    pub fn new(key: impl Into<Name>, effect: Effect) -> Self {
        Self { key: key.into(), value: Name::default(), effect }
    }

    pub fn bars_scheduling(&self) -> bool {
        matches!(self.effect, Effect::NoSchedule | Effect::NoExecute)
    }

    pub fn is_tolerated_by(&self, tolerations: &[Toleration]) -> bool {
        tolerations.iter().any(|toleration| toleration.tolerates(self))
    }
}

impl Toleration {
    pub fn tolerates(&self, taint: &Taint) -> bool {
        let value = match self.operator {
            TolerationOperator::Equal => self.value == taint.value,
            TolerationOperator::Exists => true,
            TolerationOperator::Gt | TolerationOperator::Lt => false,
        };
        value
            && (self.key.is_empty() || self.key == taint.key)
            && (self.effect == Effect::Any || self.effect == taint.effect)
    }
}

/// As `kubectl taint` spells it.
impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}:{}", self.key, if self.value.is_empty() { "" } else { "=" }, self.value, self.effect)
    }
}

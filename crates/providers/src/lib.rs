//! What managed Kubernetes services do differently.

use podfit_model::{Objects, Problem};
use podfit_world::provider::Providers;

/// The providers that the nodes show, unless `--provider` chose one or none.
pub fn recognise(_: &Objects, _choice: Option<&str>) -> Result<Providers, Problem> {
    Ok(Providers::default())
}

/// The ConfigMaps that providers read, as namespace and name.
pub fn config_maps_read() -> Vec<(&'static str, &'static str)> {
    Vec::new()
}

pub fn reads_annotation(_key: &str) -> bool {
    false
}

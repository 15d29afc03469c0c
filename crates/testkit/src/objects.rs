//! For writing Kubernetes objects as JSON.

use serde_json::{Value, json};

pub const HOST: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// Lays `changes` over `object`, field by field. Arrays are replaced.
pub fn with(mut object: Value, changes: Value) -> Value {
    match changes {
        Value::Object(fields) if object.is_object() => {
            fields.into_iter().for_each(|(key, change)| object[&key] = with(object[&key].take(), change));
            object
        }
        other => other,
    }
}

pub fn with_spec(object: Value, spec: Value) -> Value {
    with(object, json!({"spec": spec}))
}

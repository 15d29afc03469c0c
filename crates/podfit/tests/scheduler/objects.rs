//! Small objects to schedule.

use serde_json::{Value, json};

pub const HOST: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";

pub fn node(name: &str, millicores: u32) -> Value {
    let size = json!({"cpu": format!("{millicores}m"), "memory": "16Gi", "pods": "110"});
    json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": name, "labels": {HOST: name}},
        "status": {"allocatable": size, "capacity": size},
    })
}

/// A pod for podfit to schedule.
pub fn pod(name: &str, millicores: u32) -> Value {
    let container =
        json!({"name": "main", "image": "app", "resources": {"requests": {"cpu": format!("{millicores}m")}}});
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"schedulerName": "podfit", "containers": [container]},
    })
}

/// `object` with `more` merged in. Arrays are replaced.
pub fn with(mut object: Value, more: Value) -> Value {
    match more {
        Value::Object(fields) => {
            for (key, value) in fields {
                object[&key] = with(object[&key].take(), value);
            }
            if object.is_null() { json!({}) } else { object }
        }
        other => other,
    }
}

pub fn with_spec(object: Value, spec: Value) -> Value {
    with(object, json!({"spec": spec}))
}

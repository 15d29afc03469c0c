//! Small objects to schedule.

use podfit_testkit::HOST;
use serde_json::{Value, json};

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

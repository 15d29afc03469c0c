//! Asks the volume controller, or a provisioner, to bind a late-binding claim.

use http::Method;
use podfit_engine::Reservation;
use podfit_model::labels::SELECTED_NODE;
use podfit_model::{Metadata, Name, Object};
use serde_json::{Value, json};

use super::Writer;
use crate::api::{ApiError, object_path};

const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";

pub struct VolumePatch {
    path: String,
    body: Value,
}

impl VolumePatch {
    /// None if the object says so already. The patch applies only to the version that was judged.
    pub fn of(reservation: &Reservation, node: &Name, version_of: impl Fn(&Object) -> Name) -> Option<Self> {
        let mut body = match reservation {
            Reservation::Volume { claim, volume } if volume.spec.claim_ref.is_none() => {
                let Metadata { namespace, name, uid, .. } = &claim.metadata;
                let claim = json!({
                    "apiVersion": "v1", "kind": "PersistentVolumeClaim", "namespace": namespace, "name": name, "uid": uid,
                });
                json!({"metadata": {"annotations": {BOUND_BY_CONTROLLER: "yes"}}, "spec": {"claimRef": claim}})
            }
            Reservation::Provision { claim } if !claim.metadata.annotations.contains_key(SELECTED_NODE) => {
                json!({"metadata": {"annotations": {SELECTED_NODE: node}}})
            }
            _ => return None,
        };
        let object = reservation.written(node);
        body["metadata"]["resourceVersion"] = version_of(&object).as_str().into();
        Some(Self { path: object_path(object.kind(), object.metadata()), body })
    }
}

impl Writer {
    pub async fn reserve(&self, patches: Vec<VolumePatch>) -> Result<(), ApiError> {
        for VolumePatch { path, body } in patches {
            self.api.write(Method::PATCH, &path, &body).await?;
        }
        Ok(())
    }
}

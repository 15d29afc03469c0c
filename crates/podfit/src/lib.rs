//! Decides as kube-scheduler does, and explains itself.
//!
//! Load a [`Cluster`] from what kubectl prints and from manifests, then ask why. Nothing here contacts a server.
//!
//! ```
//! use podfit::{Cluster, Verdict};
//!
//! let mut cluster = Cluster::from_text("cluster.yaml", "
//! apiVersion: v1
//! kind: Node
//! metadata: {name: small}
//! status: {allocatable: {cpu: 2, memory: 4Gi, pods: 110}}
//! ---
//! apiVersion: v1
//! kind: Pod
//! metadata: {name: big}
//! spec:
//!   containers: [{name: app, image: app, resources: {requests: {cpu: 4}}}]
//! ")?;
//! let answer = cluster.why("default", "big")?;
//! let pod = &answer.pods()[0];
//! assert_eq!(pod.verdict(), Verdict::Unschedulable);
//! assert!(pod.message().is_some_and(|message| message.contains("1 Insufficient cpu")));
//! # Ok::<(), podfit::Error>(())
//! ```
//!
//! The `podfit-*` crates behind this one are internal, and change without notice.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
mod library;

pub use library::{Answer, Cluster, Error, PodAnswer, Verdict};

//! Decides as kube-scheduler does, and can say why. No I/O, no clock, no prose of its own.
//!
//! A [`Cluster`] is indexed state. A [`Candidate`] is a pod, read through a [`Profile`]. Ask
//! [`Cluster::decide`] for a whole scheduling cycle, or take its steps one by one:
//! [`Cluster::filter`], [`Cluster::score`], [`Cluster::preempt`] and [`Cluster::bind`].
//! Every change can be undone, and a method that takes `&mut` only to try one leaves no trace.

mod binding;
mod candidate;
mod cycle;
mod diagnosis;
mod extension;
mod filter;
mod kernels;
mod node_set;
mod plugins;
mod preemption;
mod profile;
mod requests;
mod rule;
mod sampling;
mod score;
mod state;
mod tiers;
mod wording;

pub use binding::{Binding, Reservation};
pub use candidate::{Candidate, Spread};
pub use cycle::{Decision, Outcome, Picker};
pub use extension::{Extension, ExtensionRule};
pub use filter::{Filtering, Rejection};
pub use node_set::{NodeId, NodeSet};
pub use plugins::devices::{self, DeviceRule};
pub use plugins::node_ports::{HostPort, host_ports};
pub use plugins::pod_topology_spread::SpreadTally;
pub use plugins::volumes::ClaimFault;
pub use preemption::{Plan, Preemption};
pub use profile::{Hold, Plugin, Profile, Scheduler, Strategy};
pub use requests::pod_requests;
pub use rule::Rule;
pub use sampling::nodes_to_find;
pub use score::Scores;
pub use state::{Cluster, PodId, Resident, Role, Term};

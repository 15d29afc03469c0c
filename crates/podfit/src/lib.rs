//! Decides as kube-scheduler does, and explains itself.

#[doc(hidden)]
pub mod cli;

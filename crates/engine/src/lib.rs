//! Decides as kube-scheduler does.

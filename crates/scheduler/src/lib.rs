//! Binds pods in a real cluster.

//! What managed Kubernetes services do differently.

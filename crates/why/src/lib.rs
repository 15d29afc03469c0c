//! Why a pod is Pending, or landed where it did.

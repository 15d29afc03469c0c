//! The answer of `podfit fix`.

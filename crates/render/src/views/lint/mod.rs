//! The answer of `podfit lint`.

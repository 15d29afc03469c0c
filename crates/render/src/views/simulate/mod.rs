//! The answer of `podfit simulate`.

//! The answer of `podfit capacity`.

//! The smallest checked change that gets pods running.

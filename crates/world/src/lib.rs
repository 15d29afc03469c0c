//! Admission, controllers and events.

pub mod provider;

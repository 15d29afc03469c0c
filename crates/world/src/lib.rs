//! Admission, controllers and events.

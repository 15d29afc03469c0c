//! Simulations, proofs and capacity.

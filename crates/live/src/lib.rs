//! Reading a cluster from its API server.

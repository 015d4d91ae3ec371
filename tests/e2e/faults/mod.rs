//! A crowd buys while faults are injected.

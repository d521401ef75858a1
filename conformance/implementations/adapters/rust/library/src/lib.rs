//! What every adapter for a Rust framework shares: the protocol, the test dialects' own rules, and
//! the interpreter of patterns. It holds no driver logic.
//!
//! An adapter implements [`Ir`], [`Builder`] and [`Rewriter`] for its framework, and calls
//! [`serve`] with a function that hands a case to its verifier or drivers. That function builds
//! the IR with [`tree::load`], and the framework's patterns call [`apply`].

pub mod case;
pub mod dialect;
pub mod folders;
mod ir;
pub mod language;
mod matcher;
pub mod outcome;
mod protocol;
mod steps;
pub mod tree;

pub use ir::{Builder, Contents, Entries, Ir, NewOp, Origin, Place, RegionPlace, Rewriter};
pub use protocol::{Identity, decline, serve};
pub use steps::{Call, apply};

//! Stairwell: an instrument for live 3D visuals.
//!
//! `docs/architecture.md` describes the modules and the order in which they may import each other.

pub mod cli;
pub mod control;
pub mod engine;
pub mod files;
pub mod geometry;
pub mod ops;
pub mod param;
pub mod plan;
pub mod preset;
pub mod render;
pub mod tui;

//! `rayfront._native`, which the Python package wraps. Python checks the arguments and shapes the
//! results, so arrays cross as plain bytes.

mod binding;
#[path = "../../src/bin/rayfront/main.rs"]
#[allow(dead_code, reason = "its `main` is for the executable")]
mod command_line;

// The command line's modules find each other at the crate's root.
use command_line::*;

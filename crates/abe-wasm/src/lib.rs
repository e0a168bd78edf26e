//! WebAssembly bindings, one module for each crate that they expose.

mod abe;
mod keys;
mod policy;

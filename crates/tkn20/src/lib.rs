//! Ciphertext-policy attribute-based encryption on BLS12-381.

mod policy;

pub use policy::{Attributes, Leaf, Policy};

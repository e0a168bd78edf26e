//! Ciphertext-policy attribute-based encryption on BLS12-381.
//!
//! The scheme is Tomida, Kawahara and Nishimaki, "Fast, Compact, and Expressive Attribute-Based Encryption"
//! (PKC 2020), made CCA-secure with the Boneh-Katz transform. Keys and ciphertexts have the bytes of CIRCL 1.6.5.
//!
//! In comments, `[M]1`, `[M]2` and `[M]T` are a matrix in the exponent of G1, G2 and GT, and `'` is the transpose.
//!
//! ```
//! use tkn20::{Attributes, Leaf, Policy};
//!
//! let (public_key, master_key) = tkn20::setup()?;
//! let policy = Policy::Leaf(Leaf { label: "country".into(), value: "FR".into(), positive: false });
//! let ciphertext = public_key.encrypt(&policy, b"secret")?;
//! let key = master_key.keygen(&Attributes::from([("country".into(), "DE".into())]))?;
//! assert_eq!(*key.decrypt(&ciphertext)?, b"secret");
//! # Ok::<(), tkn20::Error>(())
//! ```

mod attribute_key;
mod cache;
mod ciphertext;
mod curve;
mod error;
#[cfg(test)]
mod faults;
mod formula;
mod hashes;
mod master_key;
mod policy;
mod public_key;
mod setup;
mod wire;

pub use attribute_key::AttributeKey;
pub use ciphertext::{could_decrypt, policy_of};
pub use error::Error;
pub use master_key::MasterKey;
pub use policy::{Attributes, Leaf, Policy};
pub use public_key::PublicKey;
pub use setup::setup;

/// The most leaves in a policy.
pub const MAX_LEAVES: usize = 128;
/// The most labels in a key.
pub const MAX_ATTRIBUTES: usize = 1024;
/// The longest message.
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;
/// No key or ciphertext within the other limits is longer than this.
pub const MAX_ENCODED_BYTES: usize = MAX_MESSAGE_BYTES + (1 << 20);

/// The label that every key holds for all values, and that ties a ciphertext to its id.
const WILDCARD_LABEL: &str = "internal-boneh-katz-transform-attribute";

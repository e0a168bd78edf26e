//! The envelopes around every key but the ABE ones, and the parts of signing a digest that runtimes lack.
//!
//! Every envelope starts with a format version and is bound to a context, so it opens only where it was meant to.

pub mod ecdsa;
mod identity;
mod policy_key;
mod pss;
mod recipient;
mod symmetric;

pub use identity::{ColoIdentity, seal_to_colo};
pub use policy_key::{PolicyKey, SealedTlsKey, TlsKeyName, seal_tls_key};
pub use pss::encode_pss;
pub use symmetric::SealingKey;

use zeroize::Zeroizing;

/// Input that is broken, altered or meant for somebody else. It never quotes the input.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("{0} has the wrong length")]
    Length(&'static str),
    #[error("the envelope has format version {0}, and this release reads version {VERSION}")]
    Version(u8),
    #[error("the envelope was altered, or sealed to another key or for another purpose")]
    Authentication,
    #[error("the public key has low order")]
    WeakPublicKey,
    #[error("{0} is out of range for the curve")]
    Scalar(&'static str),
}

/// Bytes that are wiped when dropped.
pub type Plaintext = Zeroizing<Vec<u8>>;

const VERSION: u8 = 1;

type Secret = Zeroizing<[u8; 32]>;

fn random_secret() -> Secret {
    let mut secret = Secret::default();
    fill_randomly(secret.as_mut());
    secret
}

fn fill_randomly(bytes: &mut [u8]) {
    getrandom::fill(bytes).expect("the platform provides randomness");
}

fn exactly_32<'a>(bytes: &'a [u8], what: &'static str) -> Result<&'a [u8; 32], Malformed> {
    bytes.try_into().map_err(|_| Malformed::Length(what))
}

/// Both kinds of envelope are a version, a 32-byte header (a salt or an encapsulated key) and a ciphertext.
fn join_envelope(header: &[u8], ciphertext: &[u8]) -> Vec<u8> {
    [&[VERSION], header, ciphertext].concat()
}

fn split_envelope(envelope: &[u8]) -> Result<(&[u8; 32], &[u8]), Malformed> {
    match envelope.split_first() {
        Some((&VERSION, rest)) => rest.split_first_chunk().ok_or(Malformed::Length("the envelope")),
        Some((&version, _)) => Err(Malformed::Version(version)),
        None => Err(Malformed::Length("the envelope")),
    }
}

/// Joins fields with their lengths, so that no two lists give the same bytes.
fn context_of(fields: &[&str]) -> Vec<u8> {
    fields.iter().flat_map(|field| (field.len() as u64).to_be_bytes().into_iter().chain(field.bytes())).collect()
}

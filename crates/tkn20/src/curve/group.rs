//! G1, G2 and GT behind one additive interface, so that scalar multiplication is written once.

use ark_ec::bls12::Bls12Config;
use zeroize::{Zeroize, Zeroizing};

use super::lanes::Lanes;

/// The curve's parameter `z` is the negative of this.
pub const MINUS_Z: u64 = ark_bls12_381::Config::X[0];

pub trait Group: Lanes + Zeroize {
    /// The form in which tables hold elements.
    type Entry: Lanes + Zeroize;
    const IDENTITY: Self;

    fn twice(&mut self);
    fn plus(&self, other: &Self) -> Self;
    fn negated(&self) -> Self;
    /// `other` is not the identity.
    fn add_entry(&mut self, other: &Self::Entry);
    fn negate_entry(entry: &Self::Entry) -> Self::Entry;
    /// Multiplies by `z^2`, which an endomorphism does almost for free.
    fn times_z_squared(entry: &Self::Entry) -> Self::Entry;
    fn to_entries(elements: &[Self]) -> Zeroizing<Vec<Self::Entry>>;
}

/// From the second highest to the lowest.
pub fn minus_z_bits() -> impl Iterator<Item = bool> {
    (0..MINUS_Z.ilog2()).rev().map(|bit| MINUS_Z >> bit & 1 == 1)
}

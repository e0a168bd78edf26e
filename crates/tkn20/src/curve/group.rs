//! G1, G2 and GT behind one additive interface, so that scalar multiplication is written once.

use ark_ec::bls12::Bls12Config;
use zeroize::{Zeroize, Zeroizing};

use super::coordinate::Select;

/// The curve's parameter `z` is the negative of this.
pub const MINUS_Z: u64 = ark_bls12_381::Config::X[0];

pub trait Group: Copy + Zeroize {
    /// arkworks' type, in which keys and ciphertexts hold elements.
    type Affine: Copy + Zeroize;
    /// The form in which tables hold elements.
    type Entry: Copy + Zeroize + Select;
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
    /// `element` is not the identity.
    fn from_affine(element: &Self::Affine) -> Self;
    fn entry_to_affine(entry: &Self::Entry) -> Self::Affine;

    fn to_affine(elements: &[Self]) -> Zeroizing<Vec<Self::Affine>> {
        Zeroizing::new(Self::to_entries(elements).iter().map(Self::entry_to_affine).collect())
    }

    fn times_minus_z(&self) -> Self {
        let mut multiple = *self;
        for add in minus_z_bits() {
            multiple.twice();
            if add {
                multiple = multiple.plus(self);
            }
        }
        multiple
    }
}

/// From the second highest to the lowest.
pub fn minus_z_bits() -> impl Iterator<Item = bool> {
    (0..MINUS_Z.ilog2()).rev().map(|bit| MINUS_Z >> bit & 1 == 1)
}

pub fn affine<G: Group, const N: usize>(elements: &[G; N]) -> [G::Affine; N] {
    let converted = G::to_affine(elements);
    std::array::from_fn(|i| converted[i])
}

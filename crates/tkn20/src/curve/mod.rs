//! BLS12-381, as far as the scheme needs it.
//!
//! arkworks supplies the scalar field, the curve's constants, and the types in which elements are stored, decoded and
//! checked to be on the curve. The long loops run on `field`, which suits WebAssembly; `agreement` tests each of them
//! against arkworks' own.

#[cfg(test)]
pub mod agreement;
mod columns;
mod coordinate;
mod encoding;
mod field;
mod group;
mod hash;
mod multiples;
mod pairing;
mod point;
mod target;

use std::sync::OnceLock;

pub use ark_bls12_381::{Fq12, Fr, G1Affine, G2Affine};
use ark_ec::AffineRepr;
pub use encoding::{NOT_IN_GROUP, OnCurve, integer_from_be_bytes};
pub use group::{Group, affine};
pub use hash::hash_to_g1_vartime;
pub use multiples::{Multiples, Scalar, matrix_product, sum_of_multiples};
pub use pairing::{Lines, pairing_product};

pub type G1 = point::Point<field::Fp>;
pub type G2 = point::Point<coordinate::Fp2>;
pub type Gt = target::Fp12;

/// arkworks would inline a kilobyte or two at each use.
#[inline(never)]
pub fn times(left: Fr, right: Fr) -> Fr {
    left * right
}

#[inline(never)]
pub fn dot(left: &[Fr], right: &[Fr]) -> Fr {
    left.iter().zip(right).map(|(left, right)| times(*left, *right)).sum()
}

pub fn g1_generator() -> &'static Multiples<G1> {
    static TABLE: OnceLock<Vec<Multiples<G1>>> = OnceLock::new();
    &TABLE.get_or_init(|| Multiples::combs_of_affine(&[G1Affine::generator()]))[0]
}

pub fn g2_generator() -> &'static Multiples<G2> {
    static TABLE: OnceLock<Vec<Multiples<G2>>> = OnceLock::new();
    &TABLE.get_or_init(|| Multiples::combs_of_affine(&[G2Affine::generator()]))[0]
}

pub fn gt_generator() -> Fq12 {
    let (g1, g2) = (G1::from_affine(&G1Affine::generator()), G2Affine::generator().into());
    *pairing_product(&[g1], &[], &[g2]).expect("the generator is in its group")
}

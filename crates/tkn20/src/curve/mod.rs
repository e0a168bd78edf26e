//! BLS12-381, as far as the scheme needs it.
//!
//! arkworks supplies the scalar field, the curve's constants, and the types in which elements are stored, decoded and
//! checked to be on the curve. The long loops run on `field`, which suits WebAssembly; `agreement` tests each of them
//! against arkworks' own.
//!
//! `G1` and `G2` each hold four elements, one to a *lane*, which cost the same as one. The scheme's vectors have
//! three or four entries, so a value is usually one of those.

#[cfg(test)]
pub mod agreement;
mod chain;
mod columns;
mod coordinate;
mod encoding;
mod field;
mod group;
mod hash;
mod inversion;
mod lanes;
mod multiples;
mod pairing;
mod point;
mod simd;
mod target;
mod tower;

use std::sync::OnceLock;

pub use ark_bls12_381::{Fq12, Fr, G1Affine, G2Affine};
use ark_ec::AffineRepr;
pub use encoding::{NOT_IN_GROUP, OnCurve, Subgroup, in_group, integer_from_be_bytes};
pub use group::Group;
pub use hash::hash_to_g1_vartime;
pub use lanes::Lanes;
pub use multiples::{Base, Multiples, Scalar, matrix_product, separate_sums, sum_of_multiples};
pub use pairing::{Lines, pairing_product};
pub use simd::LANES;
pub use target::Gt;

pub type G1 = point::Point<field::Fp>;
pub type G2 = point::Point<coordinate::Fp2>;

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
    static TABLE: OnceLock<Multiples<G1>> = OnceLock::new();
    TABLE.get_or_init(|| Multiples::comb(&G1::from_affine(&[G1Affine::generator()])))
}

pub fn g2_generator() -> &'static Multiples<G2> {
    static TABLE: OnceLock<Multiples<G2>> = OnceLock::new();
    TABLE.get_or_init(|| Multiples::comb(&G2::from_affine(&[G2Affine::generator()])))
}

pub fn gt_generator() -> Fq12 {
    let lines = Lines::new(&[G2Affine::generator().into()]);
    let pairing = lines.and_then(|lines| pairing_product(&[G1::from_affine(&[G1Affine::generator()])], &lines, &[]));
    *pairing.expect("the generator is in its group")
}

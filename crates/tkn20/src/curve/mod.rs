//! BLS12-381, as far as the scheme needs it.

mod encoding;
mod group;
mod multiples;

use std::sync::OnceLock;

use ark_bls12_381::Bls12_381;
pub use ark_bls12_381::{Fq, Fq2, Fq6, Fq12, Fr, G1Affine, G1Projective as G1, G2Affine, G2Projective as G2};
use ark_ec::PrimeGroup;
use ark_ec::hashing::{HashToCurve, curve_maps::wb::WBMap, map_to_curve_hasher::MapToCurveBasedHasher};
use ark_ec::pairing::Pairing;
pub use encoding::{NOT_IN_GROUP, OnCurve, integer_from_be_bytes};
pub use group::{Group, affine};
pub use multiples::{Multiples, Scalar, matrix_product, sum_of_multiples};
use zeroize::Zeroizing;

/// An element of the pairing's target group.
pub type Gt = Fq12;

pub fn dot<const N: usize>(left: &[Fr; N], right: &[Fr; N]) -> Fr {
    left.iter().zip(right).map(|(left, right)| *left * right).sum()
}

pub fn g1_generator() -> &'static Multiples<G1> {
    static TABLE: OnceLock<Vec<Multiples<G1>>> = OnceLock::new();
    &TABLE.get_or_init(|| Multiples::combs(&[G1::generator()]))[0]
}

pub fn g2_generator() -> &'static Multiples<G2> {
    static TABLE: OnceLock<Vec<Multiples<G2>>> = OnceLock::new();
    &TABLE.get_or_init(|| Multiples::combs(&[G2::generator()]))[0]
}

pub fn gt_generator() -> Gt {
    Bls12_381::pairing(G1::generator(), G2::generator()).0
}

pub fn hash_to_g1(message: &[u8], tag: &[u8]) -> G1 {
    type Hasher = MapToCurveBasedHasher<
        G1,
        ark_ff::field_hashers::DefaultFieldHasher<sha2::Sha256>,
        WBMap<ark_bls12_381::g1::Config>,
    >;
    Hasher::new(tag).and_then(|hasher| hasher.hash(message)).expect("the map is total").into()
}

pub struct Lines(G2Affine);

impl Lines {
    pub fn new(point: &OnCurve<G2Affine>) -> Option<Self> {
        point.in_group().map(Self)
    }
}

pub fn pairing_product(
    prepared: &[(&G1Affine, &Lines)],
    fresh: &[(&G1Affine, &OnCurve<G2Affine>)],
) -> Option<Zeroizing<Gt>> {
    let mut pairs: (Vec<G1Affine>, Vec<G2Affine>) = prepared.iter().map(|(p, q)| (**p, q.0)).unzip();
    for (p, q) in fresh {
        pairs.extend([(**p, q.in_group()?)]);
    }
    Some(Zeroizing::new(Bls12_381::multi_pairing(pairs.0, pairs.1).0))
}

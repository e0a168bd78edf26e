//! Scalars and group elements as bytes: big-endian, points uncompressed in the Zcash encoding.

use ark_bls12_381::{Fq, Fq2, Fq6, Fq12, g1, g2};
use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{BigInt, Field, Fp, FpConfig, PrimeField};
use zeroize::{Zeroize, Zeroizing};

use super::chain::are_in_g1;
use super::lanes::padded;
use super::simd::LANES;
use super::{Gt, Lines};
use crate::wire::Element;

pub const NOT_IN_GROUP: &str = "an element is outside its group";
const INFINITY_FLAG: u8 = 0x40;

/// A point that is on its curve and is not the identity, but may lie outside the prime-order subgroup.
#[derive(Clone, Copy, Default, Zeroize)]
pub struct OnCurve<P>(pub(super) P);

/// A point whose subgroup can be checked.
pub trait Subgroup: Copy + Zeroize {
    fn are_in_group(points: &[Self]) -> bool;
}

impl Subgroup for Affine<g1::Config> {
    fn are_in_group(points: &[Self]) -> bool {
        are_in_g1(points)
    }
}

impl Subgroup for Affine<g2::Config> {
    fn are_in_group(points: &[Self]) -> bool {
        points.chunks(LANES).all(|points| Lines::new(&padded(points).map(OnCurve)).is_some())
    }
}

/// The points, if each is in its group. Four take as long as one.
pub fn in_group<P: Subgroup>(points: &[OnCurve<P>]) -> Option<Zeroizing<Vec<P>>> {
    let points: Zeroizing<Vec<P>> = Zeroizing::new(points.iter().map(|point| point.0).collect());
    P::are_in_group(&points).then_some(points)
}

impl<P> From<P> for OnCurve<P> {
    fn from(point: P) -> Self {
        Self(point)
    }
}

pub fn integer_from_be_bytes<const N: usize>(bytes: &[u8]) -> BigInt<N> {
    let (words, _) = bytes.as_chunks();
    BigInt(std::array::from_fn(|i| u64::from_be_bytes(words[N - 1 - i])))
}

impl<C: FpConfig<N>, const N: usize> Element for Fp<C, N> {
    const BYTES: usize = 8 * N;

    #[inline(never)]
    fn decode(bytes: &[u8]) -> Result<Self, &'static str> {
        Self::from_bigint(integer_from_be_bytes(bytes)).ok_or("a number is out of range")
    }

    #[inline(never)]
    fn encode(&self, out: &mut Vec<u8>) {
        self.into_bigint().0.iter().rev().for_each(|word| out.extend(word.to_be_bytes()));
    }
}

impl Element for Fq2 {
    const BYTES: usize = 2 * Fq::BYTES;

    #[inline(never)]
    fn decode(bytes: &[u8]) -> Result<Self, &'static str> {
        decode_parts(bytes).map(|[c1, c0]| Self::new(c0, c1))
    }

    #[inline(never)]
    fn encode(&self, out: &mut Vec<u8>) {
        [self.c1, self.c0].iter().for_each(|part| part.encode(out));
    }
}

impl Element for Fq12 {
    const BYTES: usize = 6 * Fq2::BYTES;

    #[inline(never)]
    fn decode(bytes: &[u8]) -> Result<Self, &'static str> {
        let [f, e, d, c, b, a] = decode_parts(bytes)?;
        let element = Self::new(Fq6::new(a, b, c), Fq6::new(d, e, f));
        // Under a public key made of ones, anyone could read every message.
        (element != Self::ONE && Gt::new(&element).is_in_group_vartime()).then_some(element).ok_or(NOT_IN_GROUP)
    }

    #[inline(never)]
    fn encode(&self, out: &mut Vec<u8>) {
        [self.c1, self.c0].iter().flat_map(|half| [half.c2, half.c1, half.c0]).for_each(|part| part.encode(out));
    }
}

impl<C: SWCurveConfig<BaseField: Element>> Element for OnCurve<Affine<C>> {
    const BYTES: usize = 2 * C::BaseField::BYTES;

    /// Any flag bit puts `x` out of range. That refuses the identity, which no honest key or ciphertext holds.
    #[inline(never)]
    fn decode(bytes: &[u8]) -> Result<Self, &'static str> {
        let [x, y] = decode_parts(bytes)?;
        let point = Affine::new_unchecked(x, y);
        (!point.is_zero() && point.is_on_curve()).then_some(Self(point)).ok_or("a point is not on the curve")
    }

    #[inline(never)]
    fn encode(&self, out: &mut Vec<u8>) {
        let start = out.len();
        self.0.x.encode(out);
        self.0.y.encode(out);
        out[start] |= INFINITY_FLAG * u8::from(self.0.is_zero());
    }
}

fn decode_parts<T: Element, const N: usize>(bytes: &[u8]) -> Result<[T; N], &'static str> {
    let mut parts = [T::default(); N];
    for (part, bytes) in parts.iter_mut().zip(bytes.chunks_exact(T::BYTES)) {
        *part = T::decode(bytes)?;
    }
    Ok(parts)
}

//! The base field, shaped for WebAssembly, whose widest product is 64 bits.
//!
//! An element is 14 signed limbs of 28 bits, in Montgomery form with `R = 2^392`. The spare bits let sums skip their
//! carries, and let many products share one reduction. Nothing here branches on a value or indexes by one.
//!
//! Overflow is ruled out by a *bound* on every value. Bounds depend on the formula and not on the data. Debug builds
//! carry them in a spare lane and check them, so one run of a formula proves it for all inputs.

use std::array::from_fn;
use std::ops::{Add, Mul, Neg, Sub};

use ark_bls12_381::Fq;
use ark_ff::{BigInt, Field};
use zeroize::Zeroize;

use super::columns::{self, BITS, Columns, HALF, LIMBS, Limbs, MASK, P, unpack, unrolled};

/// With bound `m <= 15`: each limb is at most `m 2^27` in size, and the whole at most `2.1 m p`.
/// Reduction gives bound 1; sums and differences add bounds.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct Fp(Limbs);

/// Unreduced products, as 27 columns modulo `2^64`. A product's bound is the product of its factors' bounds.
/// With bound `w <= 32`, a column and its share of the reduction stay within `(w + 4) 14 2^54 < 2^63`,
/// and the result within `2p + w (2.1 p)^2 / R < 2.1 p`.
#[repr(align(16))]
pub struct Wide(Columns);

const BOUND: usize = 15;
const WIDE_BOUND: usize = 27;
const TRACK: bool = cfg!(debug_assertions);

impl Fp {
    pub const ZERO: Self = Self([0; 16]).bounded(1);
    pub const ONE: Self = Self::new(Fq::ONE);

    /// arkworks has `R = 2^384`.
    #[inline(never)]
    pub const fn new(element: Fq) -> Self {
        Self(unpack(element.0)).times(1 << 8)
    }

    #[inline(never)]
    pub fn to_ark(self) -> Fq {
        let mut value = (self * const { Self(unpack(Fq::R)).bounded(2) }).times(1).carried();
        let if_negative = (value + Self(P)).carried();
        value.assign_if(std::hint::black_box(value.0[LIMBS - 1] >> 31), &if_negative);
        let mut words = [0; 7];
        for (i, &limb) in value.0[..LIMBS].iter().enumerate() {
            let shifted = (limb as u128) << (i * BITS % 64);
            words[i * BITS / 64] |= shifted as u64;
            words[i * BITS / 64 + 1] |= (shifted >> 64) as u64;
        }
        Fq::new_unchecked(BigInt(from_fn(|i| words[i])))
    }

    /// Multiplies by `factor <= 256` and brings the result within `p`, with bound 1, for far less than a product costs.
    #[inline(never)]
    pub const fn times(&self, factor: i64) -> Self {
        let quotient = (factor * self.0[LIMBS - 1] as i64 * ((1 << 32) / P[LIMBS - 1] as i64) + (1 << 31)) >> 32;
        let (mut limbs, mut carry, mut i) = ([0; 16], 0, 0);
        while i < LIMBS {
            carry += factor * self.0[i] as i64 - quotient * P[i] as i64 + HALF;
            limbs[i] = ((carry & MASK) - HALF) as i32;
            carry >>= BITS;
            i += 1;
        }
        Self(limbs).bounded(1)
    }

    #[inline(never)]
    pub fn product(&self, other: &Self) -> Self {
        Self::reduced(columns::product(&self.0, &other.0), self.bound() * other.bound())
    }

    #[inline(never)]
    pub fn square(&self) -> Self {
        Self::reduced(columns::square(&self.0), self.bound().pow(2))
    }

    #[inline(never)]
    pub fn wide(&self, other: &Self) -> Wide {
        Wide(columns::wide_product(&self.0, &other.0)).bounded(self.bound() * other.bound())
    }

    #[inline(never)]
    pub fn wide_square(&self) -> Wide {
        Wide(columns::wide_square(&self.0)).bounded(self.bound().pow(2))
    }

    /// `self^2 - other^2`, for one product.
    #[inline(always)]
    pub fn difference_of_squares(&self, other: &Self) -> Wide {
        (*self + *other).wide(&(*self - *other)).bounded(self.bound().pow(2) + other.bound().pow(2))
    }

    /// `mask` is all ones to assign, or zero to leave `self` as it is.
    #[inline(always)]
    pub fn assign_if(&mut self, mask: i32, other: &Self) {
        *self = Self(unrolled!(i < 16 => self.0[i] & !mask | other.0[i] & mask));
    }

    /// Limbs in `[0, 2^28)`, with the sign in the last.
    fn carried(mut self) -> Self {
        for i in 1..LIMBS {
            self.0[i] += self.0[i - 1] >> BITS;
            self.0[i - 1] &= MASK as i32;
        }
        self
    }

    #[inline(always)]
    const fn bounded(mut self, bound: i32) -> Self {
        if TRACK {
            assert!(bound <= 15, "limbs could overflow");
            self.0[BOUND] = bound;
        }
        self
    }

    #[inline(always)]
    fn bound(&self) -> i64 {
        if TRACK { self.0[BOUND].into() } else { 0 }
    }

    #[inline(always)]
    fn reduced(limbs: Limbs, wide_bound: i64) -> Self {
        debug_assert!((1..=32).contains(&wide_bound), "columns could overflow");
        Self(limbs).bounded(1)
    }
}

impl Zeroize for Fp {
    #[inline(never)]
    fn zeroize(&mut self) {
        self.0.zeroize();
    }
}

impl Add for Fp {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(unrolled!(i < 16 => self.0[i] + other.0[i])).bounded(self.0[BOUND] + other.0[BOUND])
    }
}

impl Neg for Fp {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(unrolled!(i < 16 => -self.0[i])).bounded(self.0[BOUND])
    }
}

impl Sub for Fp {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Fp {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.product(&other)
    }
}

impl Wide {
    #[inline(never)]
    pub fn plus(&self, other: &Self) -> Self {
        Self(unrolled!(k < 28 => self.0[k] + other.0[k]))
    }

    #[inline(never)]
    pub fn minus(&self, other: &Self) -> Self {
        Self(unrolled!(k < 28 => self.0[k] - other.0[k])).bounded((self.0[WIDE_BOUND] + other.0[WIDE_BOUND]).0)
    }

    /// Takes out two of the terms that make up `self`, as Karatsuba does. Their bounds go with them.
    #[inline(never)]
    pub fn without(&self, first: &Self, second: &Self) -> Self {
        Self(unrolled!(k < 28 => self.0[k] - first.0[k] - second.0[k]))
    }

    #[inline(never)]
    pub fn reduce(&self) -> Fp {
        Fp::reduced(columns::reduce(&self.0), self.0[WIDE_BOUND].0)
    }

    #[inline(always)]
    fn bounded(mut self, bound: i64) -> Self {
        if TRACK {
            self.0[WIDE_BOUND].0 = bound;
        }
        self
    }
}

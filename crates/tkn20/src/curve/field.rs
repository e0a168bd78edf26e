//! The base field, shaped for WebAssembly: four elements at a time, since its vectors multiply faster than its scalars.
//!
//! An element is 14 signed limbs of 28 bits, in Montgomery form with `R = 2^392`. The spare bits let sums skip their
//! carries, and let many products share one reduction. Nothing here branches on a value or indexes by one.
//!
//! Overflow is ruled out by a *bound* on every value. Bounds depend on the formula and not on the data. Debug builds
//! carry them and check them, so one run of a formula proves it for all inputs.

use std::array::from_fn;
use std::hint::black_box;
use std::ops::{Add, Mul, Neg, Sub};

use ark_bls12_381::Fq;
use ark_ff::{BigInt, Field, MontFp};
use zeroize::DefaultIsZeroes;

use super::columns::{self, BITS, Columns, HALF, LIMBS, Limbs, MASK, P, splat, unpack, unrolled};
use super::inversion::divide;
use super::lanes::Mask;
use super::simd::{LANES, Limb, Pair, operators};

/// Four elements. With bound `m <= 15`: each limb is at most `m 2^27` in size, any two differ by less than `m 2^28`,
/// and the whole is at most `2.1 m p`. Reduction gives bound 1; sums and differences add bounds.
#[derive(Clone, Copy)]
pub struct Fp(Limbs, Bound);

/// Unreduced products, as 27 columns modulo `2^64`. A product's bound is the product of its factors' bounds.
/// With bound `w <= 32`, a column and its share of the reduction stay within `(w + 4) 14 2^54 < 2^63`,
/// and the result within `2p + w (2.1 p)^2 / R < 2.1 p`.
pub struct Wide(Columns, [Bound; TERMS]);

/// One vector of a `Wide`. A formula over many products runs a term at a time, so it passes over memory only once.
#[derive(Clone, Copy)]
pub struct Term(Pair, Bound);

pub const TERMS: usize = 2 * (2 * LIMBS - 1);

/// Empty in release builds.
#[derive(Clone, Copy)]
struct Bound([i32; cfg!(debug_assertions) as usize]);

/// arkworks has `R = 2^384`.
const RADIX_RATIO: i32 = 1 << 8;

impl Fp {
    pub const ZERO: Self = Self::bounded(splat([0; LIMBS]), 1);
    pub const ONE: Self = Self::constant(Fq::ONE);
    pub const ONE_IN_FIRST_LANE: Self =
        Self::bounded(unrolled!(i < 14 => Limb::new([montgomery(Fq::ONE)[i], 0, 0, 0])), 1);

    #[inline(never)]
    pub fn new(elements: [Fq; LANES]) -> Self {
        let lanes = elements.map(|element| unpack(element.0));
        // The limbs are not yet centred, but `times` needs only the size of the whole.
        Self::bounded(from_fn(|i| Limb::new(lanes.map(|limbs| limbs[i]))), 1).times(RADIX_RATIO)
    }

    /// The same element in every lane.
    pub const fn constant(element: Fq) -> Self {
        Self::bounded(splat(montgomery(element)), 1)
    }

    #[inline(never)]
    pub fn to_ark(self) -> [Fq; LANES] {
        let limbs = (self * const { Self::bounded(splat(unpack(Fq::R)), 2) }).times(1).0.map(Limb::lanes);
        from_fn(|lane| {
            let is_negative = black_box(limbs.iter().fold(0, |carry, limb| (carry + limb[lane]) >> BITS));
            let (mut words, mut carry) = ([0; 7], 0);
            for i in 0..LIMBS {
                carry = (carry >> BITS) + limbs[i][lane] + (P[i] & is_negative);
                let shifted = ((carry & MASK) as u128) << (i * BITS % 64);
                words[i * BITS / 64] |= shifted as u64;
                words[i * BITS / 64 + 1] |= (shifted >> 64) as u64;
            }
            Fq::new_unchecked(BigInt(from_fn(|i| words[i])))
        })
    }

    /// Multiplies by `factor <= 256 / bound` for far less than a product costs. The result has bound 1, and is smaller
    /// than `p`.
    #[inline(always)]
    pub fn times(&self, factor: i32) -> Self {
        debug_assert!(factor * self.1.get() <= 256, "the quotient could be wrong");
        Self::written(1, |out| columns::small_multiple(out, &self.0, factor))
    }

    /// Zero gives zero.
    pub fn inverse(&self) -> Self {
        // `R^2 / (a R)` is the Montgomery form of `1 / a`.
        const R: Fp = Fp::constant(MontFp!(
            "841507118384846930603904782286659577068546992854475957976608454345014266374498126479335845418930671003198667881656"
        ));
        Self::bounded(divide(&R.0, &self.times(1).0), 11).times(1)
    }

    /// Below `p`, zero has only one form.
    #[inline(never)]
    pub fn is_zero(&self) -> Mask {
        let limbs = self.times(1).0.map(Limb::lanes);
        Mask::new(|lane| limbs.iter().fold(0, |bits, limb| bits | limb[lane]) == 0)
    }

    #[inline(always)]
    pub fn wide(&self, other: &Self) -> Wide {
        let mut product = Wide::ZERO;
        product.set_product(self, other);
        product
    }

    #[inline(always)]
    pub fn wide_square(&self) -> Wide {
        let mut square = Wide::ZERO;
        square.set_square(self);
        square
    }

    /// `self^2 - other^2`, for one product.
    #[inline(always)]
    pub fn difference_of_squares(&self, other: &Self) -> Wide {
        let mut product = (*self + *other).wide(&(*self - *other));
        product.1 = [Bound::new(self.1.get().pow(2) + other.1.get().pow(2)); _];
        product
    }

    #[inline(always)]
    pub fn set_reduced(&mut self, wide: &Wide) {
        debug_assert!(wide.1.iter().all(|bound| (1..=32).contains(&bound.get())), "columns could overflow");
        columns::reduce(&mut self.0, &wide.0);
        self.1 = Bound::new(1);
    }

    /// Multiplies the limbs, and so the bound.
    #[inline(never)]
    pub fn scale(&mut self, factor: i32) {
        let _ = unrolled!(i < 14 => self.0[i] = self.0[i].wrapping_mul(Limb::splat(factor)));
        self.1 = Bound::of_limbs(factor * self.1.get());
    }

    #[inline(never)]
    pub fn subtract(&mut self, other: &Self) {
        let _ = unrolled!(i < 14 => self.0[i] = self.0[i] - other.0[i]);
        self.1 = Bound::of_limbs(self.1.get() + other.1.get());
    }

    /// Copies the chosen lanes of `other`.
    #[inline(never)]
    pub fn blend(&mut self, Mask(mask): Mask, other: &Self) {
        let _ = unrolled!(i < 14 => self.0[i] = self.0[i] ^ (self.0[i] ^ other.0[i]) & mask);
        self.1 = Bound::new(self.1.get().max(other.1.get()));
    }

    /// Copies lane `order[i]` of `other` to each lane `i`.
    #[inline(never)]
    pub fn rearrange(&mut self, order: [usize; LANES], other: &Self) {
        *self = Self(unrolled!(i < 14 => other.0[i].rearranged(order)), other.1);
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self::written(self.1.get() + other.1.get(), |out| columns::add(out, &self.0, &other.0))
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        Self::written(self.1.get() + other.1.get(), |out| columns::subtract(out, &self.0, &other.0))
    }

    /// The optimiser sees that `write` fills every limb, and drops the zeros.
    #[inline(always)]
    fn written(bound: i32, write: impl FnOnce(&mut Limbs)) -> Self {
        let mut result = Self::bounded([Limb::splat(0); _], bound);
        write(&mut result.0);
        result
    }

    #[inline(always)]
    const fn bounded(limbs: Limbs, bound: i32) -> Self {
        Self(limbs, Bound::of_limbs(bound))
    }
}

impl Default for Fp {
    fn default() -> Self {
        Self::ZERO
    }
}

impl DefaultIsZeroes for Fp {}

operators! {
    Add add(a: Fp, b) -> Fp = a.plus(&b);
    Sub sub(a: Fp, b) -> Fp = a.minus(&b);
    Mul mul(a: Fp, b) -> Fp = a.wide(&b).reduce();
    Add add(a: Term, b) -> Term = Term(a.0 + b.0, Bound::new(a.1.get() + b.1.get()));
    Sub sub(a: Term, b) -> Term = Term(a.0 - b.0, Bound::new(a.1.get() + b.1.get()));
}

impl Neg for Fp {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        const { Self::bounded(Self::ZERO.0, 0) }.minus(&self)
    }
}

impl Wide {
    pub const ZERO: Self = Self([columns::ZERO.0; _], [Bound::new(0); _]);

    /// Each factor's bound is at most 8.
    #[inline(always)]
    pub fn set_product(&mut self, a: &Fp, b: &Fp) {
        debug_assert!(a.1.get().max(b.1.get()) <= 8, "differences of limbs could overflow");
        columns::product(&mut self.0, &a.0, &b.0);
        self.1 = [Bound::new(a.1.get() * b.1.get()); _];
    }

    #[inline(always)]
    pub fn set_square(&mut self, a: &Fp) {
        columns::square(&mut self.0, &a.0);
        self.1 = [Bound::new(a.1.get().pow(2)); _];
    }

    #[inline(always)]
    pub fn get(&self, k: usize) -> Term {
        Term(self.0.as_flattened()[k], self.1[k])
    }

    #[inline(always)]
    pub fn set(&mut self, k: usize, term: Term) {
        Term(self.0.as_flattened_mut()[k], self.1[k]) = term;
    }

    #[inline(never)]
    pub fn add(&mut self, other: &Self) {
        (0..TERMS).for_each(|k| self.set(k, self.get(k) + other.get(k)));
    }

    #[inline(never)]
    pub fn subtract(&mut self, other: &Self) {
        (0..TERMS).for_each(|k| self.set(k, self.get(k) - other.get(k)));
    }

    #[inline(always)]
    pub fn reduce(&self) -> Fp {
        let mut reduced = Fp::ZERO;
        reduced.set_reduced(self);
        reduced
    }
}

impl Term {
    /// Zero, to be added where a formula's true bound exceeds the one that is counted.
    #[inline(always)]
    pub fn slack(bound: i32) -> Self {
        Self(columns::ZERO.0[0], Bound::new(bound))
    }

    /// Takes out two of the products that make up `self`, as Karatsuba does. Their bounds go with them, so they must
    /// be products of the very same limbs, and not only of equal elements.
    #[inline(always)]
    pub fn without(self, first: Self, second: Self) -> Self {
        Self(self.0 - first.0 - second.0, Bound::new(self.1.get() - first.1.get() - second.1.get()))
    }
}

impl Bound {
    #[inline(always)]
    const fn new(bound: i32) -> Self {
        Self([bound; _])
    }

    #[inline(always)]
    const fn of_limbs(bound: i32) -> Self {
        debug_assert!(bound <= 15, "limbs could overflow");
        Self::new(bound)
    }

    #[inline(always)]
    fn get(self) -> i32 {
        self.0.iter().sum()
    }
}

/// What `Fp::new` does, for the compiler, which cannot run vector instructions.
const fn montgomery(element: Fq) -> [i32; LIMBS] {
    let (limbs, mut carry) = (unpack(element.0), 0);
    let quotient = (limbs[LIMBS - 1] * RADIX_RATIO / P[LIMBS - 1]) as i64;
    unrolled!(i < 14 => {
        carry = (carry >> BITS) + limbs[i] as i64 * RADIX_RATIO as i64 - quotient * P[i] as i64 + HALF as i64;
        (carry as i32 & MASK) - HALF
    })
}

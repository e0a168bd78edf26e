//! The base field, shaped for WebAssembly, whose widest product is 64 bits.
//!
//! An element is 14 signed limbs of 28 bits, in Montgomery form with `R = 2^392`. The spare bits let sums skip their
//! carries, and let many products share one reduction. Nothing here branches on a value or indexes by one.
//!
//! Overflow is ruled out by a *bound* on every value. Bounds depend on the formula and not on the data. Debug builds
//! carry them in a spare lane and check them, so one run of a formula proves it for all inputs.

use std::array::from_fn;
use std::num::Wrapping;
use std::ops::{Add, Mul, Neg, Sub};

use ark_bls12_381::Fq;
use ark_ff::{BigInt, Field, PrimeField};
use zeroize::Zeroize;

/// With bound `m <= 15`: each limb is at most `m 2^27` in size, and the whole at most `2.1 m p`.
/// Reduction gives bound 1; sums and differences add bounds.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct Fp([i32; 16]);

/// Unreduced products, as 27 columns modulo `2^64`. A product's bound is the product of its factors' bounds.
/// With bound `w <= 32`, a column and its share of the reduction stay within `(w + 4) 14 2^54 < 2^63`,
/// and the result within `2p + w (2.1 p)^2 / R < 2.1 p`.
#[repr(align(16))]
pub struct Wide([Word; 28]);

type Word = Wrapping<i64>;

const LIMBS: usize = 14;
const BITS: usize = 28;
const MASK: i64 = (1 << BITS) - 1;
const HALF: i64 = 1 << (BITS - 1);
const BOUND: usize = 15;
const WIDE_BOUND: usize = 27;
const TRACK: bool = cfg!(debug_assertions);
const P: Fp = unpack(Fq::MODULUS);
/// `1 / 2^28` modulo `p`, as a plain number.
const INVERSE_RADIX: Fp = unpack(BigInt!(
    "0x19fc31b1fd61c2b446325598bbef9c7a5de40cc3f43940de3a59f5961f5b36c7b6b818f8f152c07e7a4c203d202faabb"
));
/// `-1 / p` modulo `2^64`.
const P_INVERSE: Word = Wrapping(Fq::INV as i64);

/// Runs the body for each column number. Loops that the compiler unrolls by itself get their sums in an order that
/// waits on the newest term first, and run a quarter slower.
macro_rules! each_column {
    ($k:ident => $body:block) => {
        each_column!($k $body 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26)
    };
    ($k:ident $body:block $($value:literal)+) => { $({ let $k: usize = $value; $body })+ };
}

/// Runs the body for each `i < j` with `i + j = k`.
macro_rules! each_pair {
    ($i:ident + $j:ident = $k:ident => $body:block) => {
        each_column!($i {
            if 2 * $i < $k && $k - $i < LIMBS {
                let $j = $k - $i;
                $body
            }
        } 0 1 2 3 4 5 6 7 8 9 10 11 12)
    };
}

impl Fp {
    pub const ZERO: Self = Self([0; 16]).bounded(1);
    pub const ONE: Self = Self::new(Fq::ONE);

    /// arkworks has `R = 2^384`.
    #[inline(never)]
    pub const fn new(element: Fq) -> Self {
        unpack(element.0).times(1 << 8)
    }

    #[inline(never)]
    pub fn to_ark(self) -> Fq {
        let mut value = (self * const { unpack(Fq::R) }).times(1).carried();
        let if_negative = (value + P).carried();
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
        let quotient = (factor * self.0[LIMBS - 1] as i64 * ((1 << 32) / P.0[LIMBS - 1] as i64) + (1 << 31)) >> 32;
        let (mut limbs, mut carry, mut i) = ([0; 16], 0, 0);
        while i < LIMBS {
            carry += factor * self.0[i] as i64 - quotient * P.0[i] as i64 + HALF;
            limbs[i] = ((carry & MASK) - HALF) as i32;
            carry >>= BITS;
            i += 1;
        }
        Self(limbs).bounded(1)
    }

    #[inline(never)]
    pub fn product(&self, other: &Self) -> Self {
        let (a, b, mut diagonals) = (self.words(), other.words(), Wrapping(0));
        let mut reduction = Reduction::new(self.bound() * other.bound());
        each_column!(k => { reduction.take(k, column(k, &a, &b, &mut diagonals)) });
        reduction.finish()
    }

    #[inline(never)]
    pub fn square(&self) -> Self {
        let a = self.words();
        let mut reduction = Reduction::new(self.bound().pow(2));
        each_column!(k => { reduction.take(k, square_column(k, &a)) });
        reduction.finish()
    }

    #[inline(never)]
    pub fn wide(&self, other: &Self) -> Wide {
        let (a, b, mut diagonals) = (self.words(), other.words(), Wrapping(0));
        let mut columns = [Wrapping(self.bound() * other.bound()); 28];
        each_column!(k => { columns[k] = column(k, &a, &b, &mut diagonals) });
        Wide(columns)
    }

    #[inline(never)]
    pub fn wide_square(&self) -> Wide {
        let (a, mut columns) = (self.words(), [Wrapping(self.bound().pow(2)); 28]);
        each_column!(k => { columns[k] = square_column(k, &a) });
        Wide(columns)
    }

    /// `self^2 - other^2`, for one product.
    #[inline(always)]
    pub fn difference_of_squares(&self, other: &Self) -> Wide {
        let mut wide = (*self + *other).wide(&(*self - *other));
        if TRACK {
            wide.0[WIDE_BOUND] = Wrapping(self.bound().pow(2) + other.bound().pow(2));
        }
        wide
    }

    /// `mask` is all ones to assign, or zero to leave `self` as it is.
    #[inline(always)]
    pub fn assign_if(&mut self, mask: i32, other: &Self) {
        *self = Self(from_fn(|i| self.0[i] & !mask | other.0[i] & mask));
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
    fn words(&self) -> [Word; LIMBS] {
        from_fn(|i| Wrapping(self.0[i].into()))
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
        Self(from_fn(|i| self.0[i] + other.0[i])).bounded(self.0[BOUND] + other.0[BOUND])
    }
}

impl Neg for Fp {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(from_fn(|i| -self.0[i])).bounded(self.0[BOUND])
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
        Self(from_fn(|k| self.0[k] + other.0[k]))
    }

    #[inline(never)]
    pub fn minus(&self, other: &Self) -> Self {
        Self(from_fn(|k| if TRACK && k == WIDE_BOUND { self.0[k] + other.0[k] } else { self.0[k] - other.0[k] }))
    }

    /// Takes out two of the terms that make up `self`, as Karatsuba does. Their bounds go with them.
    #[inline(never)]
    pub fn without(&self, first: &Self, second: &Self) -> Self {
        Self(from_fn(|k| self.0[k] - first.0[k] - second.0[k]))
    }

    #[inline(never)]
    pub fn reduce(&self) -> Fp {
        let mut reduction = Reduction::new(self.0[WIDE_BOUND].0);
        each_column!(k => { reduction.take(k, self.0[k]) });
        reduction.finish()
    }
}

/// Montgomery reduction, a column at a time. Each of the lowest 13 gives up a digit, which comes back one column higher
/// times `1 / 2^28` modulo `p`. That is quicker than waiting for a quotient digit, and adds less than `p` in all.
/// An ordinary step clears the 14th column, and adds as much again.
#[derive(Default)]
struct Reduction {
    digits: [Word; LIMBS],
    quotient: Word,
    diagonals: Word,
    carry: Word,
    limbs: [i32; 16],
}

impl Reduction {
    #[inline(always)]
    fn new(bound: i64) -> Self {
        debug_assert!((1..=32).contains(&bound), "columns could overflow");
        Self::default()
    }

    #[inline(always)]
    fn take(&mut self, k: usize, mut sum: Word) {
        if let Some(k) = k.checked_sub(1) {
            sum += column(k, &self.digits, &INVERSE_RADIX.words(), &mut self.diagonals);
        }
        if k >= LIMBS {
            sum += self.quotient * P.words()[k - (LIMBS - 1)] + Wrapping(HALF);
        }
        self.carry += sum;
        if k < LIMBS - 1 {
            self.digits[k] = self.carry & Wrapping(MASK);
        } else if k == LIMBS - 1 {
            self.quotient = (self.carry * P_INVERSE) & Wrapping(MASK);
            self.carry += self.quotient * P.words()[0];
        } else {
            self.limbs[k - LIMBS] = ((self.carry.0 & MASK) - HALF) as i32;
        }
        self.carry >>= BITS;
    }

    #[inline(always)]
    fn finish(mut self) -> Fp {
        let top = self.carry + column(2 * LIMBS - 2, &self.digits, &INVERSE_RADIX.words(), &mut self.diagonals);
        self.limbs[LIMBS - 1] = top.0 as i32;
        Fp(self.limbs).bounded(1)
    }
}

/// Column `k` of `a b`, for each `k` in turn, by Karatsuba of arbitrary degree (Weimerskirch and Paar). It takes 105
/// multiplications in place of 196: `a[i] b[j] + a[j] b[i] = (a[i] - a[j]) (b[j] - b[i]) + a[i] b[i] + a[j] b[j]`.
#[inline(always)]
fn column(k: usize, a: &[Word; LIMBS], b: &[Word; LIMBS], diagonals: &mut Word) -> Word {
    let diagonal = a[k % LIMBS] * b[k % LIMBS];
    *diagonals += if k < LIMBS { diagonal } else { -diagonal };
    let mut sum = *diagonals;
    each_pair!(i + j = k => { sum += (a[i] - a[j]) * (b[j] - b[i]) });
    sum
}

#[inline(always)]
fn square_column(k: usize, a: &[Word; LIMBS]) -> Word {
    let mut sum = Wrapping(0);
    each_pair!(i + j = k => { sum += a[i] * a[j] });
    sum + sum + if k.is_multiple_of(2) { a[k / 2] * a[k / 2] } else { Wrapping(0) }
}

const fn unpack(BigInt(words): BigInt<6>) -> Fp {
    let (mut limbs, mut i) = ([0; 16], 0);
    while i < LIMBS {
        let word = i * BITS / 64;
        let above = if word < 5 { words[word + 1] } else { 0 };
        limbs[i] = ((((above as u128) << 64 | words[word] as u128) >> (i * BITS % 64)) as i64 & MASK) as i32;
        i += 1;
    }
    Fp(limbs).bounded(2)
}

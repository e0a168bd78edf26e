//! `Fp2 = Fp[u] / (u^2 + 1)`, and what the two curves need of their fields.

use std::ops::{Add, Mul, Neg, Sub};

use ark_bls12_381::{Fq, Fq2, g1};
use ark_ff::{BigInt, BigInteger, PrimeField};
use zeroize::Zeroize;

use super::field::{Fp, TERMS, Term, Wide};
use super::lanes::{Lanes, Mask};
use super::simd::{LANES, operators};

/// The field of a curve's coordinates: `Fp` for G1, `Fp2` for G2.
pub trait Coordinate:
    Lanes + Zeroize + Add<Output = Self> + Sub<Output = Self> + Neg<Output = Self> + Mul<Output = Self>
{
    /// An unreduced product, and square.
    type Wide;
    type WideSquare;
    /// arkworks' type for the same field, and its description of the curve over it.
    type Ark: ark_ff::Field;
    type Curve: ark_ec::short_weierstrass::SWCurveConfig<BaseField = Self::Ark>;
    const ZERO: Self;
    const ONE: Self;

    fn from_ark(elements: [Self::Ark; LANES]) -> Self;
    fn to_ark(self) -> [Self::Ark; LANES];
    fn is_zero(&self) -> Mask;
    fn wide(&self, other: &Self) -> Self::Wide;
    fn wide_square(&self) -> Self::WideSquare;
    fn reduce(product: &mut Self::Wide) -> Self;
    fn reduce_square(square: &Self::WideSquare) -> Self;
    fn reduce_sum(first: &mut Self::Wide, second: &Self::Wide) -> Self;
    /// Zero gives zero.
    fn inverse(&self) -> Self;
    /// Multiplies by three times the curve's constant. The result has bound 1.
    fn times_3b(&self) -> Self;
    /// Multiplies by the cube root of unity for which `(x, y) -> (root x, -y)` is multiplication by `z^2`.
    fn times_cube_root(&self) -> Self;

    #[inline(always)]
    fn square(&self) -> Self {
        Self::reduce_square(&self.wide_square())
    }
}

#[derive(Clone, Copy, Zeroize)]
pub struct Fp2(pub Fp, pub Fp);

/// The three products behind Karatsuba's `(a + b u)(c + d u)`: `a c`, `b d` and `(a + b)(c + d)`.
/// The first two are then reused to hold an unreduced result.
pub struct Wide2<Third = Wide>(Wide, Wide, Third);

/// See [`Term`].
#[derive(Clone, Copy)]
pub struct Term2(pub Term, pub Term);

const CUBE_ROOT: Fp = Fp::constant(g1::BETA);

impl Fp {
    /// `self^((p - 3) / 4)`, from which square roots follow. The exponent is public.
    pub fn inverse_root(&self) -> Self {
        const EXPONENT: BigInt<6> = Fq::MODULUS.divide_by_2_round_down().divide_by_2_round_down();
        let mut odd_powers = [*self; 16];
        let square = self.square();
        for i in 1..16 {
            odd_powers[i] = odd_powers[i - 1] * square;
        }
        let (mut power, mut end) = (Self::ONE, EXPONENT.num_bits() as usize);
        while end > 0 {
            // A zero bit, or a window of up to five bits that starts and ends with a one.
            let start = (end.saturating_sub(5)..end).find(|&bit| EXPONENT.get_bit(bit) && EXPONENT.get_bit(end - 1));
            let bits = start.unwrap_or(end - 1)..end;
            end = bits.start;
            let window = bits.rev().fold(0, |window, bit| {
                power = power.square();
                2 * window + usize::from(EXPONENT.get_bit(bit))
            });
            if window > 0 {
                power = power * odd_powers[window / 2];
            }
        }
        power
    }
}

impl Coordinate for Fp {
    type Wide = Wide;
    type WideSquare = Wide;
    type Ark = Fq;
    type Curve = g1::Config;
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn from_ark(elements: [Fq; LANES]) -> Self {
        Self::new(elements)
    }

    fn to_ark(self) -> [Fq; LANES] {
        self.to_ark()
    }

    fn is_zero(&self) -> Mask {
        self.is_zero()
    }

    #[inline(always)]
    fn wide(&self, other: &Self) -> Wide {
        self.wide(other)
    }

    #[inline(always)]
    fn wide_square(&self) -> Wide {
        self.wide_square()
    }

    #[inline(always)]
    fn reduce(product: &mut Wide) -> Self {
        product.reduce()
    }

    #[inline(always)]
    fn reduce_square(square: &Wide) -> Self {
        square.reduce()
    }

    #[inline(always)]
    fn reduce_sum(first: &mut Wide, second: &Wide) -> Self {
        first.add(second);
        first.reduce()
    }

    fn inverse(&self) -> Self {
        self.inverse()
    }

    #[inline(always)]
    fn times_3b(&self) -> Self {
        self.times(12)
    }

    fn times_cube_root(&self) -> Self {
        *self * CUBE_ROOT
    }
}

impl Fp2 {
    pub const fn constant(element: Fq2) -> Self {
        Self(Fp::constant(element.c0), Fp::constant(element.c1))
    }

    pub fn conjugate(&self) -> Self {
        Self(self.0, -self.1)
    }

    /// Multiplies by `xi = 1 + u`, on which the rest of the tower is built.
    #[inline(always)]
    pub fn times_xi(&self) -> Self {
        Self(self.0 - self.1, self.0 + self.1)
    }

    #[inline(always)]
    pub fn times(&self, factor: i32) -> Self {
        Self(self.0.times(factor), self.1.times(factor))
    }

    #[inline(always)]
    pub fn scaled(&self, factor: &Fp) -> Self {
        Wide2(self.0.wide(factor), self.1.wide(factor), ()).reduce()
    }
}

impl Coordinate for Fp2 {
    type Wide = Wide2;
    type WideSquare = Wide2<()>;
    type Ark = Fq2;
    type Curve = ark_bls12_381::g2::Config;
    const ZERO: Self = Self(Fp::ZERO, Fp::ZERO);
    const ONE: Self = Self(Fp::ONE, Fp::ZERO);

    fn from_ark(elements: [Fq2; LANES]) -> Self {
        Self(Fp::new(elements.map(|element| element.c0)), Fp::new(elements.map(|element| element.c1)))
    }

    fn to_ark(self) -> [Fq2; LANES] {
        let (real, imaginary) = (self.0.to_ark(), self.1.to_ark());
        std::array::from_fn(|lane| Fq2::new(real[lane], imaginary[lane]))
    }

    fn is_zero(&self) -> Mask {
        Mask(self.0.is_zero().0 & self.1.is_zero().0)
    }

    #[inline(never)]
    fn wide(&self, other: &Self) -> Wide2 {
        Wide2(self.0.wide(&other.0), self.1.wide(&other.1), (self.0 + self.1).wide(&(other.0 + other.1)))
    }

    /// Its terms are already set.
    #[inline(never)]
    fn wide_square(&self) -> Wide2<()> {
        Wide2(self.0.difference_of_squares(&self.1), (self.0 + self.0).wide(&self.1), ())
    }

    #[inline(always)]
    fn reduce(product: &mut Wide2) -> Self {
        product.finish();
        product.reduce()
    }

    #[inline(always)]
    fn reduce_square(square: &Wide2<()>) -> Self {
        square.reduce()
    }

    #[inline(never)]
    fn reduce_sum(first: &mut Wide2, second: &Wide2) -> Self {
        (0..TERMS).for_each(|k| first.set(k, first.product(k) + second.product(k)));
        first.reduce()
    }

    fn inverse(&self) -> Self {
        self.conjugate().scaled(&(self.0.square() + self.1.square()).inverse())
    }

    #[inline(always)]
    fn times_3b(&self) -> Self {
        self.times_xi().times(12)
    }

    /// G2 takes the other root, `-1 - root`.
    fn times_cube_root(&self) -> Self {
        self.scaled(&-(CUBE_ROOT + Fp::ONE))
    }
}

impl Wide2 {
    /// A term of the product, while nothing is set there.
    #[inline(always)]
    pub fn product(&self, k: usize) -> Term2 {
        let (real, imaginary) = (self.0.get(k), self.1.get(k));
        Term2(real - imaginary, self.2.get(k).without(real, imaginary))
    }

    /// Sets every term to the product's.
    #[inline(never)]
    pub fn finish(&mut self) {
        (0..TERMS).for_each(|k| self.set(k, self.product(k)));
    }
}

impl<Third> Wide2<Third> {
    #[inline(always)]
    pub fn set(&mut self, k: usize, term: Term2) {
        self.0.set(k, term.0);
        self.1.set(k, term.1);
    }

    /// A term that was set.
    #[inline(always)]
    pub fn get(&self, k: usize) -> Term2 {
        Term2(self.0.get(k), self.1.get(k))
    }

    /// Reduces the terms that were set.
    #[inline(never)]
    pub fn reduce(&self) -> Fp2 {
        Fp2(self.0.reduce(), self.1.reduce())
    }
}

impl Term2 {
    #[inline(always)]
    pub fn without(self, first: Self, second: Self) -> Self {
        Self(self.0.without(first.0, second.0), self.1.without(first.1, second.1))
    }

    #[inline(always)]
    pub fn times_xi(self) -> Self {
        Self(self.0 - self.1, self.0 + self.1)
    }
}

impl Lanes for Fp2 {
    #[inline(always)]
    fn zip(&mut self, other: &Self, visit: &impl Fn(&mut Fp, &Fp)) {
        visit(&mut self.0, &other.0);
        visit(&mut self.1, &other.1);
    }
}

operators! {
    Add add(a: Fp2, b) -> Fp2 = Fp2(a.0 + b.0, a.1 + b.1);
    Sub sub(a: Fp2, b) -> Fp2 = Fp2(a.0 - b.0, a.1 - b.1);
    Mul mul(a: Fp2, b) -> Fp2 = Fp2::reduce(&mut a.wide(&b));
    Add add(a: Term2, b) -> Term2 = Term2(a.0 + b.0, a.1 + b.1);
}

impl Neg for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

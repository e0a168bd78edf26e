//! `Fp2 = Fp[u] / (u^2 + 1)`, and what the two curves need of their fields.

use std::ops::{Add, Mul, Neg, Sub};

use ark_bls12_381::{Fq, Fq2, g1};
use ark_ff::{BigInt, BigInteger, PrimeField};
use zeroize::Zeroize;

use super::field::{Fp, Wide};

/// The field of a curve's coordinates: `Fp` for G1, `Fp2` for G2.
pub trait Coordinate:
    Copy + Zeroize + Select + Add<Output = Self> + Sub<Output = Self> + Neg<Output = Self> + Mul<Output = Self>
{
    type Wide: Unreduced<Self>;
    /// arkworks' type for the same field, and its description of the curve over it.
    type Ark: ark_ff::Field;
    type Curve: ark_ec::short_weierstrass::SWCurveConfig<BaseField = Self::Ark>;
    const ZERO: Self;
    const ONE: Self;

    fn from_ark(element: &Self::Ark) -> Self;
    fn to_ark(self) -> Self::Ark;
    fn wide(&self, other: &Self) -> Self::Wide;
    fn wide_square(&self) -> Self::Wide;
    fn square(&self) -> Self;
    /// Zero gives zero.
    fn inverse(&self) -> Self;
    /// Multiplies by three times the curve's constant. The result has bound 1.
    fn times_3b(&self) -> Self;
    /// Multiplies by the cube root of unity for which `(x, y) -> (root x, -y)` is multiplication by `z^2`.
    fn times_cube_root(&self) -> Self;

    fn is_zero_vartime(&self) -> bool {
        ark_ff::Zero::is_zero(&self.to_ark())
    }
}

/// See [`Wide`].
pub trait Unreduced<F> {
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn reduce(&self) -> F;
}

/// Assignment with no branch.
pub trait Select {
    /// `mask` is all ones to assign, or zero to leave `self` as it is.
    fn assign_if(&mut self, mask: i32, other: &Self);
}

#[derive(Clone, Copy, Zeroize)]
pub struct Fp2(pub Fp, pub Fp);

pub struct Wide2(Wide, Wide);

const CUBE_ROOT: Fp = Fp::new(g1::BETA);

impl Fp {
    /// `self^((p - 3) / 4)`, from which both inverses and square roots follow. The exponent is public.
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
    type Ark = Fq;
    type Curve = g1::Config;
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn from_ark(element: &Fq) -> Self {
        Self::new(*element)
    }

    fn to_ark(self) -> Fq {
        self.to_ark()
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
    fn square(&self) -> Self {
        self.square()
    }

    fn inverse(&self) -> Self {
        self.inverse_root().square().square() * *self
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
    pub const fn new(element: Fq2) -> Self {
        Self(Fp::new(element.c0), Fp::new(element.c1))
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
    pub fn times(&self, factor: i64) -> Self {
        Self(self.0.times(factor), self.1.times(factor))
    }

    #[inline(always)]
    pub fn scaled(&self, factor: &Fp) -> Self {
        Self(self.0.product(factor), self.1.product(factor))
    }
}

impl Coordinate for Fp2 {
    type Wide = Wide2;
    type Ark = Fq2;
    type Curve = ark_bls12_381::g2::Config;
    const ZERO: Self = Self(Fp::ZERO, Fp::ZERO);
    const ONE: Self = Self(Fp::ONE, Fp::ZERO);

    fn from_ark(element: &Fq2) -> Self {
        Self::new(*element)
    }

    fn to_ark(self) -> Fq2 {
        Fq2::new(self.0.to_ark(), self.1.to_ark())
    }

    #[inline(never)]
    fn wide(&self, other: &Self) -> Wide2 {
        let (real, imaginary) = (self.0.wide(&other.0), self.1.wide(&other.1));
        let all = (self.0 + self.1).wide(&(other.0 + other.1));
        Wide2(real.minus(&imaginary), all.without(&real, &imaginary))
    }

    #[inline(never)]
    fn wide_square(&self) -> Wide2 {
        Wide2(self.0.difference_of_squares(&self.1), (self.0 + self.0).wide(&self.1))
    }

    #[inline(never)]
    fn square(&self) -> Self {
        Self(self.0.difference_of_squares(&self.1).reduce(), (self.0 + self.0) * self.1)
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
    #[inline(always)]
    pub fn without(&self, first: &Self, second: &Self) -> Self {
        Self(self.0.without(&first.0, &second.0), self.1.without(&first.1, &second.1))
    }

    #[inline(always)]
    pub fn times_xi(&self) -> Self {
        Self(self.0.minus(&self.1), self.0.plus(&self.1))
    }
}

impl Unreduced<Fp> for Wide {
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        self.plus(other)
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.minus(other)
    }

    #[inline(always)]
    fn reduce(&self) -> Fp {
        self.reduce()
    }
}

impl Unreduced<Fp2> for Wide2 {
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self(self.0.plus(&other.0), self.1.plus(&other.1))
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        Self(self.0.minus(&other.0), self.1.minus(&other.1))
    }

    #[inline(always)]
    fn reduce(&self) -> Fp2 {
        Fp2(self.0.reduce(), self.1.reduce())
    }
}

impl Select for Fp {
    #[inline(always)]
    fn assign_if(&mut self, mask: i32, other: &Self) {
        self.assign_if(mask, other);
    }
}

impl Select for Fp2 {
    #[inline(always)]
    fn assign_if(&mut self, mask: i32, other: &Self) {
        self.0.assign_if(mask, &other.0);
        self.1.assign_if(mask, &other.1);
    }
}

impl Add for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Neg for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl Mul for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.wide(&other).reduce()
    }
}

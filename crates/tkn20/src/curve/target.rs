//! The pairing's target group, within `Fp12 = Fp4[w] / (w^3 - s)` over `Fp4 = Fp2[s] / (s^2 - xi)`.
//!
//! There is only ever one such element to work on, so here the lanes share it.

use ark_bls12_381::{Fq6, Fq6Config, Fq12, Fq12Config};
use ark_ff::{Field, Fp6Config, Fp12Config};
use zeroize::{Zeroize, Zeroizing};

use super::columns::unrolled;
use super::coordinate::{Coordinate, Fp2, Term2};
use super::field::{Fp, TERMS};
use super::group::{Group, minus_z_bits};
use super::lanes::{Lanes, Mask};
use super::simd::LANES;
use super::tower::Fp12;

/// One element: lane `i` holds the coefficient of `w^i`, with bound 1. The last lane is spare.
#[derive(Clone, Copy, Zeroize)]
pub struct Gt(Fp4);

type Fp4 = [Fp2; 2];

/// `xi^((p - 1) / 6)` and its square: what the Frobenius map does to `w` and to `v = w^2`.
pub const FROBENIUS_W: Fp2 = Fp2::constant(Fq12Config::FROBENIUS_COEFF_FP12_C1[1]);
pub const FROBENIUS_V: Fp2 = Fp2::constant(Fq6Config::FROBENIUS_COEFF_FP6_C1[1]);

/// For each coefficient, the other two.
const OTHERS: [[usize; LANES]; 2] = [[1, 0, 0, 3], [2, 1, 2, 3]];
/// Where the square of each coefficient lands.
const SQUARES: [usize; LANES] = [0, 2, 1, 3];

impl Gt {
    pub fn new(element: &Fq12) -> Self {
        let Fq12 { c0, c1 } = element;
        Self([[c0.c0, c1.c0, c0.c1, c0.c0], [c1.c1, c0.c2, c1.c2, c1.c1]].map(Fp2::from_ark))
    }

    pub fn from_lane(elements: &Fp12, lane: usize) -> Self {
        let Fp12([a, b, c], [d, e, f]) = elements.rearranged([lane; LANES]);
        let mut coefficients = [a, e];
        coefficients.assign_if(Mask::lane(1), &[d, c]);
        coefficients.assign_if(Mask::lane(2), &[b, f]);
        Self(coefficients)
    }

    pub fn to_ark(self) -> Fq12 {
        let [[a, d, b, _], [e, c, f, _]] = self.0.map(Fp2::to_ark);
        Fq12::new(Fq6::new(a, b, c), Fq6::new(d, e, f))
    }

    /// Karatsuba: the products of like coefficients, then of the sums of each two.
    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        let sums =
            |[x, y]: &Fp4| unrolled!(i in 0 1 => [x, y][i].rearranged(OTHERS[0]) + [x, y][i].rearranged(OTHERS[1]));
        let like = product(&self.0, &other.0);
        let (all, parts) = (product(&sums(&self.0), &sums(&other.0)), sums(&like));
        let (mut cross, mut like) = ([all[0] - parts[0], all[1] - parts[1]], like.rearranged(SQUARES));
        times_s(&mut cross, 0);
        times_s(&mut like, 1);
        Self([(cross[0] + like[0]).times(1), (cross[1] + like[1]).times(1)])
    }

    /// Negates the odd powers of `w`, which raises to the power `p^6`.
    #[inline(never)]
    pub fn conjugate(&self) -> Self {
        let Self([x, y]) = self;
        let mut result = Self([*x, -*y]);
        result.0.assign_if(Mask::lane(1), &[-*x, *y]);
        result
    }

    /// The product of an element's images under the powers of `p^2` lies in `Fp2`.
    pub fn inverse(&self) -> Self {
        let half_norm = self.times(&self.conjugate());
        let image = half_norm.frobenius().frobenius();
        let others = image.times(&image.frobenius().frobenius()).times(&self.conjugate());
        let scale = self.times(&others).0[0].rearranged([0; LANES]).inverse();
        Self(others.0.map(|part| part * scale))
    }

    /// Raises to the power `p`.
    #[inline(never)]
    pub fn frobenius(&self) -> Self {
        let mut factor = Fp2::ONE;
        factor.assign_if(Mask::lane(1), &FROBENIUS_W);
        factor.assign_if(Mask::lane(2), &FROBENIUS_V);
        let [x, y] = &self.0;
        Self([x.conjugate() * factor, y.conjugate() * factor * FROBENIUS_V * FROBENIUS_W])
    }

    /// Holds only in the cyclotomic subgroup.
    pub fn power_minus_z(&self) -> Self {
        let mut power = *self;
        for multiply in minus_z_bits() {
            power.twice();
            if multiply {
                power = power.times(self);
            }
        }
        power
    }

    /// Scott, "A note on group membership tests for G1, G2 and GT on BLS pairing-friendly curves" (2021).
    pub fn is_in_group_vartime(&self) -> bool {
        let to_the_p2 = self.frobenius().frobenius();
        let is_one = |element: Self| element.to_ark() == Fq12::ONE;
        is_one(self.times(&self.conjugate()))
            && is_one(to_the_p2.frobenius().frobenius().times(self).times(&to_the_p2.conjugate()))
            && is_one(self.frobenius().times(&self.power_minus_z()))
    }
}

/// Doubling and negation hold only in the cyclotomic subgroup, which contains GT.
/// The lanes are one element, so they must all be given the same scalar.
impl Group for Gt {
    type Entry = Self;
    const IDENTITY: Self = Self([Fp2(Fp::ONE_IN_FIRST_LANE, Fp::ZERO), Fp2::ZERO]);

    /// Granger and Scott, "Faster squaring in the cyclotomic subgroup of sixth degree extensions" (2010).
    #[inline(never)]
    fn twice(&mut self) {
        let mut squares = square(&self.0).rearranged(SQUARES);
        times_s(&mut squares, 1);
        let conjugate = self.conjugate();
        let _ = unrolled!(i in 0 1 => {
            let difference = squares[i] - conjugate.0[i];
            self.0[i] = (difference + difference + squares[i]).times(1);
        });
    }

    fn plus(&self, other: &Self) -> Self {
        self.times(other)
    }

    fn negated(&self) -> Self {
        self.conjugate()
    }

    fn add_entry(&mut self, other: &Self) {
        *self = self.times(other);
    }

    fn negate_entry(entry: &Self) -> Self {
        entry.conjugate()
    }

    fn times_z_squared(entry: &Self) -> Self {
        entry.frobenius().frobenius()
    }

    fn to_entries(elements: &[Self]) -> Zeroizing<Vec<Self>> {
        Zeroizing::new(elements.to_vec())
    }
}

impl Lanes for Gt {
    fn zip(&mut self, other: &Self, visit: &impl Fn(&mut Fp, &Fp)) {
        self.0.zip(&other.0, visit);
    }
}

/// Multiplies one lane by `s`, which is where a product wraps round. It doubles the bound.
#[inline(never)]
fn times_s(element: &mut Fp4, lane: usize) {
    element.assign_if(Mask::lane(lane), &[element[1].times_xi(), element[0]]);
}

#[inline(never)]
fn product([a, b]: &Fp4, [c, d]: &Fp4) -> Fp4 {
    let mut products = [a.wide(c), b.wide(d), (*a + *b).wide(&(*c + *d))];
    for k in 0..TERMS {
        let [low, high] = karatsuba(unrolled!(i in 0 1 2 => products[i].product(k)));
        products[0].set(k, low);
        products[1].set(k, high);
    }
    [products[0].reduce(), products[1].reduce()]
}

#[inline(never)]
fn square([a, b]: &Fp4) -> Fp4 {
    let mut squares = [a.wide_square(), b.wide_square(), (*a + *b).wide_square()];
    for k in 0..TERMS {
        let [low, high] = karatsuba(unrolled!(i in 0 1 2 => squares[i].get(k)));
        squares[0].set(k, low);
        squares[1].set(k, high);
    }
    [squares[0].reduce(), squares[1].reduce()]
}

/// From the products of the low halves, of the high halves, and of their sums.
#[inline(always)]
fn karatsuba([low, high, all]: [Term2; 3]) -> [Term2; 2] {
    [low + high.times_xi(), all.without(low, high)]
}

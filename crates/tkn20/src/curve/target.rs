//! `Fp12 = Fp6[w] / (w^2 - v)` over `Fp6 = Fp2[v] / (v^3 - xi)`, and the pairing's target group within it.
//!
//! A whole product takes twelve reductions, one for each coefficient.

use std::array::from_fn;

use ark_bls12_381::{Fq6, Fq6Config, Fq12, Fq12Config};
use ark_ff::{Field, Fp6Config, Fp12Config};
use zeroize::{Zeroize, Zeroizing};

use super::coordinate::{Coordinate, Fp2, Select, Unreduced, Wide2};
use super::group::Group;

/// Every coefficient has bound 1.
#[derive(Clone, Copy, Zeroize)]
pub struct Fp12(pub Fp6, pub Fp6);

type Fp6 = [Fp2; 3];
type Wide6 = [Wide2; 3];

/// `xi^(i (p - 1) / 6)` for `i` of 1, 2 and 4: what the Frobenius map does to `w^i`.
pub const FROBENIUS_W: Fp2 = Fp2::new(Fq12Config::FROBENIUS_COEFF_FP12_C1[1]);
pub const FROBENIUS_V: Fp2 = Fp2::new(Fq6Config::FROBENIUS_COEFF_FP6_C1[1]);
const FROBENIUS_V2: Fp2 = Fp2::new(Fq6Config::FROBENIUS_COEFF_FP6_C2[1]);

impl Fp12 {
    pub const ONE: Self = Self([Fp2::ONE, Fp2::ZERO, Fp2::ZERO], [Fp2::ZERO; 3]);

    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        self.finish_product(other, &product(&self.1, &other.1))
    }

    /// As `times`, where `other` has no `w` term.
    #[inline(never)]
    pub fn times_sparse(&self, other: &Self) -> Self {
        let (Self(_, [a0, a1, a2]), Self(_, [_, b1, b2])) = (self, other);
        let (first, second) = (a1.wide(b1), a2.wide(b2));
        let cross = cross_terms([a1, a2], [b1, b2], [&first, &second]);
        self.finish_product(other, &[cross.times_xi(), a0.wide(b1).plus(&second.times_xi()), a0.wide(b2).plus(&first)])
    }

    /// Karatsuba, given the product of the high halves.
    #[inline(never)]
    fn finish_product(&self, other: &Self, high: &Wide6) -> Self {
        let low = product(&self.0, &other.0);
        let all = product(&sum(&self.0, &self.1), &sum(&other.0, &other.1));
        let middle = |i: usize| all[i].without(&low[i], &high[i]).reduce();
        Self(
            [low[0].plus(&high[2].times_xi()).reduce(), low[1].plus(&high[0]).reduce(), low[2].plus(&high[1]).reduce()],
            [middle(0), middle(1), middle(2)],
        )
    }

    #[inline(never)]
    pub fn square(&self) -> Self {
        let cross = product(&self.0, &self.1);
        let all = product(&sum(&self.0, &self.1), &sum(&self.0, &times_v(&self.1)));
        let low = |i: usize, shifted: &Wide2| all[i].without(&cross[i], shifted).reduce();
        let high = |i: usize| cross[i].plus(&cross[i]).reduce();
        Self([low(0, &cross[2].times_xi()), low(1, &cross[0]), low(2, &cross[1])], [high(0), high(1), high(2)])
    }

    pub fn conjugate(&self) -> Self {
        Self(self.0, self.1.map(|part| -part))
    }

    pub fn inverse(&self) -> Self {
        let [a, b, c] = self.times(&self.conjugate()).0;
        let adjugate = [a * a - b * c.times_xi(), c * c.times_xi() - a * b, b * b - a * c];
        let scale = product(&[a, b, c], &adjugate)[0].reduce().inverse();
        self.conjugate().times(&Self(adjugate.map(|part| part * scale), [Fp2::ZERO; 3]))
    }

    /// Raises to the power `p`.
    #[inline(never)]
    pub fn frobenius(&self) -> Self {
        let map = |[a, b, c]: &Fp6| [a.conjugate(), b.conjugate() * FROBENIUS_V, c.conjugate() * FROBENIUS_V2];
        Self(map(&self.0), map(&self.1).map(|part| part * FROBENIUS_W))
    }

    /// Scott, "A note on group membership tests for G1, G2 and GT on BLS pairing-friendly curves" (2021).
    pub fn is_in_group_vartime(&self) -> bool {
        let to_the_p2 = self.frobenius().frobenius();
        let is_one = |element: Self| Self::entry_to_affine(&element) == Fq12::ONE;
        is_one(self.times(&self.conjugate()))
            && is_one(to_the_p2.frobenius().frobenius().times(self).times(&to_the_p2.conjugate()))
            && is_one(self.frobenius().times(&self.times_minus_z()))
    }
}

/// Doubling and negation hold only in the cyclotomic subgroup, which contains GT.
impl Group for Fp12 {
    type Affine = Fq12;
    type Entry = Self;
    const IDENTITY: Self = Self::ONE;

    /// Granger and Scott, "Faster squaring in the cyclotomic subgroup of sixth degree extensions" (2010).
    #[inline(never)]
    fn twice(&mut self) {
        let Self([a, b, c], [d, e, f]) = self;
        let ([ae0, ae1], [dc0, dc1], [bf0, bf1]) = (square_pair(a, e), square_pair(d, c), square_pair(b, f));
        let thrice_plus_twice = |square: Fp2, old: Fp2| (square + square + square + old + old).times(1);
        *a = thrice_plus_twice(ae0, -*a);
        *b = thrice_plus_twice(dc0, -*b);
        *c = thrice_plus_twice(bf0, -*c);
        *d = thrice_plus_twice(bf1.times_xi(), *d);
        *e = thrice_plus_twice(ae1, *e);
        *f = thrice_plus_twice(dc1, *f);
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

    fn from_affine(element: &Fq12) -> Self {
        let half = |half: &Fq6| [half.c0, half.c1, half.c2].map(Fp2::new);
        Self(half(&element.c0), half(&element.c1))
    }

    fn entry_to_affine(entry: &Self) -> Fq12 {
        let half = |half: &Fp6| Fq6::new(half[0].to_ark(), half[1].to_ark(), half[2].to_ark());
        Fq12::new(half(&entry.0), half(&entry.1))
    }
}

impl Select for Fp12 {
    fn assign_if(&mut self, mask: i32, other: &Self) {
        for i in 0..3 {
            self.0[i].assign_if(mask, &other.0[i]);
            self.1[i].assign_if(mask, &other.1[i]);
        }
    }
}

/// `a0 b1 + a1 b0`, given `a0 b0` and `a1 b1`.
#[inline(never)]
pub fn cross_terms([a0, a1]: [&Fp2; 2], [b0, b1]: [&Fp2; 2], [first, second]: [&Wide2; 2]) -> Wide2 {
    (*a0 + *a1).wide(&(*b0 + *b1)).without(first, second)
}

#[inline(never)]
fn product(a: &Fp6, b: &Fp6) -> Wide6 {
    let same = [a[0].wide(&b[0]), a[1].wide(&b[1]), a[2].wide(&b[2])];
    let cross = |i: usize, j: usize| cross_terms([&a[i], &a[j]], [&b[i], &b[j]], [&same[i], &same[j]]);
    [same[0].plus(&cross(1, 2).times_xi()), cross(0, 1).plus(&same[2].times_xi()), cross(0, 2).plus(&same[1])]
}

#[inline(never)]
fn sum(a: &Fp6, b: &Fp6) -> Fp6 {
    from_fn(|i| a[i] + b[i])
}

fn times_v(a: &Fp6) -> Fp6 {
    [a[2].times_xi(), a[0], a[1]]
}

/// `(a + b s)^2`, where `s^2 = xi`.
#[inline(never)]
fn square_pair(a: &Fp2, b: &Fp2) -> [Fp2; 2] {
    let (aa, bb) = (a.wide_square(), b.wide_square());
    [aa.plus(&bb.times_xi()).reduce(), (*a + *b).wide_square().without(&aa, &bb).reduce()]
}

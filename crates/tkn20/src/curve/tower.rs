//! The Miller loop's products, in `Fp12 = Fp6[w] / (w^2 - v)` over `Fp6 = Fp2[v] / (v^3 - xi)`.
//!
//! A whole product takes twelve reductions, one for each coefficient.

use zeroize::Zeroize;

use super::columns::unrolled;
use super::coordinate::{Coordinate, Fp2, Term2, Wide2};
use super::field::{Fp, TERMS, Term};
use super::lanes::Lanes;

/// Four elements. Every coefficient has bound 1.
#[derive(Clone, Copy, Zeroize)]
pub struct Fp12(pub Fp6, pub Fp6);

type Fp6 = [Fp2; 3];
type Wide6 = [Wide2; 3];

impl Fp12 {
    pub const ONE: Self = Self([Fp2::ONE, Fp2::ZERO, Fp2::ZERO], [Fp2::ZERO; 3]);

    /// Multiplies by `b0 + b1 v + b2 v w`.
    #[inline(never)]
    pub fn times_line(&self, [b0, b1, b2]: &[Fp2; 3]) -> Self {
        let [a0, a1, a2] = &self.1;
        let mut high = [a2.times_xi().wide(b2), a0.wide(b2), a1.wide(b2)];
        high.iter_mut().for_each(Wide2::finish);
        let mut low = short_products(&self.0, [b0, b1]);
        let mut all = short_products(&sum(&self.0, &self.1), [b0, &(*b1 + *b2)]);
        Self::from_karatsuba(finish_short(&mut low), &high, finish_short(&mut all))
    }

    /// Two lines multiply cheaply, and their product has no `w` term.
    #[inline(never)]
    pub fn times_lines(&self, a: &[Fp2; 3], b: &[Fp2; 3]) -> Self {
        let mut both = products(a, b);
        for k in 0..TERMS {
            let ([v0, v1, v2], [c01, c02, c12]) = like_and_cross_terms(&both, k);
            set(&mut both, k, [v0 + v2.times_xi(), c01, v1, c02, c12]);
        }
        let [a, b, c, e, f, _] = &both;
        let other = Self([a.reduce(), b.reduce(), c.reduce()], [Fp2::ZERO, e.reduce(), f.reduce()]);
        let mut high = short_products(&times_v(&self.1), [&other.1[1], &other.1[2]]);
        let high = finish_short(&mut high);
        let mut low = products(&self.0, &other.0);
        let low = finish(&mut low);
        let mut all = products(&sum(&self.0, &self.1), &sum(&other.0, &other.1));
        Self::from_karatsuba(low, high, finish(&mut all))
    }

    /// From the products of the low halves, of the high halves, and of their sums.
    #[inline(never)]
    fn from_karatsuba(low: &mut Wide6, high: &Wide6, all: &mut Wide6) -> Self {
        for k in 0..TERMS {
            let ([l0, l1, l2], [h0, h1, h2], [a0, a1, a2]) = (get(low, k), get(high, k), get(all, k));
            set(all, k, [a0.without(l0, h0), a1.without(l1, h1), a2.without(l2, h2)]);
            set(low, k, [l0 + h2.times_xi(), l1 + h0, l2 + h1]);
        }
        Self(reduce(low), reduce(all))
    }

    #[inline(never)]
    pub fn square(&self) -> Self {
        let mut cross = products(&self.0, &self.1);
        let cross = finish(&mut cross);
        // Unreduced, `wrapped` would make a factor too large. Reduced, its limbs differ from those in `cross`, so a
        // product of bound 4 no longer cancels: `without` takes 4 off a bound to which it should add 4.
        let [wrapped, middle, top] = times_v(&self.1);
        let leftover = Term2(Term::slack(8), Term::slack(8));
        let mut all = products(&sum(&self.0, &self.1), &sum(&self.0, &[wrapped.times(1), middle, top]));
        let all = finish(&mut all);
        for k in 0..TERMS {
            let ([c0, c1, c2], [a0, a1, a2]) = (get(cross, k), get(all, k));
            let low = [a0.without(c0, c2.times_xi()), a1.without(c1, c0), a2.without(c2, c1)];
            set(all, k, unrolled!(i in 0 1 2 => low[i] + leftover));
            set(cross, k, [c0 + c0, c1 + c1, c2 + c2]);
        }
        Self(reduce(all), reduce(cross))
    }
}

impl Lanes for Fp12 {
    fn zip(&mut self, other: &Self, visit: &impl Fn(&mut Fp, &Fp)) {
        self.0.zip(&other.0, visit);
        self.1.zip(&other.1, visit);
    }
}

/// Karatsuba's six products: of like coefficients, then of the sums of each two.
#[inline(never)]
fn products([a0, a1, a2]: &Fp6, [b0, b1, b2]: &Fp6) -> [Wide2; 6] {
    [
        a0.wide(b0),
        a1.wide(b1),
        a2.wide(b2),
        of_sums([a0, a1], [b0, b1]),
        of_sums([a0, a2], [b0, b2]),
        of_sums([a1, a2], [b1, b2]),
    ]
}

/// As `products`, where `b` has no `v^2` term.
#[inline(never)]
fn short_products([a0, a1, a2]: &Fp6, [b0, b1]: [&Fp2; 2]) -> [Wide2; 5] {
    [a0.wide(b0), a1.wide(b1), of_sums([a0, a1], [b0, b1]), a2.wide(b0), a2.wide(b1)]
}

#[inline(never)]
fn of_sums([a0, a1]: [&Fp2; 2], [b0, b1]: [&Fp2; 2]) -> Wide2 {
    (*a0 + *a1).wide(&(*b0 + *b1))
}

/// Each `ai bi`, then each `ai bj + aj bi`.
#[inline(always)]
fn like_and_cross_terms(products: &[Wide2; 6], k: usize) -> ([Term2; 3], [Term2; 3]) {
    let [v0, v1, v2, s01, s02, s12] = unrolled!(i in 0 1 2 3 4 5 => products[i].product(k));
    ([v0, v1, v2], [s01.without(v0, v1), s02.without(v0, v2), s12.without(v1, v2)])
}

/// Turns `products` into the three coefficients of the whole product, in place.
#[inline(never)]
fn finish(products: &mut [Wide2; 6]) -> &mut Wide6 {
    for k in 0..TERMS {
        let ([v0, v1, v2], [c01, c02, c12]) = like_and_cross_terms(products, k);
        set(products, k, [v0 + c12.times_xi(), c01 + v2.times_xi(), c02 + v1]);
    }
    let [coefficients @ .., _, _, _] = products;
    coefficients
}

#[inline(never)]
fn finish_short(products: &mut [Wide2; 5]) -> &mut Wide6 {
    for k in 0..TERMS {
        let [v0, v1, s01, a2b0, a2b1] = unrolled!(i in 0 1 2 3 4 => products[i].product(k));
        set(products, k, [v0 + a2b1.times_xi(), s01.without(v0, v1), v1 + a2b0]);
    }
    let [coefficients @ .., _, _] = products;
    coefficients
}

#[inline(always)]
fn get([a, b, c]: &Wide6, k: usize) -> [Term2; 3] {
    [a.get(k), b.get(k), c.get(k)]
}

#[inline(always)]
fn set<const N: usize>(wides: &mut [Wide2], k: usize, terms: [Term2; N]) {
    wides.iter_mut().zip(terms).for_each(|(wide, term)| wide.set(k, term));
}

#[inline(never)]
fn reduce([a, b, c]: &Wide6) -> Fp6 {
    [a.reduce(), b.reduce(), c.reduce()]
}

#[inline(never)]
fn sum(a: &Fp6, b: &Fp6) -> Fp6 {
    unrolled!(i in 0 1 2 => Fp2(a[i].0 + b[i].0, a[i].1 + b[i].1))
}

fn times_v(a: &Fp6) -> Fp6 {
    [a[2].times_xi(), a[0], a[1]]
}

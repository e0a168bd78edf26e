//! G1, G2 and GT behind one additive interface, so that scalar multiplication is written once.

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, CyclotomicMultSubgroup, Field};
use zeroize::{Zeroize, Zeroizing};

use super::{Fq, Fq2, Fq6, Gt};

pub trait Group: Copy + Zeroize {
    /// The form in which tables hold elements.
    type Affine: Copy + Zeroize + Select;
    const IDENTITY: Self;

    fn twice(&mut self);
    fn plus(&self, other: &Self) -> Self;
    fn negated(&self) -> Self;
    fn add_affine(&mut self, other: &Self::Affine);
    fn negate_affine(element: &Self::Affine) -> Self::Affine;
    /// Multiplies by the square of the curve parameter `z`, which an endomorphism does almost for free.
    fn times_z_squared(element: &Self::Affine) -> Self::Affine;
    fn to_affine(elements: &[Self]) -> Zeroizing<Vec<Self::Affine>>;
}

pub fn affine<G: Group, const N: usize>(elements: &[G; N]) -> [G::Affine; N] {
    let converted = G::to_affine(elements);
    std::array::from_fn(|i| converted[i])
}

/// Assignment with no branch.
pub trait Select {
    /// `mask` is all ones to assign, or zero to leave `self` as it is.
    fn assign_if(&mut self, mask: u64, other: &Self);
}

/// G1's or G2's curve.
pub trait Curve: SWCurveConfig<BaseField: Select> {
    /// Multiplies by the cube root of unity for which `(x, y) -> (root x, -y)` is multiplication by `z^2`.
    fn times_cube_root(x: &Self::BaseField) -> Self::BaseField;
}

impl Curve for ark_bls12_381::g1::Config {
    fn times_cube_root(x: &Fq) -> Fq {
        *x * ark_bls12_381::g1::BETA
    }
}

impl Curve for ark_bls12_381::g2::Config {
    fn times_cube_root(x: &Fq2) -> Fq2 {
        let root = ark_bls12_381::g1::BETA.square();
        Fq2::new(x.c0 * root, x.c1 * root)
    }
}

impl<C: Curve> Group for Projective<C> {
    type Affine = Affine<C>;
    const IDENTITY: Self = Self::ZERO;

    fn twice(&mut self) {
        self.double_in_place();
    }

    fn plus(&self, other: &Self) -> Self {
        *self + other
    }

    fn negated(&self) -> Self {
        -*self
    }

    fn add_affine(&mut self, other: &Affine<C>) {
        *self += other;
    }

    fn negate_affine(point: &Affine<C>) -> Affine<C> {
        -*point
    }

    fn times_z_squared(point: &Affine<C>) -> Affine<C> {
        Affine::new_unchecked(C::times_cube_root(&point.x), -point.y)
    }

    fn to_affine(points: &[Self]) -> Zeroizing<Vec<Affine<C>>> {
        Zeroizing::new(Self::normalize_batch(points))
    }
}

impl Group for Gt {
    type Affine = Self;
    const IDENTITY: Self = Self::ONE;

    fn twice(&mut self) {
        self.cyclotomic_square_in_place();
    }

    fn plus(&self, other: &Self) -> Self {
        self * other
    }

    fn negated(&self) -> Self {
        Self::new(self.c0, -self.c1)
    }

    fn add_affine(&mut self, other: &Self) {
        *self = self.plus(other);
    }

    fn negate_affine(element: &Self) -> Self {
        element.negated()
    }

    fn times_z_squared(element: &Self) -> Self {
        element.frobenius_map(2)
    }

    fn to_affine(elements: &[Self]) -> Zeroizing<Vec<Self>> {
        Zeroizing::new(elements.to_vec())
    }
}

impl Select for Fq {
    #[inline(always)]
    fn assign_if(&mut self, mask: u64, other: &Self) {
        self.0.0.iter_mut().zip(other.0.0).for_each(|(word, other)| *word ^= mask & (*word ^ other));
    }
}

macro_rules! select_by_field {
    ($([$($generics:tt)*] $type:ty: $($field:ident),+;)+) => {$(
        impl<$($generics)*> Select for $type {
            #[inline]
            fn assign_if(&mut self, mask: u64, other: &Self) {
                $(self.$field.assign_if(mask, &other.$field);)+
            }
        }
    )+};
}

select_by_field! {
    [] Fq2: c0, c1;
    [] Fq6: c0, c1, c2;
    [] Gt: c0, c1;
    [C: Curve] Affine<C>: x, y;
}

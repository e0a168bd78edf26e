//! Points on `y^2 = x^3 + b`, by the formulas of Renes, Costello and Batina, "Complete addition formulas for prime
//! order elliptic curves" (2016). Both curves have odd order, so the formulas hold for all points, with no branch.

use ark_ec::short_weierstrass::Affine;
use zeroize::{Zeroize, Zeroizing};

use super::coordinate::{Coordinate, Select, Unreduced};
use super::field::Fp;
use super::group::Group;

/// `(x / z, y / z)`. Each coordinate has bound 1.
#[derive(Clone, Copy, Zeroize)]
pub struct Point<F: Coordinate> {
    pub x: F,
    pub y: F,
    pub z: F,
}

/// A point with `z = 1`, or `(0, 0)` for the identity.
#[derive(Clone, Copy, Zeroize)]
pub struct Flat<F: Coordinate> {
    pub x: F,
    pub y: F,
}

impl<F: Coordinate> Point<F> {
    /// Doubles the point, and returns what its tangent shares with that work: `3b z^2 - y^2` and `2 y z`.
    #[inline(always)]
    pub fn double(&mut self) -> (F, F) {
        let (yy, zz, xy) = (self.y.square(), self.z.square(), self.x * self.y);
        let yz2 = (self.y + self.z).square() - yy - zz;
        let e = zz.times_3b();
        let (e3, yy2) = (e + e + e, yy + yy);
        self.x = (xy + xy) * (yy - e3);
        self.y = yy.wide_square().plus(&e3.wide(&(yy2 - e))).reduce();
        self.z = (yy2 + yy2) * yz2;
        (e - yy, yz2)
    }

    /// The sum of two points, from the products of their like coordinates and the cross terms of the others.
    #[inline(always)]
    fn sum([xx, yy, zz]: [&F; 3], [xy, yz, xz]: [&F; 3]) -> Self {
        let (e, g, xx3) = (zz.times_3b(), xz.times_3b(), *xx + *xx + *xx);
        let (less, more) = (*yy - e, *yy + e);
        Self {
            x: xy.wide(&less).minus(&yz.wide(&g)).reduce(),
            y: more.wide(&less).plus(&xx3.wide(&g)).reduce(),
            z: yz.wide(&more).plus(&xy.wide(&xx3)).reduce(),
        }
    }
}

impl Point<Fp> {
    /// Scott, "A note on group membership tests for G1, G2 and GT on BLS pairing-friendly curves" (2021):
    /// the endomorphism multiplies by `z^2` on G1 and nowhere else. It takes the same time for every member.
    pub fn is_in_group(point: &ark_bls12_381::G1Affine) -> bool {
        let Flat { x, y } = Self::times_z_squared(&Flat::new(point));
        let multiple = Self::from_affine(point).times_minus_z().times_minus_z();
        (x * multiple.z - multiple.x).is_zero_vartime() && (y * multiple.z - multiple.y).is_zero_vartime()
    }
}

impl<F: Coordinate> Flat<F> {
    pub fn new(point: &Affine<F::Curve>) -> Self {
        Self { x: F::from_ark(&point.x), y: F::from_ark(&point.y) }
    }
}

impl<F: Coordinate> Group for Point<F> {
    type Affine = Affine<F::Curve>;
    type Entry = Flat<F>;
    const IDENTITY: Self = Self { x: F::ZERO, y: F::ONE, z: F::ZERO };

    #[inline(never)]
    fn twice(&mut self) {
        self.double();
    }

    #[inline(never)]
    fn plus(&self, other: &Self) -> Self {
        let (xx, yy, zz) = (self.x * other.x, self.y * other.y, self.z * other.z);
        let xy = (self.x + self.y) * (other.x + other.y) - xx - yy;
        let yz = (self.y + self.z) * (other.y + other.z) - yy - zz;
        let xz = (self.x + self.z) * (other.x + other.z) - xx - zz;
        Self::sum([&xx, &yy, &zz], [&xy, &yz, &xz])
    }

    fn negated(&self) -> Self {
        Self { y: -self.y, ..*self }
    }

    #[inline(never)]
    fn add_entry(&mut self, other: &Flat<F>) {
        let (xx, yy) = (self.x * other.x, self.y * other.y);
        let xy = (self.x + self.y) * (other.x + other.y) - xx - yy;
        let (yz, xz) = (self.z * other.y + self.y, self.z * other.x + self.x);
        *self = Self::sum([&xx, &yy, &self.z], [&xy, &yz, &xz]);
    }

    fn negate_entry(entry: &Flat<F>) -> Flat<F> {
        Flat { x: entry.x, y: -entry.y }
    }

    fn times_z_squared(entry: &Flat<F>) -> Flat<F> {
        Flat { x: entry.x.times_cube_root(), y: -entry.y }
    }

    /// One inversion serves all the points.
    fn to_entries(points: &[Self]) -> Zeroizing<Vec<Flat<F>>> {
        let mut entries = Zeroizing::new(Vec::with_capacity(points.len()));
        let mut product = F::ONE;
        for point in points {
            entries.push(Flat { x: product, y: F::ZERO });
            product = product * point.z;
        }
        // Only forged input leads to the identity, whose zero must not spread to the other points.
        let has_identity = product.is_zero_vartime();
        let mut inverse = product.inverse();
        for (entry, point) in entries.iter_mut().zip(points).rev() {
            let scale = if has_identity { point.z.inverse() } else { inverse * entry.x };
            inverse = inverse * point.z;
            *entry = Flat { x: point.x * scale, y: point.y * scale };
        }
        entries
    }

    #[inline(never)]
    fn from_affine(point: &Self::Affine) -> Self {
        let Flat { x, y } = Flat::new(point);
        Self { x, y, z: F::ONE }
    }

    fn entry_to_affine(entry: &Flat<F>) -> Self::Affine {
        Affine::new_unchecked(entry.x.to_ark(), entry.y.to_ark())
    }
}

impl<F: Coordinate> Select for Flat<F> {
    #[inline(always)]
    fn assign_if(&mut self, mask: i32, other: &Self) {
        self.x.assign_if(mask, &other.x);
        self.y.assign_if(mask, &other.y);
    }
}

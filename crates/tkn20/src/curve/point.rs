//! Points on `y^2 = x^3 + b`, by the formulas of Renes, Costello and Batina, "Complete addition formulas for prime
//! order elliptic curves" (2016). Both curves have odd order, so the formulas hold for all points, with no branch.
//!
//! Products are grouped before their reductions, for the reason given at `chain::IN_STEP`.

use ark_ec::short_weierstrass::Affine;
use zeroize::{Zeroize, Zeroizing};

use super::coordinate::Coordinate;
use super::field::Fp;
use super::group::Group;
use super::lanes::{Lanes, padded};
use super::simd::LANES;

/// Four points `(x / z, y / z)`. Each coordinate has bound 1.
#[derive(Clone, Copy, Zeroize)]
pub struct Point<F: Coordinate> {
    pub x: F,
    pub y: F,
    pub z: F,
}

/// Four points with `z = 1`, or `(0, 0)` for the identity.
#[derive(Clone, Copy, Zeroize)]
pub struct Flat<F: Coordinate> {
    pub x: F,
    pub y: F,
}

impl<F: Coordinate> Point<F> {
    /// One to four points, none of them the identity. The last fills the spare lanes.
    pub fn from_affine(points: &[Affine<F::Curve>]) -> Self {
        let Flat { x, y } = Flat::new(points);
        Self { x, y, z: F::ONE }
    }

    /// Converting many at once is cheaper than converting each.
    pub fn to_affine(points: &[Self]) -> Zeroizing<Vec<[Affine<F::Curve>; LANES]>> {
        let convert = |entry: &Flat<F>| {
            let (x, y) = (entry.x.to_ark(), entry.y.to_ark());
            std::array::from_fn(|lane| Affine::new_unchecked(x[lane], y[lane]))
        };
        Zeroizing::new(Self::to_entries(points).iter().map(convert).collect())
    }

    pub fn affine(&self) -> [Affine<F::Curve>; LANES] {
        Self::to_affine(std::slice::from_ref(self))[0]
    }

    /// Doubles the point, and returns what its tangent shares with that work: `3b z^2 - y^2` and `2 y z`.
    #[inline(always)]
    pub fn double(&mut self) -> (F, F) {
        let Self { x, y, z } = self;
        let (mut xy, yy, zz, sum) = (x.wide(y), y.wide_square(), z.wide_square(), (*y + *z).wide_square());
        let (xy, yy, zz) = (F::reduce(&mut xy), F::reduce_square(&yy), F::reduce_square(&zz));
        let yz2 = F::reduce_square(&sum) - yy - zz;
        let e = zz.times_3b();
        let (e3, yy2) = (e + e + e, yy + yy);
        let (mut new_x, mut new_z) = ((xy + xy).wide(&(yy - e3)), (yy2 + yy2).wide(&yz2));
        *y = F::reduce_sum(&mut yy.wide(&yy), &e3.wide(&(yy2 - e)));
        (*x, *z) = (F::reduce(&mut new_x), F::reduce(&mut new_z));
        (e - yy, yz2)
    }

    /// The sum of two points, from the products of their like coordinates and the cross terms of the others.
    #[inline(always)]
    fn sum([xx, yy, zz]: [&F; 3], [xy, yz, xz]: [&F; 3]) -> Self {
        let (e, g, xx3) = (zz.times_3b(), xz.times_3b(), *xx + *xx + *xx);
        let (less, more) = (*yy - e, *yy + e);
        let (mut x, mut y, mut z) = (xy.wide(&less), more.wide(&less), yz.wide(&more));
        let (x_rest, y_rest, z_rest) = (yz.wide(&-g), xx3.wide(&g), xy.wide(&xx3));
        Self { x: F::reduce_sum(&mut x, &x_rest), y: F::reduce_sum(&mut y, &y_rest), z: F::reduce_sum(&mut z, &z_rest) }
    }
}

impl<F: Coordinate> Flat<F> {
    /// See [`Point::from_affine`].
    #[inline(never)]
    pub fn new(points: &[Affine<F::Curve>]) -> Self {
        let points = padded(points);
        Self { x: F::from_ark(points.map(|point| point.x)), y: F::from_ark(points.map(|point| point.y)) }
    }
}

impl<F: Coordinate> Group for Point<F> {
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
        let (Self { x, y, z }, Flat { x: u, y: v }) = (&*self, other);
        let (mut xx, mut yy, mut sums) = (x.wide(u), y.wide(v), (*x + *y).wide(&(*u + *v)));
        let (mut yz, mut xz) = (z.wide(v), z.wide(u));
        let (xx, yy) = (F::reduce(&mut xx), F::reduce(&mut yy));
        let (xy, yz, xz) = (F::reduce(&mut sums) - xx - yy, F::reduce(&mut yz) + *y, F::reduce(&mut xz) + *x);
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
        if points.is_empty() {
            return entries;
        }
        let mut product = F::ONE;
        for point in points {
            // The identity's zero must not spread to the other points.
            let mut z = point.z;
            z.assign_if(z.is_zero(), &F::ONE);
            entries.push(Flat { x: product, y: z });
            product = product * z;
        }
        let mut inverse = product.inverse();
        for (entry, point) in entries.iter_mut().zip(points).rev() {
            let Flat { x: earlier, y: z } = *entry;
            let mut scale = inverse * earlier;
            scale.assign_if(point.z.is_zero(), &F::ZERO);
            inverse = inverse * z;
            *entry = Flat { x: point.x * scale, y: point.y * scale };
        }
        entries
    }
}

impl<F: Coordinate> Lanes for Point<F> {
    fn zip(&mut self, other: &Self, visit: &impl Fn(&mut Fp, &Fp)) {
        self.x.zip(&other.x, visit);
        self.y.zip(&other.y, visit);
        self.z.zip(&other.z, visit);
    }
}

impl<F: Coordinate> Lanes for Flat<F> {
    #[inline(always)]
    fn zip(&mut self, other: &Self, visit: &impl Fn(&mut Fp, &Fp)) {
        self.x.zip(&other.x, visit);
        self.y.zip(&other.y, visit);
    }
}

//! Multiplying points of E(Fp) by the curve's parameter, which is nearly all of a subgroup check.
//!
//! The formulas are those of Cohen, Miyaji and Ono, "Efficient elliptic curve exponentiation using mixed coordinates"
//! (1998). They fail if a sum meets the identity or two equal points, and the last coordinate stays zero from
//! there on. That cannot happen to a point whose order is a multiple of the group's.

use ark_bls12_381::G1Affine;
use zeroize::Zeroizing;

use super::G1;
use super::coordinate::Coordinate;
use super::field::{Fp, Wide};
use super::group::{Group, minus_z_bits};
use super::point::Flat;
use super::simd::LANES;

/// Multiplying and reducing do not both fit a processor's cache of decoded code, so this many chains go in step.
const IN_STEP: usize = 16;

/// The points `(x / z^2, y2 / 2 z^3)`, and room to work. `x` has bound 4, `y2` bound 2 and `z` bound 1.
struct Chain {
    x: Fp,
    y2: Fp,
    z: Fp,
    slope: Fp,
    run: Fp,
    yy4: Fp,
    first: Wide,
    second: Wide,
}

/// Scott, "A note on group membership tests for G1, G2 and GT on BLS pairing-friendly curves" (2021): the endomorphism
/// multiplies by `z^2` on G1 and nowhere else. Every point is checked, in a time that is the same for all members.
pub fn are_in_g1(points: &[G1Affine]) -> bool {
    let points: Zeroizing<Vec<Flat<Fp>>> = Zeroizing::new(points.chunks(LANES).map(Flat::new).collect());
    let multiples = times_minus_z(&G1::to_entries(&times_minus_z(&points)));
    points.iter().zip(&*multiples).all(|(point, multiple)| {
        let Flat { x, y } = G1::times_z_squared(point);
        (x * multiple.z - multiple.x).is_zero().all_vartime()
            && (y * multiple.z - multiple.y).is_zero().all_vartime()
            && !multiple.z.is_zero().any_vartime()
    })
}

/// A lane in which the formulas fail, or which was given the identity, ends with a last coordinate of zero.
#[inline(never)]
pub fn times_minus_z(points: &[Flat<Fp>]) -> Zeroizing<Vec<G1>> {
    let mut multiples = Zeroizing::new(Vec::with_capacity(points.len()));
    for points in points.chunks(IN_STEP) {
        let mut chains: [_; IN_STEP] = std::array::from_fn(|i| Chain::new(&points[i % points.len()]));
        let chains = &mut chains[..points.len()];
        for add in minus_z_bits() {
            double(chains);
            if add {
                chains.iter_mut().zip(points).for_each(|(chain, point)| chain.add(point));
            }
        }
        multiples.extend(chains.iter().map(Chain::to_point));
    }
    multiples
}

#[inline(never)]
fn double(chains: &mut [Chain]) {
    for Chain { x, y2, first, second, .. } in &mut *chains {
        first.set_square(x);
        second.set_square(y2);
    }
    for Chain { slope, yy4, first, second, .. } in &mut *chains {
        slope.set_reduced(first);
        slope.scale(3);
        yy4.set_reduced(second);
    }
    for Chain { x, y2, z, yy4, first, second, .. } in &mut *chains {
        first.set_product(x, yy4);
        second.set_product(y2, z);
    }
    for Chain { z, run, first, second, .. } in &mut *chains {
        // So far this is the old `x`, scaled to the new `z`.
        run.set_reduced(first);
        z.set_reduced(second);
    }
    for Chain { slope, yy4, first, second, .. } in &mut *chains {
        first.set_square(slope);
        second.set_square(yy4);
    }
    for Chain { x, run, first, .. } in &mut *chains {
        x.set_reduced(first);
        x.subtract(run);
        x.subtract(run);
        run.subtract(x);
    }
    for Chain { slope, run, first, second, .. } in &mut *chains {
        slope.scale(2);
        first.set_product(slope, run);
        first.subtract(second);
    }
    for Chain { y2, first, .. } in chains {
        y2.set_reduced(first);
    }
}

impl Chain {
    fn new(&Flat { x, y }: &Flat<Fp>) -> Self {
        Self {
            x,
            y2: y + y,
            z: Fp::ONE,
            slope: Fp::ZERO,
            run: Fp::ZERO,
            yy4: Fp::ZERO,
            first: Wide::ZERO,
            second: Wide::ZERO,
        }
    }

    /// It follows a doubling, so `x` has bound 3 and `y2` bound 1.
    #[inline(never)]
    fn add(&mut self, other: &Flat<Fp>) {
        let zz = self.z.square();
        let (x, zzz) = (other.x.wide(&zz), self.z.wide(&zz));
        let (run, zzz) = (x.reduce() - self.x, zzz.reduce());
        let (y2, z, square) = ((other.y + other.y).wide(&zzz), (self.z + self.z).wide(&run), run.wide_square());
        let (rise, z, square) = (y2.reduce() - self.y2, z.reduce(), square.reduce().times(4));
        let (cube, x, rise_squared) = (run.wide(&square), self.x.wide(&square), rise.wide_square());
        let (cube, x) = (cube.reduce(), x.reduce());
        self.x = rise_squared.reduce() - cube - x - x;
        let y = Fp::reduce_sum(&mut rise.wide(&(x - self.x)), &cube.wide(&-self.y2));
        (self.y2, self.z) = (y + y, z);
    }

    /// It follows a doubling too.
    fn to_point(&self) -> G1 {
        let z2 = self.z + self.z;
        G1 { x: self.x * z2, y: self.y2, z: self.z.square() * z2 }
    }
}

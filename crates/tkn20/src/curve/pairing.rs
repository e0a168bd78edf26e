//! A product of optimal ate pairings, with the value that arkworks gives: one Miller chain, one final exponentiation.
//! Each lane gathers a quarter of the pairings, and the four are multiplied at the end.

use ark_bls12_381::{Fq12, G2Affine};
use zeroize::{Zeroize, Zeroizing};

use super::coordinate::{Coordinate, Fp2};
use super::field::Fp;
use super::group::{Group, MINUS_Z, minus_z_bits};
use super::lanes::{Lanes, Mask, padded};
use super::point::Flat;
use super::simd::LANES;
use super::target::{FROBENIUS_V, FROBENIUS_W, Gt};
use super::tower::Fp12;
use super::{G1, G2, OnCurve};

/// The lines of the Miller loop for up to four points of G2. It exists only for points in the group.
pub struct Lines(Zeroizing<Vec<Line>>);

/// `[0] + [1] x v + [2] y v w` at the point `(x, y)` of G1.
type Line = [Fp2; 3];

/// The multiples of a point that the Miller loop passes through.
#[derive(Zeroize)]
struct Walk {
    start: Flat<Fp2>,
    current: G2,
}

#[derive(Clone, Copy)]
enum Step {
    Double,
    Add,
}

impl Lines {
    pub fn new(points: &[OnCurve<G2Affine>]) -> Option<Self> {
        let mut walk = Zeroizing::new(Walk::new(points));
        let spare = Mask::new(|lane| lane >= points.len());
        let mut lines = Zeroizing::new(Vec::with_capacity((MINUS_Z.ilog2() + MINUS_Z.count_ones()) as usize));
        for step in steps() {
            let mut line = walk.take(step);
            line.assign_if(spare, &[Fp2::ONE, Fp2::ZERO, Fp2::ZERO]);
            lines.push(line);
        }
        walk.ends_in_group().then_some(Self(lines))
    }
}

/// Pairs the first of `left` with `prepared`, and the rest with `fresh`, lane by lane. `None` if one of `fresh` is
/// outside G2.
pub fn pairing_product(left: &[G1], prepared: &Lines, fresh: &[[OnCurve<G2Affine>; LANES]]) -> Option<Zeroizing<Fq12>> {
    assert_eq!(left.len(), 1 + fresh.len());
    let left = G1::to_entries(left);
    let mut walks: Vec<Walk> = fresh.iter().map(|points| Walk::new(points)).collect();
    let mut f = Zeroizing::new(Fp12::ONE);
    for (index, step) in steps().enumerate() {
        if matches!(step, Step::Double) && index > 0 {
            *f = f.square();
        }
        let mut line = |i: usize| match i {
            0 => evaluate(&prepared.0[index], &left[0]),
            _ => evaluate(&walks[i - 1].take(step), &left[i]),
        };
        for i in (0..left.len()).step_by(2) {
            *f = if i + 1 < left.len() { f.times_lines(&line(i), &line(i + 1)) } else { f.times_line(&line(i)) };
        }
    }
    let product =
        Zeroizing::new((0..LANES).fold(Gt::IDENTITY, |product, lane| product.times(&Gt::from_lane(&f, lane))));
    let in_group = walks.iter().all(Walk::ends_in_group);
    in_group.then(|| Zeroizing::new(final_exponentiation(&product.conjugate()).to_ark()))
}

fn steps() -> impl Iterator<Item = Step> {
    minus_z_bits().flat_map(|add| [Some(Step::Double), add.then_some(Step::Add)]).flatten()
}

impl Walk {
    fn new(points: &[OnCurve<G2Affine>]) -> Self {
        let start = Flat::new(&padded(points).map(|OnCurve(point)| point));
        Self { start, current: G2 { x: start.x, y: start.y, z: Fp2::ONE } }
    }

    #[inline(never)]
    fn take(&mut self, step: Step) -> Line {
        let Self { start, current } = self;
        match step {
            Step::Double => {
                let xx = current.x.square();
                let (constant, yz2) = current.double();
                [constant, xx + xx + xx, -yz2]
            }
            Step::Add => {
                let (rise, run) = (current.y - start.y * current.z, current.x - start.x * current.z);
                current.add_entry(start);
                [rise * start.x - run * start.y, -rise, run]
            }
        }
    }

    /// The walk ends at `-z` times its start, so the subgroup check comes free. By Scott (2021), the twisted
    /// Frobenius map `(x^p / FROBENIUS_V, y^p / (FROBENIUS_V FROBENIUS_W))` multiplies by `z` on G2 and nowhere else.
    fn ends_in_group(&self) -> bool {
        let Self { start, current } = self;
        // A walk that has collapsed to zeros would satisfy both equations.
        !current.z.is_zero().any_vartime()
            && (start.x.conjugate() * current.z - current.x * FROBENIUS_V).is_zero().all_vartime()
            && (start.y.conjugate() * current.z + current.y * FROBENIUS_V * FROBENIUS_W).is_zero().all_vartime()
    }
}

/// At the identity this leaves a factor in `Fp2`, which the final exponentiation turns into one.
#[inline(never)]
fn evaluate(line: &Line, point: &Flat<Fp>) -> Line {
    [line[0], line[1].scaled(&point.x), line[2].scaled(&point.y)]
}

/// Raises to `(p^6 - 1)(p^2 + 1)`, then to `(z - 1)^2 (z + p)(z^2 + p^2 - 1) + 3`: Hayashida, Hayasaka and Teruya,
/// "Efficient final exponentiation via cyclotomic structure for pairings over families of elliptic curves" (2020).
fn final_exponentiation(f: &Gt) -> Gt {
    let f = f.conjugate().times(&f.inverse());
    let f = f.frobenius().frobenius().times(&f);
    let a = f.power_minus_z().times(&f);
    let b = a.power_minus_z().times(&a);
    let c = b.power_minus_z().conjugate().times(&b.frobenius());
    let d = c.power_minus_z().power_minus_z().times(&c.frobenius().frobenius()).times(&c.conjugate());
    d.times(&f).times(&f).times(&f)
}

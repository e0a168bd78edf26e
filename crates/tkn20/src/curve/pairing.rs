//! A product of optimal ate pairings, with the value that arkworks gives: one Miller chain, one final exponentiation.

use ark_bls12_381::{Fq12, G2Affine};
use zeroize::{Zeroize, Zeroizing};

use super::coordinate::{Coordinate, Fp2, Unreduced};
use super::field::Fp;
use super::group::{Group, MINUS_Z, minus_z_bits};
use super::point::Flat;
use super::target::{FROBENIUS_V, FROBENIUS_W, Fp12, cross_terms};
use super::{G1, G2, OnCurve};

/// The lines of the Miller loop for one point of G2. It exists only for a point in the group.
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
    pub fn new(point: &OnCurve<G2Affine>) -> Option<Self> {
        let mut walk = Zeroizing::new(Walk::new(point));
        let mut lines = Zeroizing::new(Vec::with_capacity((MINUS_Z.ilog2() + MINUS_Z.count_ones()) as usize));
        lines.extend(steps().map(|step| walk.take(step)));
        walk.ends_in_group().then_some(Self(lines))
    }
}

/// Pairs the points of `left` with those of `prepared`, then of `fresh`. `None` if one of `fresh` is outside G2.
pub fn pairing_product(left: &[G1], prepared: &[Lines], fresh: &[OnCurve<G2Affine>]) -> Option<Zeroizing<Fq12>> {
    assert_eq!(left.len(), prepared.len() + fresh.len());
    let left = G1::to_entries(left);
    let mut walks: Vec<Walk> = fresh.iter().map(Walk::new).collect();
    let mut f = Zeroizing::new(Fp12::ONE);
    for (index, step) in steps().enumerate() {
        if matches!(step, Step::Double) && index > 0 {
            *f = f.square();
        }
        let mut line = |i: usize| match prepared.get(i) {
            Some(lines) => evaluate(&lines.0[index], &left[i]),
            None => evaluate(&walks[i - prepared.len()].take(step), &left[i]),
        };
        for i in (0..left.len()).step_by(2) {
            let factor = if i + 1 < left.len() { merge(&line(i), &line(i + 1)) } else { widen(&line(i)) };
            *f = f.times_sparse(&factor);
        }
    }
    let in_group = walks.iter().all(Walk::ends_in_group);
    in_group.then(|| Zeroizing::new(Fp12::entry_to_affine(&final_exponentiation(&f.conjugate()))))
}

fn steps() -> impl Iterator<Item = Step> {
    minus_z_bits().flat_map(|add| [Some(Step::Double), add.then_some(Step::Add)]).flatten()
}

impl Walk {
    fn new(OnCurve(point): &OnCurve<G2Affine>) -> Self {
        Self { start: Flat::new(point), current: G2::from_affine(point) }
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
        (start.x.conjugate() * current.z - current.x * FROBENIUS_V).is_zero_vartime()
            && (start.y.conjugate() * current.z + current.y * FROBENIUS_V * FROBENIUS_W).is_zero_vartime()
    }
}

/// At the identity this leaves a factor in `Fp2`, which the final exponentiation turns into one.
#[inline(never)]
fn evaluate(line: &Line, point: &Flat<Fp>) -> Line {
    [line[0], line[1].scaled(&point.x), line[2].scaled(&point.y)]
}

/// Two sparse lines multiply cheaply, and then cost one full product between them.
#[inline(never)]
fn merge(a: &Line, b: &Line) -> Fp12 {
    let same = [a[0].wide(&b[0]), a[1].wide(&b[1]), a[2].wide(&b[2])];
    let cross = |i: usize, j: usize| cross_terms([&a[i], &a[j]], [&b[i], &b[j]], [&same[i], &same[j]]).reduce();
    Fp12(
        [same[0].plus(&same[2].times_xi()).reduce(), cross(0, 1), same[1].reduce()],
        [Fp2::ZERO, cross(0, 2), cross(1, 2)],
    )
}

fn widen(line: &Line) -> Fp12 {
    Fp12([line[0].times(1), line[1], Fp2::ZERO], [Fp2::ZERO, line[2], Fp2::ZERO])
}

/// Raises to `(p^6 - 1)(p^2 + 1)`, then to `(z - 1)^2 (z + p)(z^2 + p^2 - 1) + 3`: Hayashida, Hayasaka and Teruya,
/// "Efficient final exponentiation via cyclotomic structure for pairings over families of elliptic curves" (2020).
fn final_exponentiation(f: &Fp12) -> Fp12 {
    let f = f.conjugate().times(&f.inverse());
    let f = f.frobenius().frobenius().times(&f);
    let a = f.times_minus_z().times(&f);
    let b = a.times_minus_z().times(&a);
    let c = b.times_minus_z().conjugate().times(&b.frobenius());
    let d = c.times_minus_z().times_minus_z().times(&c.frobenius().frobenius()).times(&c.conjugate());
    d.times(&f.square()).times(&f)
}

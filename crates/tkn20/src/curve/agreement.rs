//! Seeded property tests of this module against stock arkworks, edge values included. They run natively, where bounds
//! are checked too, and in WebAssembly from tests/abe/arithmetic.test.ts. Lanes get different values, so that one
//! which leaks into another shows.

use std::array::from_fn;

use ark_bls12_381::{Bls12_381, Fq, Fq2, Fq6, G1Projective, g1};
use ark_ec::CurveGroup;
use ark_ec::hashing::HashToCurve;
use ark_ec::hashing::curve_maps::wb::WBMap;
use ark_ec::hashing::map_to_curve_hasher::{MapToCurve, MapToCurveBasedHasher};
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::field_hashers::DefaultFieldHasher;
use ark_ff::{AdditiveGroup, Field, MontFp, PrimeField, Zero};

use super::coordinate::{Coordinate, Fp2};
use super::field::Fp;
use super::group::MINUS_Z;
use super::point::Point;
use super::tower::Fp12;
use super::*;
use crate::hashes::Xof;

macro_rules! properties {
    ($($name:ident),+) => {
        /// Checks one property, and returns false if there is no such. A failure traps.
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        extern "C" fn check_property(index: usize, seed: u8) -> bool {
            [$($name),+].get(index).map(|property| property(&mut Xof::new(b"", &[seed]))).is_some()
        }

        mod natively {
            $(#[test]
            fn $name() {
                super::$name(&mut super::Xof::new(b"", b""));
            })+
        }
    };
}

properties!(base_field, bounds, extension_fields, miller_products, points, multiples, subgroups, pairings, hashing);

const ORDER_THREE: G1Affine = G1Affine::new_unchecked(Fq::ZERO, MontFp!("2"));

fn fq(random: &mut Xof) -> Fq {
    Fq::from_le_bytes_mod_order(&*random.bytes::<64>())
}

fn fq2(random: &mut Xof) -> Fq2 {
    Fq2::new(fq(random), fq(random))
}

fn fq12(mut draw: impl FnMut() -> Fq) -> Fq12 {
    Fq12::from_base_prime_field_elems((0..12).map(|_| draw())).unwrap()
}

/// Values at the edges, both as numbers and as limbs, then random ones.
fn samples(random: &mut Xof) -> Vec<Fq> {
    let two = Fq::from(2);
    let in_every_limb = |limb: u64| (0..13).map(|i| two.pow([28 * i]) * Fq::from(limb)).sum::<Fq>();
    let mut edges = vec![Fq::ZERO, Fq::ONE, two, two.inverse().unwrap(), two.pow([364]), two.pow([380])];
    edges.extend([(1 << 27) - 1, 1 << 27, (1 << 28) - 1].map(in_every_limb));
    let forms = [Fq::ONE, two.pow([384]).inverse().unwrap(), two.pow([392]).inverse().unwrap()];
    let edges = edges.iter().flat_map(|edge| forms.map(|form| form * edge)).flat_map(|edge| [edge, -edge]);
    edges.chain((0..40).map(|_| fq(random))).collect()
}

/// A point of the curve, which is almost surely outside the subgroup.
pub fn curve_point<C: SWCurveConfig>(random: &mut Xof) -> Affine<C> {
    loop {
        let parts =
            (0..C::BaseField::extension_degree()).map(|_| PrimeField::from_le_bytes_mod_order(&*random.bytes::<64>()));
        let x = C::BaseField::from_base_prime_field_elems(parts).unwrap();
        if let Some(point) = Affine::get_point_from_x_unchecked(x, false) {
            return point;
        }
    }
}

fn member<C: SWCurveConfig<ScalarField = Fr>>(random: &mut Xof) -> Affine<C> {
    (C::GENERATOR * random.scalar()).into_affine()
}

/// Each sample in each lane.
fn in_lanes(samples: &[Fq]) -> impl Iterator<Item = [Fq; LANES]> {
    (0..samples.len()).map(|start| from_fn(|lane| samples[(start + 7 * lane) % samples.len()]))
}

fn picker(samples: &[Fq], random: &mut Xof) -> impl FnMut() -> Fq {
    || samples[usize::from(random.bytes::<1>()[0]) % samples.len()]
}

fn base_field(random: &mut Xof) {
    let samples = samples(random);
    for a in in_lanes(&samples) {
        let x = Fp::new(a);
        let found = [x, -x, x.square(), x.inverse(), Fp::constant(a[0])].map(Fp::to_ark);
        for (lane, is_zero) in x.is_zero().0.lanes().into_iter().enumerate() {
            let (a, first) = (a[lane], a[0]);
            assert_eq!(found.map(|lanes| lanes[lane]), [a, -a, a * a, a.inverse().unwrap_or_default(), first]);
            assert_eq!(is_zero, -i32::from(a.is_zero()));
        }
        for &b in &samples {
            let y = Fp::new([b; LANES]);
            assert_eq!(
                [x + y, x - y, x * y, (x - y).times(12)].map(Fp::to_ark),
                [a.map(|a| a + b), a.map(|a| a - b), a.map(|a| a * b), a.map(|a| (a - b) * Fq::from(12))]
            );
        }
    }
    for _ in 0..200 {
        let a = from_fn(|_| fq(random));
        assert_eq!((Fp::new(a).inverse() * Fp::new(a)).to_ark(), [Fq::ONE; LANES]);
    }
}

/// The largest sums that the bounds allow.
fn bounds(random: &mut Xof) {
    let samples = samples(random);
    let repeated = |a: [Fq; LANES], count: u32| (1..count).fold(Fp::new(a), |sum, _| sum + Fp::new(a));
    for a in in_lanes(&samples) {
        assert_eq!(repeated(a, 15).times(17).to_ark(), a.map(|a| a * Fq::from(15 * 17)));
        assert_eq!(repeated(a, 5).square().to_ark(), a.map(|a| a * a * Fq::from(25)));
        assert!((repeated(a, 14) - Fp::new(a.map(|a| a * Fq::from(14)))).is_zero().all_vartime());
        for &b in &samples {
            let (x, y) = (repeated(a, 8), repeated([b; LANES], 4));
            assert_eq!([x * y, -y * -x].map(Fp::to_ark), [a.map(|a| a * b * Fq::from(32)); 2]);
        }
    }
}

fn extension_fields(random: &mut Xof) {
    let samples = samples(random);
    let mut pick = picker(&samples, random);
    for &same in &samples {
        let (a, b) = (from_fn(|_| Fq2::new(pick(), pick())), Fq2::new(same, pick()));
        let (x, y) = (Fp2::from_ark(a), Fp2::constant(b));
        let expected = [a.map(|a| a * b), a.map(|a| a * a), a.map(|a| a.inverse().unwrap_or_default())];
        assert_eq!([x * y, x.square(), x.inverse()].map(Fp2::to_ark), expected);

        for (a, b) in [(fq12(&mut pick), fq12(&mut pick)), (fq12(|| same), fq12(|| same))] {
            let (x, y) = (Gt::new(&a), Gt::new(&b));
            let expected = [a * b, a.inverse().unwrap_or_default(), a.frobenius_map(1), a.frobenius_map(6)];
            assert_eq!([x.times(&y), x.inverse(), x.frobenius(), x.conjugate()].map(Gt::to_ark), expected);
        }
    }
}

fn miller_products(random: &mut Xof) {
    fn check(mut draw: impl FnMut() -> Fq) {
        let lanes: [[Fq2; 12]; LANES] = from_fn(|_| from_fn(|_| Fq2::new(draw(), draw())));
        let [low, high, first, second] = from_fn(|i| from_fn(|j| Fp2::from_ark(lanes.map(|parts| parts[3 * i + j]))));
        let ours = Fp12(low, high);
        let found = [ours.square(), ours.times_line(&first), ours.times_lines(&first, &second)];
        for (lane, parts) in lanes.iter().enumerate() {
            let [low, high, first, second] = from_fn(|i| from_fn(|j| parts[3 * i + j]));
            let [low, high] = [low, high].map(|[a, b, c]| Fq6::new(a, b, c));
            let line = |[a, b, c]: [Fq2; 3]| Fq12::new(Fq6::new(a, b, Fq2::ZERO), Fq6::new(Fq2::ZERO, c, Fq2::ZERO));
            let f = Fq12::new(low, high);
            let expected = [f * f, f * line(first), f * line(first) * line(second)];
            assert_eq!(found.each_ref().map(|lanes| Gt::from_lane(lanes, lane).to_ark()), expected);
        }
    }
    let samples = samples(random);
    for &same in &samples {
        check(|| same);
        check(picker(&samples, random));
    }
}

fn points(random: &mut Xof) {
    fn check<F: Coordinate>(random: &mut Xof) {
        let a: Affine<F::Curve> = curve_point(random);
        let b = [curve_point(random), a, -a, curve_point(random)];
        let (p, q, sums) = (Point::<F>::from_affine(&[a]), Point::from_affine(&b), b.map(|b| (a + b).into_affine()));
        let (mut mixed, mut doubled) = (p, p.plus(&q));
        mixed.add_entry(&point::Flat::new(&b));
        doubled.twice();
        let expected = [sums, sums, sums.map(|sum| (sum + sum).into_affine()), b];
        assert_eq!(*Point::to_affine(&[p.plus(&q), mixed, doubled, Point::IDENTITY.plus(&q)]), expected);
    }
    check::<Fp>(random);
    check::<Fp2>(random);

    // The chain fails on a point of order three, and must say so.
    let points = [curve_point(random), member(random), ORDER_THREE, G1Affine::identity()];
    let [a, b, ..] = points.map(|point| ark_ec::scalar_mul::double_and_add_affine(&point, [MINUS_Z]).into_affine());
    let found = chain::times_minus_z(&[point::Flat::new(&points)]);
    assert_eq!(found[0].affine(), [a, b, G1Affine::identity(), G1Affine::identity()]);
}

fn multiples(random: &mut Xof) {
    /// `is_multiple` is given a result, and the scalars that should have led to it.
    fn check<G: Group>(base: G, width: usize, is_multiple: impl Fn(G, &[Fr]) -> bool, random: &mut Xof) {
        let z2 = Fr::from(MINUS_Z).square();
        // The last two edges make both halves of the split scalar as small, and as large, as they get.
        let offset = (Fr::from(2).pow([130]) - Fr::ONE) * (Fr::ONE + z2);
        let edges = [Fr::ZERO, Fr::ONE, -Fr::ONE, z2, -z2, z2 - Fr::ONE, -offset, -offset - Fr::from(2)];
        let (window, comb) = (Multiples::windows(&[base]), Multiples::comb(&base));
        for a in edges.chunks(width).chain(random.vector::<4>().chunks(width)) {
            let b = random.scalar();
            let (x, y, sums) = (
                Vec::from_iter(a.iter().copied().map(Scalar::new)),
                [Scalar::new(b)],
                Vec::from_iter(a.iter().map(|a| b + a)),
            );
            assert!(is_multiple(sum_of_multiples(&[(&window[0], &x)]), a));
            assert!(is_multiple(sum_of_multiples(&[(&comb, &x)]), a));
            assert!(is_multiple(sum_of_multiples(&[(&window[0], &x), (&comb, &y)]), &sums));
        }
    }
    let (p, q): ([G1Affine; LANES], [G2Affine; LANES]) = (from_fn(|_| member(random)), from_fn(|_| member(random)));
    let g = Bls12_381::pairing(p[0], q[0]).0;
    check(G1::from_affine(&p), LANES, |ours, k| ours.affine() == from_fn(|i| (p[i] * k[i]).into_affine()), random);
    check(G2::from_affine(&q), LANES, |ours, k| ours.affine() == from_fn(|i| (q[i] * k[i]).into_affine()), random);
    check(Gt::new(&g), 1, |ours, k| ours.to_ark() == g.pow(k[0].into_bigint()), random);

    let (tables, k) = (Multiples::windows(&[G1::from_affine(&p), G1::from_affine(&p).negated()]), random.vector::<4>());
    let term = |table: usize, lane: usize| ((&tables[table], lane), Scalar::new(k[lane]));
    let found = separate_sums(&[vec![term(1, 3)], vec![term(0, 2), term(1, 0)], vec![term(0, 0), term(0, 1)]]);
    let [a, b, c, d] = from_fn(|lane| p[lane] * k[lane]);
    assert_eq!(found.affine()[..3], [-d, c - a, a + b].map(G1Projective::into_affine));
}

fn subgroups(random: &mut Xof) {
    /// A member, then outsiders: a random one, one with no part in the subgroup, and a member moved by that.
    fn candidates<C: SWCurveConfig<ScalarField = Fr>>(random: &mut Xof) -> [(Affine<C>, bool); 4] {
        let (inside, outside) = (member::<C>(random), curve_point::<C>(random));
        let torsion = ark_ec::scalar_mul::double_and_add_affine(&outside, Fr::MODULUS);
        [(inside, true), (outside, false), (torsion.into_affine(), false), ((torsion + inside).into_affine(), false)]
    }
    fn among<P: Copy, const N: usize>(others: P, point: P, place: usize) -> [OnCurve<P>; N] {
        from_fn(|i| OnCurve(if i == place { point } else { others }))
    }
    // The cofactor is `3 (11 * 10177 * 859267 * 52437899)^2`.
    let torsion = ark_ec::scalar_mul::double_and_add_affine(&curve_point::<g1::Config>(random), Fr::MODULUS);
    let of_order = |prime: u64| ark_ec::scalar_mul::double_and_add(&torsion, [(MINUS_Z + 1) / prime]).into_affine();
    let small = [11, 10177, 859267, 52437899].map(of_order).into_iter().filter(|point| point.y != Fq::ZERO);
    let outsiders = small.chain([ORDER_THREE]).flat_map(|point| [point, (point + g1::Config::GENERATOR).into_affine()]);
    for (point, expected) in candidates(random).into_iter().chain(outsiders.map(|point| (point, false))) {
        // Every lane, both ends of a batch of chains, and a last vector that is not full.
        for place in [0, 1, 2, 3, 63, 64, 69] {
            assert_eq!(in_group(&among::<_, 70>(member(random), point, place)).is_some(), expected);
        }
    }
    let (p, lines) = (G1::from_affine(&[member(random)]), Lines::new(&[member(random).into()]).unwrap());
    for (point, expected) in candidates(random).into_iter().chain([(Affine::identity(), false)]) {
        for place in 0..6 {
            let points = among::<_, 6>(member(random), point, place);
            assert_eq!(in_group(&points).is_some(), expected);
            let fresh = [lanes::padded(&points[..LANES]), lanes::padded(&points[LANES..])];
            assert_eq!(pairing_product(&[p; 3], &lines, &fresh).is_some(), expected);
        }
    }

    let any = Fq12::new(Fq6::new(fq2(random), fq2(random), fq2(random)), Fq6::ONE);
    let unitary = any.frobenius_map(6) / any;
    let cyclotomic = unitary.frobenius_map(2) * unitary;
    assert!(Gt::new(&gt_generator()).is_in_group_vartime());
    for outside in [Fq12::ZERO, -Fq12::ONE, any, unitary, cyclotomic] {
        assert!(!Gt::new(&outside).is_in_group_vartime());
    }
}

fn pairings(random: &mut Xof) {
    for count in 1..=4 {
        let mut left: Vec<G1Affine> = (0..LANES * count).map(|_| member(random)).collect();
        let right: Vec<G2Affine> = (0..LANES * count).map(|_| member(random)).collect();
        let mut ours: Vec<G1> = left.chunks(LANES).map(G1::from_affine).collect();
        ours[count - 1].assign_if(lanes::Mask::lane(0), &G1::IDENTITY);
        left[LANES * (count - 1)] = G1Affine::identity();
        // Only `count` lanes are prepared, and the others must count for nothing.
        left[count..LANES].fill(G1Affine::identity());
        let on_curve: Vec<OnCurve<G2Affine>> = right.iter().map(|&point| point.into()).collect();
        let (prepared, fresh) = (Lines::new(&on_curve[..count]).unwrap(), on_curve[LANES..].as_chunks().0);
        assert_eq!(*pairing_product(&ours, &prepared, fresh).unwrap(), Bls12_381::multi_pairing(left, right).0);
    }
    assert_eq!(gt_generator(), Bls12_381::pairing(G1Affine::generator(), G2Affine::generator()).0);
}

fn hashing(random: &mut Xof) {
    type Hasher = MapToCurveBasedHasher<G1Projective, DefaultFieldHasher<sha2::Sha256>, WBMap<g1::Config>>;
    for inputs in in_lanes(&samples(random)) {
        assert_eq!(hash::map_to_curve(inputs).affine(), inputs.map(|input| WBMap::map_to_curve(input).unwrap()));
    }
    let tags = [["a", "tag", "another tag", &"long ".repeat(51)].map(String::from), from_fn(|i| i.to_string())];
    for length in [0, 1, 64, 200] {
        let message = &random.bytes::<200>()[..length];
        let expected = |tag: &String| Hasher::new(tag.as_bytes()).unwrap().hash(message).unwrap();
        assert_eq!(
            *G1::to_affine(&hash_to_g1_vartime(message, &tags)),
            tags.each_ref().map(|tags| tags.each_ref().map(expected))
        );
    }
}

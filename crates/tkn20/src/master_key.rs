//! The master key, and key generation.

use std::array::from_fn;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ff::{AdditiveGroup, Field};
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::attribute_key::{AttributeKey, check_attributes};
use crate::cache::Cache;
use crate::curve::{
    Fr, G1, Group, Lanes, Multiples, Scalar, dot, g1_generator, g2_generator, matrix_product, sum_of_multiples, times,
};
use crate::hashes::{self, Xof, label_points, label_scalars};
use crate::wire::{Reader, Writer};
use crate::{Attributes, Error, WILDCARD_LABEL};

/// Issues keys for any attributes, and so can open everything.
pub struct MasterKey {
    secret: Box<MasterSecret>,
    /// By label and weights. An entry with its matrix takes 14 kB.
    recent: Cache<(String, Weights), Repeated, 256>,
}

#[derive(Zeroize, ZeroizeOnDrop)]
pub struct MasterSecret {
    pub a: [[Fr; 2]; 3],
    /// `W' A`
    pub wa: [[Fr; 2]; 4],
    pub bs: [[Fr; 2]; 4],
    pub bz: [[Fr; 2]; 4],
    pub k: [Fr; 4],
    pub prf_key: [u8; 16],
}

/// How much of `K0` and of `K1` a part of a key holds: `[y, 1]` for an attribute with value `y`.
type Weights = [Fr; 2];

/// A part of a key is a fixed 4x2 matrix times the key's random `s`. Finding the matrix costs as much as issuing the
/// part twice, so it is kept only for attributes that recur, as most of a fleet's do.
#[derive(Default)]
struct Repeated {
    uses: AtomicUsize,
    matrix: OnceLock<Vec<Multiples<G1>>>,
}

const USES_BEFORE_MATRIX: usize = 2;
const ENCODED_BYTES: usize = 1136;

impl MasterKey {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Reader::parse("master key", bytes, |reader| {
            Ok(Self::new(MasterSecret {
                a: reader.matrix()?,
                wa: reader.matrix()?,
                bs: reader.matrix()?,
                bz: reader.matrix()?,
                k: reader.vector()?,
                prf_key: reader.nested(Reader::array)?,
            }))
        })
    }

    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let MasterSecret { a, wa, bs, bz, k, prf_key } = &*self.secret;
        let mut out = Zeroizing::new(Vec::with_capacity(ENCODED_BYTES));
        out.matrix(a);
        out.matrix(wa);
        out.matrix(bs);
        out.matrix(bz);
        out.vector(k);
        out.field(prf_key);
        out
    }

    pub fn keygen(&self, attributes: &Attributes) -> Result<AttributeKey, Error> {
        self.keygen_with(attributes, &mut Xof::random()?)
    }

    pub(crate) fn new(secret: MasterSecret) -> Self {
        Self { secret: Box::new(secret), recent: Cache::new() }
    }

    pub(crate) fn keygen_with(&self, attributes: &Attributes, random: &mut Xof) -> Result<AttributeKey, Error> {
        check_attributes(attributes)?;
        let MasterSecret { a, wa, k, .. } = &*self.secret;
        // One `s` runs through every part of a key, which is why parts of two keys do not combine.
        let s = random.vector::<2>();
        let k1 = sum_of_multiples(&[(g2_generator(), &a.map(|row| Scalar::new(dot(&row, &*s))))]).affine();
        let k2: [_; 4] = from_fn(|i| Scalar::new(k[i] + dot(&wa[i], &*s)));

        let values: Vec<_> = attributes.iter().map(|(label, value)| (label.as_str(), hashes::value(value))).collect();
        let wildcard = [(WILDCARD_LABEL, [Fr::ONE, Fr::ZERO]), (WILDCARD_LABEL, [Fr::ZERO, Fr::ONE])];
        let mut points = Zeroizing::new(Vec::with_capacity(values.len() + 3));
        points.push(sum_of_multiples(&[(g1_generator(), &k2)]));
        for (label, weights) in wildcard.into_iter().chain(values.iter().map(|&(label, y)| (label, [y, Fr::ONE]))) {
            points.push(self.part(label, weights, &s));
        }
        let points = G1::to_affine(&points);
        let (fixed, k3) = points.split_at(3);
        Ok(AttributeKey::new(from_fn(|i| k1[i]), &fixed[0], [&fixed[1], &fixed[2]], values.into_iter().zip(k3)))
    }

    fn part(&self, label: &str, weights: Weights, s: &[Fr; 2]) -> G1 {
        let repeated = self.recent.get_or_insert_with((label.to_owned(), weights), Repeated::default);
        if repeated.uses.fetch_add(1, Ordering::Relaxed) < USES_BEFORE_MATRIX {
            return self.secret.part(label, weights, s);
        }
        let matrix = repeated.matrix.get_or_init(|| {
            let units = [[Fr::ONE, Fr::ZERO], [Fr::ZERO, Fr::ONE]];
            Multiples::combs(&*Zeroizing::new(units.map(|unit| self.secret.part(label, weights, &unit))))
        });
        matrix_product(matrix, s)
    }
}

impl MasterSecret {
    /// `w0 K0 + w1 K1`, where `Kn = Bs Un' t + [Bz Vn' t]1` and `t = A s`.
    fn part(&self, label: &str, weights: Weights, s: &[Fr; 2]) -> G1 {
        let t = Zeroizing::new(weights.map(|weight| self.a.map(|row| times(weight, dot(&row, s)))));
        let (u, v) = (label_points(label), label_scalars(&self.prf_key, label));

        // The lanes of a row are the two columns of `U0`, then those of `U1`.
        let factors = [0, 1, 2].map(|i| [t[0][i], t[0][i], t[1][i], t[1][i]].map(Scalar::new));
        let ut = Zeroizing::new(sum_of_multiples(&[0, 1, 2].map(|i| (&u[i], &factors[i][..]))));
        let ut = Multiples::comb(&*Zeroizing::new(ut.plus(&ut.rearranged([2, 3, 0, 1]))));
        let ut = [0, 1].map(|j| Multiples::gathered(&[(&ut, j)]));
        let vt: Zeroizing<[Fr; 2]> =
            Zeroizing::new(from_fn(|j| (0..2).map(|n| dot(&v[n].map(|row| row[j]), &t[n])).sum()));
        let bs = [0, 1].map(|j| self.bs.map(|row| Scalar::new(row[j])));
        let bz_vt = self.bz.map(|row| Scalar::new(dot(&row, &*vt)));
        sum_of_multiples(&[(&ut[0], &bs[0]), (&ut[1], &bs[1]), (g1_generator(), &bz_vt)])
    }
}

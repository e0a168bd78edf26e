//! The public key, and encryption.

use std::array::from_fn;
use std::sync::OnceLock;

use ark_ff::Field;
use zeroize::Zeroizing;

use crate::ciphertext::{Encoded, Header, Seed, check_message_length, id_scalar};
use crate::curve::{
    Base, Fq12, Fr, G1, G1Affine, G2, G2Affine, Gt, LANES, Multiples, NOT_IN_GROUP, OnCurve, Scalar, Subgroup,
    in_group, matrix_product, separate_sums, times,
};
use crate::formula::{Formula, Share};
use crate::hashes::{Xof, label_points};
use crate::wire::{Element, Reader, Writer};
use crate::{Error, Policy, WILDCARD_LABEL};

pub struct PublicKey {
    /// `[B]2`
    b: [[G2Affine; 2]; 4],
    /// `[W B]1`
    wb: [[G1Affine; 2]; 3],
    /// `[B' k]T`
    bk: [Fq12; 2],
    tables: OnceLock<Tables>,
}

/// The same three matrices, ready to be multiplied: a table for each column.
struct Tables {
    b: Vec<Multiples<G2>>,
    wb: Vec<Multiples<G1>>,
    bk: Vec<Multiples<Gt>>,
}

type Matrix<'a> = [[Base<'a, G1>; 2]; 3];

impl PublicKey {
    /// Checks that every element is in its group and is not the identity.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Reader::parse("public key", bytes, |reader| {
            Ok(Self::new(read_points(reader)?, read_points(reader)?, reader.vector()?))
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.matrix(&self.b.map(|row| row.map(OnCurve::from)));
        out.matrix(&self.wb.map(|row| row.map(OnCurve::from)));
        out.vector(&self.bk);
        out
    }

    /// The ciphertext shows the policy and the message's length, and does not say who made it.
    pub fn encrypt(&self, policy: &Policy, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.encrypt_with(policy, message, &mut Xof::random()?)
    }

    pub(crate) fn new(b: [[G2Affine; 2]; 4], wb: [[G1Affine; 2]; 3], bk: [Fq12; 2]) -> Self {
        Self { b, wb, bk, tables: OnceLock::new() }
    }

    pub(crate) fn encrypt_with(&self, policy: &Policy, message: &[u8], random: &mut Xof) -> Result<Vec<u8>, Error> {
        check_message_length(message.len())?;
        let formula = Formula::new(policy)?;
        let seed = Seed::draw(random);
        let (header, z) = self.encapsulate(formula, id_scalar(&seed.id()), random);
        seed.seal(&header, &z, message)
    }

    /// Draws the secret `Z`, and the header that gives it to keys which satisfy `formula` and the wildcard leaf.
    pub(crate) fn encapsulate(&self, formula: Formula, id: Fr, random: &mut Xof) -> (Header<'static>, Zeroizing<Fq12>) {
        let tables = self.tables.get_or_init(|| Tables {
            b: Multiples::combs(&[0, 1].map(|j| G2::from_affine(&self.b.map(|row| row[j])))),
            wb: Multiples::combs(&[0, 1].map(|j| G1::from_affine(&self.wb.map(|row| row[j])))),
            bk: Multiples::combs(&self.bk.each_ref().map(Gt::new)),
        });
        let r = random.vector::<2>();
        let slots: Vec<Share> = (0..formula.slots()).map(|_| random.vector()).collect();
        let shares = formula.share(&r, random);

        let inputs = formula.inputs.iter().map(|input| (&*input.leaf.label, input.x, input.leaf.positive, input.slot));
        let leaves: Vec<_> = inputs.chain([(WILDCARD_LABEL, id, true, 0)]).collect();
        let labels: Vec<_> = leaves.iter().map(|(label, ..)| label_points(label)).collect();
        let mut sums = Vec::new();
        for ((&(_, x, positive, slot), u), h) in leaves.iter().zip(&labels).zip(&shares) {
            let wb: Matrix = from_fn(|i| from_fn(|j| (&tables.wb[j], i)));
            let [u0, u1]: [Matrix; 2] = from_fn(|n| from_fn(|i| from_fn(|j| (&u[i], 2 * n + j))));
            let (r, one) = (&slots[slot], Fr::ONE);
            if positive {
                sums.extend(rows(&[(wb, h, one), (u0, r, x), (u1, r, one)]));
            } else {
                sums.extend(rows(&[(wb, h, -one), (u0, r, one)]));
                sums.extend(rows(&[(wb, h, x), (u1, r, one)]));
            }
        }
        let points = G1::to_affine(&Zeroizing::new(sums.chunks(LANES).map(separate_sums).collect::<Vec<_>>()));
        let mut vectors = points.as_flattened().as_chunks().0.iter().map(Encoded::new);
        let mut next = || vectors.next().expect("one for each leaf, and two for a negative one");
        let (c3, c3neg) = leaves.iter().map(|(_, _, positive, _)| (next(), (!positive).then(&mut next))).unzip();

        let c: Zeroizing<Vec<G2>> =
            Zeroizing::new([&r].into_iter().chain(&slots).map(|r| matrix_product(&tables.b, r)).collect());
        let mut c2: Vec<_> = G2::to_affine(&c).iter().map(Encoded::new).collect();
        let header = Header { formula, c1: c2.remove(0), c2, c3, c3neg };
        (header, Zeroizing::new(matrix_product(&tables.bk, &r).to_ark()))
    }
}

fn read_points<P: Subgroup, const ROWS: usize>(reader: &mut Reader) -> Result<[[P; 2]; ROWS], Error>
where
    OnCurve<P>: Element,
{
    let points = in_group(reader.matrix::<_, ROWS, 2>()?.as_flattened()).ok_or(reader.malformed(NOT_IN_GROUP))?;
    Ok(from_fn(|i| points.as_chunks().0[i]))
}

/// The terms of each row, in a sum of `matrix vector factor`.
fn rows<'a>(products: &[(Matrix<'a>, &Share, Fr)]) -> [Vec<(Base<'a, G1>, Scalar)>; 3] {
    let mut rows = from_fn(|_| Vec::with_capacity(2 * products.len()));
    for (matrix, vector, factor) in products {
        let scalars = vector.map(|entry| Scalar::new(times(entry, *factor)));
        rows.iter_mut().zip(*matrix).for_each(|(terms, bases)| terms.extend(bases.into_iter().zip(scalars.clone())));
    }
    rows
}

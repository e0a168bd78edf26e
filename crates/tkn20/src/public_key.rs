//! The public key, and encryption.

use std::array::from_fn;
use std::sync::OnceLock;

use zeroize::Zeroizing;

use crate::ciphertext::{Encoded, Header, Seed, check_message_length, id_scalar};
use crate::curve::{Fq12, Fr, G1, G1Affine, G2, G2Affine, Gt, Multiples, Scalar, affine, matrix_product, times};
use crate::formula::{Formula, Share};
use crate::hashes::{Xof, label_points};
use crate::wire::{Reader, Writer};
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

/// The same three matrices, ready to be multiplied.
struct Tables {
    b: Vec<Multiples<G2>>,
    wb: Vec<Multiples<G1>>,
    bk: Vec<Multiples<Gt>>,
}

impl PublicKey {
    /// Checks that every element is in its group and is not the identity.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Reader::parse("public key", bytes, |reader| Ok(Self::new(reader.matrix()?, reader.matrix()?, reader.vector()?)))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.matrix(&self.b);
        out.matrix(&self.wb);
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
            b: Multiples::combs_of_affine(self.b.as_flattened()),
            wb: Multiples::combs_of_affine(self.wb.as_flattened()),
            bk: Multiples::combs_of_affine(&self.bk),
        });
        let r = random.vector::<2>();
        let slots: Vec<Share> = (0..formula.slots()).map(|_| random.vector()).collect();
        let shares = formula.share(&r, random);

        let leaves = formula.inputs.iter().map(|input| (&*input.leaf.label, input.x, input.leaf.positive, input.slot));
        let (mut c3, mut c3neg) = (Vec::new(), Vec::new());
        for ((label, x, positive, slot), share) in leaves.chain([(WILDCARD_LABEL, id, true, 0)]).zip(&shares) {
            let points = label_points(label);
            let (u0, u1, wb) = (points.u0.as_flattened(), points.u1.as_flattened(), &tables.wb[..]);
            let (r, h) = (&slots[slot], share);
            let one = Fr::from(true);
            if positive {
                c3.push(matrix_product(&[(wb, &scaled(h, one)), (u0, &scaled(r, x)), (u1, &scaled(r, one))]));
                c3neg.push(None);
            } else {
                c3.push(matrix_product(&[(wb, &scaled(h, -one)), (u0, &scaled(r, one))]));
                c3neg.push(Some(matrix_product(&[(wb, &scaled(h, x)), (u1, &scaled(r, one))])));
            }
        }

        let times_b = |r: &Share| Encoded::new(&affine(&matrix_product(&[(&tables.b, &r.map(Scalar::new))])));
        let header = Header {
            formula,
            c1: times_b(&r),
            c2: slots.iter().map(times_b).collect(),
            c3: c3.iter().map(|points| Encoded::new(&affine(points))).collect(),
            c3neg: c3neg.iter().map(|points| points.map(|points| Encoded::new(&affine(&points)))).collect(),
        };
        let [z] = affine(&matrix_product(&[(&tables.bk, &r.map(Scalar::new))]));
        (header, Zeroizing::new(z))
    }
}

fn scaled(vector: &Share, factor: Fr) -> [Scalar; 2] {
    from_fn(|i| Scalar::new(times(vector[i], factor)))
}

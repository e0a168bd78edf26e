//! Making a new public key and master key.

use std::array::from_fn;

use ark_ff::{AdditiveGroup, Field};
use zeroize::Zeroizing;

use crate::curve::{
    Fr, Group, Gt, Multiples, Scalar, dot, g1_generator, g2_generator, gt_generator, sum_of_multiples, times,
};
use crate::hashes::Xof;
use crate::master_key::MasterSecret;
use crate::{Error, MasterKey, PublicKey};

pub fn setup() -> Result<(PublicKey, MasterKey), Error> {
    Ok(setup_with(&mut Xof::random()?))
}

pub(crate) fn setup_with(random: &mut Xof) -> (PublicKey, MasterKey) {
    let a = [[random.scalar(), Fr::ZERO], [Fr::ZERO, random.scalar()], [Fr::ONE; 2]];
    // Bbar is held by columns, so that this is the inverse of Bbar'.
    let (b_columns, dual) = loop {
        let columns = Zeroizing::new(from_fn(|_| *random.vector::<4>()));
        if let Some(dual) = invert(&columns) {
            break (columns, dual);
        }
    };
    let w: Zeroizing<[[Fr; 4]; 3]> = Zeroizing::new(from_fn(|_| *random.vector()));
    let k = random.vector::<4>();

    let gt = Multiples::comb(&Gt::new(&gt_generator()));
    let b = [0, 1].map(|j| powers(g2_generator(), &b_columns[j]).affine());
    let wb = [0, 1].map(|j| powers(g1_generator(), &w.map(|row| dot(&row, &b_columns[j]))).affine());
    let bk = [0, 1].map(|j| powers(&gt, &[dot(&b_columns[j], &*k)]).to_ark());
    let public_key = PublicKey::new(from_fn(|i| [b[0][i], b[1][i]]), from_fn(|i| [wb[0][i], wb[1][i]]), bk);
    let master_key = MasterKey::new(MasterSecret {
        a,
        wa: from_fn(|i| from_fn(|j| dot(&w.map(|row| row[i]), &a.map(|row| row[j])))),
        bs: dual.map(|row| [row[0], row[1]]),
        bz: dual.map(|row| [row[2], row[3]]),
        k: *k,
        prf_key: *random.bytes(),
    });
    (public_key, master_key)
}

fn powers<G: Group, const N: usize>(base: &Multiples<G>, exponents: &[Fr; N]) -> G {
    sum_of_multiples(&[(base, &exponents.map(Scalar::new))])
}

/// Gauss-Jordan elimination with no search for pivots. A random matrix has a zero pivot once in 2^253 draws.
fn invert(matrix: &[[Fr; 4]; 4]) -> Option<Zeroizing<[[Fr; 4]; 4]>> {
    let augmented = |i: usize, j: usize| if j < 4 { matrix[i][j] } else { Fr::from(j - 4 == i) };
    let mut rows: Zeroizing<[[Fr; 8]; 4]> = Zeroizing::new(from_fn(|i| from_fn(|j| augmented(i, j))));
    for pivot in 0..4 {
        let scale = rows[pivot][pivot].inverse()?;
        let unit = Zeroizing::new(rows[pivot].map(|entry| times(entry, scale)));
        for row in rows.iter_mut() {
            *row = from_fn(|j| row[j] - times(row[pivot], unit[j]));
        }
        rows[pivot] = *unit;
    }
    Some(Zeroizing::new(rows.map(|row| from_fn(|j| row[4 + j]))))
}

//! ECDSA over a digest, which WebCrypto does not offer.
//!
//! The costly step, multiplying the generator by the nonce, is left to the caller's native code: an ephemeral ECDH
//! key pair is exactly a random scalar and its point. What remains is RustCrypto's constant-time scalar arithmetic.

use der::Encode;
use der::asn1::UintRef;
use p256::elliptic_curve::ff::{BatchInverter, Field, PrimeField};
use p256::elliptic_curve::ops::Reduce;
use p256::elliptic_curve::{CurveArithmetic, FieldBytes};
use zeroize::Zeroizing;

pub use p256::NistP256;
pub use p384::NistP384;
pub use p521::NistP521;

use crate::Malformed;

/// One signature's worth of randomness. It cannot be copied or read, and signing consumes it.
pub struct Nonce<C: CurveArithmetic> {
    /// Boxed so that moving the nonce leaves no copy behind: a used nonce gives the key away.
    k_inverse: Box<Zeroizing<C::Scalar>>,
    r: C::Scalar,
}

impl<C: CurveArithmetic> Nonce<C> {
    /// Reads fresh key pairs, each a scalar and then its point's x, both as wide as the field.
    /// They share one inversion.
    pub fn prepare(pairs: &[u8]) -> Result<Vec<Self>, Malformed> {
        let width = FieldBytes::<C>::default().len();
        if !pairs.len().is_multiple_of(2 * width) {
            return Err(Malformed::Length("the list of nonces"));
        }
        let pairs = pairs.chunks_exact(2 * width);
        let mut scalars = Zeroizing::new(Vec::with_capacity(pairs.len()));
        for pair in pairs.clone() {
            scalars.push(*secret_scalar::<C>(&pair[..width], "a nonce")?);
        }
        let mut scratch = Zeroizing::new(scalars.to_vec());
        BatchInverter::invert_with_external_scratch(&mut scalars, &mut scratch);

        let nonces = scalars.iter().zip(pairs).map(|(k_inverse, pair)| {
            let r = nonzero::<C>(reduce::<C>(&pair[width..]), "a nonce's point")?;
            Ok(Self { k_inverse: Box::new(Zeroizing::new(*k_inverse)), r })
        });
        nonces.collect()
    }

    /// Returns r and s in DER, as TLS sends them.
    pub fn sign(self, private_key: &[u8], digest: &[u8]) -> Result<Vec<u8>, Malformed> {
        let d = secret_scalar::<C>(private_key, "the private key")?;
        let s = nonzero::<C>(**self.k_inverse * (reduce::<C>(digest) + self.r * *d), "the signature")?;
        Ok(to_der(&self.r.to_repr(), &s.to_repr()).expect("two scalars are within DER's limits"))
    }
}

fn to_der(r: &[u8], s: &[u8]) -> der::Result<Vec<u8>> {
    [UintRef::new(r)?, UintRef::new(s)?].to_der()
}

fn secret_scalar<C: CurveArithmetic>(bytes: &[u8], what: &'static str) -> Result<Zeroizing<C::Scalar>, Malformed> {
    let repr = FieldBytes::<C>::try_from(bytes).map_err(|_| Malformed::Length(what))?;
    let scalar = C::Scalar::from_repr(repr).into_option().ok_or(Malformed::Scalar(what))?;
    nonzero::<C>(scalar, what).map(Zeroizing::new)
}

fn nonzero<C: CurveArithmetic>(scalar: C::Scalar, what: &'static str) -> Result<C::Scalar, Malformed> {
    if scalar.is_zero().into() { Err(Malformed::Scalar(what)) } else { Ok(scalar) }
}

/// The leftmost bytes as an integer modulo the order (FIPS 186-5, 6.4.1). Whole bytes suffice, because the orders of
/// P-256 and P-384 fill theirs, and no SHA-2 digest is as long as the order of P-521.
fn reduce<C: CurveArithmetic>(bytes: &[u8]) -> C::Scalar {
    let mut repr = FieldBytes::<C>::default();
    let used = bytes.len().min(repr.len());
    let start = repr.len() - used;
    repr[start..].copy_from_slice(&bytes[..used]);
    C::Scalar::reduce(&repr)
}

//! HPKE (RFC 9180) in base mode, with X25519, HKDF-SHA256 and ChaCha20-Poly1305.

use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256 as X25519;
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};

use crate::{Malformed, Plaintext, context_of, join_envelope, split_envelope};

pub(crate) struct Recipient(<X25519 as Kem>::PrivateKey);

impl Recipient {
    pub(crate) fn new(secret: &[u8; 32]) -> Self {
        Self(Deserializable::from_bytes(secret).expect("any 32 bytes are an X25519 key"))
    }

    pub(crate) fn public_key(&self) -> [u8; 32] {
        X25519::sk_to_pk(&self.0).to_bytes().into()
    }

    pub(crate) fn open(&self, context: &[&str], envelope: &[u8]) -> Result<Plaintext, Malformed> {
        let (encapsulated, ciphertext) = split_envelope(envelope)?;
        let encapsulated = Deserializable::from_bytes(encapsulated).map_err(|_| Malformed::Authentication)?;
        let info = context_of(context);
        hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, X25519>(
            &OpModeR::Base,
            &self.0,
            &encapsulated,
            &info,
            ciphertext,
            &[],
        )
        .map(Plaintext::new)
        .map_err(|_| Malformed::Authentication)
    }
}

pub(crate) fn seal_to(public_key: &[u8], context: &[&str], plaintext: &[u8]) -> Result<Vec<u8>, Malformed> {
    let public_key = Deserializable::from_bytes(public_key).map_err(|_| Malformed::Length("the public key"))?;
    let info = context_of(context);
    let (encapsulated, ciphertext) = hpke::single_shot_seal::<ChaCha20Poly1305, HkdfSha256, X25519>(
        &OpModeS::Base,
        &public_key,
        &info,
        plaintext,
        &[],
    )
    .map_err(|_| Malformed::WeakPublicKey)?;
    Ok(join_envelope(&encapsulated.to_bytes(), &ciphertext))
}

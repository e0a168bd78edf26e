use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{ChaCha20Poly1305, Nonce};
use hkdf::Hkdf;
use sha2::Sha256;

use crate::{Malformed, Plaintext, Secret, context_of, exactly_32, join_envelope, random_secret, split_envelope};

/// A secret that seals any number of messages: the root secret, a data key, or what two colos share.
///
/// Each message has a ChaCha20-Poly1305 key of its own, from HKDF-SHA256 over a fresh salt and the context,
/// so nobody has to keep count of nonces.
pub struct SealingKey(pub(crate) Secret);

impl SealingKey {
    pub fn from_secret(secret: &[u8]) -> Result<Self, Malformed> {
        Ok(Self(Secret::new(*exactly_32(secret, "the secret")?)))
    }

    pub fn seal(&self, context: &[&str], plaintext: &[u8]) -> Vec<u8> {
        let salt = random_secret();
        let ciphertext = self.cipher(&salt, context).encrypt(&Nonce::default(), plaintext);
        join_envelope(salt.as_ref(), &ciphertext.expect("no message in memory reaches the cipher's limit"))
    }

    pub fn open(&self, context: &[&str], envelope: &[u8]) -> Result<Plaintext, Malformed> {
        let (salt, ciphertext) = split_envelope(envelope)?;
        let plaintext = self.cipher(salt, context).decrypt(&Nonce::default(), ciphertext);
        plaintext.map(Plaintext::new).map_err(|_| Malformed::Authentication)
    }

    /// An independent secret for another use.
    pub fn derive(&self, purpose: &str) -> Secret {
        expand(self.0.as_ref(), b"geokey derive", &context_of(&[purpose]))
    }

    fn cipher(&self, salt: &[u8; 32], context: &[&str]) -> ChaCha20Poly1305 {
        ChaCha20Poly1305::new((&*expand(self.0.as_ref(), salt, &context_of(context))).into())
    }
}

pub(crate) fn expand(secret: &[u8], salt: &[u8], info: &[u8]) -> Secret {
    let mut output = Secret::default();
    Hkdf::<Sha256>::new(Some(salt), secret).expand(info, output.as_mut()).expect("HKDF can produce 32 bytes");
    output
}

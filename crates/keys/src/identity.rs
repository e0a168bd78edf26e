use x25519_dalek::{PublicKey, StaticSecret};

use crate::recipient::{Recipient, seal_to};
use crate::symmetric::expand;
use crate::{Malformed, Plaintext, SealingKey, exactly_32};

const PURPOSE: &str = "geokey colo";

/// A colo's long-term keys: one X25519 key that control seals to, and another for forwards.
/// The public key is the two public halves in that order.
pub struct ColoIdentity {
    recipient: Recipient,
    exchange: StaticSecret,
    public_key: [[u8; 32]; 2],
}

impl ColoIdentity {
    pub fn from_seed(seed: &[u8]) -> Result<Self, Malformed> {
        let seed = SealingKey::from_secret(seed)?;
        let recipient = Recipient::new(&seed.derive("colo recipient"));
        let exchange = StaticSecret::from(*seed.derive("colo exchange"));
        let public_key = [recipient.public_key(), PublicKey::from(&exchange).to_bytes()];
        Ok(Self { recipient, exchange, public_key })
    }

    pub fn public_key(&self) -> &[u8] {
        self.public_key.as_flattened()
    }

    pub fn open(&self, context: &str, envelope: &[u8]) -> Result<Plaintext, Malformed> {
        self.recipient.open(&[PURPOSE, context], envelope)
    }

    /// The key that only this colo and that peer can compute. Both get the same, so contexts must name the direction.
    pub fn shared_with(&self, peer: &[u8]) -> Result<SealingKey, Malformed> {
        let (_, exchange) = halves(peer)?;
        let shared = self.exchange.diffie_hellman(&PublicKey::from(*exchange));
        if !shared.was_contributory() {
            return Err(Malformed::WeakPublicKey);
        }
        let mut both = [self.public_key(), peer];
        both.sort_unstable();
        Ok(SealingKey(expand(shared.as_bytes(), b"geokey channel", &both.concat())))
    }
}

pub fn seal_to_colo(identity: &[u8], context: &str, plaintext: &[u8]) -> Result<Vec<u8>, Malformed> {
    let (recipient, _) = halves(identity)?;
    seal_to(recipient, &[PURPOSE, context], plaintext)
}

fn halves(identity: &[u8]) -> Result<(&[u8; 32], &[u8; 32]), Malformed> {
    let (recipient, exchange) = identity.split_first_chunk().ok_or(Malformed::Length("the colo's identity"))?;
    Ok((recipient, exactly_32(exchange, "the colo's identity")?))
}

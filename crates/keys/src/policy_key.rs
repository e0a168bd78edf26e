use crate::recipient::{Recipient, seal_to};
use crate::{Malformed, Plaintext, SealingKey, Secret, exactly_32, random_secret};

/// The X25519 key that all users of one policy seal their data keys to.
pub struct PolicyKey(Secret);

/// What a TLS key's envelopes are bound to.
#[derive(Clone, Copy)]
pub struct TlsKeyName<'a> {
    pub zone: &'a str,
    pub key_id: &'a str,
    pub policy_key_id: &'a str,
}

pub struct SealedTlsKey {
    pub wrapped_data_key: Vec<u8>,
    pub sealed_key: Vec<u8>,
}

/// Seals a TLS key under a fresh data key, and that under a policy key.
pub fn seal_tls_key(policy_public_key: &[u8], name: TlsKeyName, pkcs8: &[u8]) -> Result<SealedTlsKey, Malformed> {
    let data_key = DataKey(SealingKey(random_secret()));
    Ok(SealedTlsKey {
        wrapped_data_key: data_key.wrap(policy_public_key, name)?,
        sealed_key: data_key.0.seal(&name.tls_key_context(), pkcs8),
    })
}

impl PolicyKey {
    pub fn generate() -> Self {
        Self(random_secret())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Malformed> {
        Ok(Self(Secret::new(*exactly_32(bytes, "the policy key")?)))
    }

    pub fn expose_secret(&self) -> &[u8; 32] {
        &self.0
    }

    pub fn public_key(&self) -> [u8; 32] {
        Recipient::new(&self.0).public_key()
    }

    pub fn open_tls_key(
        &self,
        name: TlsKeyName,
        wrapped_data_key: &[u8],
        sealed_key: &[u8],
    ) -> Result<Plaintext, Malformed> {
        self.unwrap(name, wrapped_data_key)?.0.open(&name.tls_key_context(), sealed_key)
    }

    pub fn check_data_key(&self, name: TlsKeyName, wrapped_data_key: &[u8]) -> Result<(), Malformed> {
        self.unwrap(name, wrapped_data_key).map(drop)
    }

    /// Moves a data key to another policy key. The TLS key is not needed.
    pub fn rewrap_data_key(
        &self,
        name: TlsKeyName,
        wrapped_data_key: &[u8],
        new_public_key: &[u8],
        new_policy_key_id: &str,
    ) -> Result<Vec<u8>, Malformed> {
        let new_name = TlsKeyName { policy_key_id: new_policy_key_id, ..name };
        self.unwrap(name, wrapped_data_key)?.wrap(new_public_key, new_name)
    }

    fn unwrap(&self, name: TlsKeyName, wrapped_data_key: &[u8]) -> Result<DataKey, Malformed> {
        let secret = Recipient::new(&self.0).open(&name.data_key_context(), wrapped_data_key)?;
        SealingKey::from_secret(&secret).map(DataKey)
    }
}

struct DataKey(SealingKey);

impl DataKey {
    fn wrap(&self, policy_public_key: &[u8], name: TlsKeyName) -> Result<Vec<u8>, Malformed> {
        seal_to(policy_public_key, &name.data_key_context(), self.0.0.as_ref())
    }
}

impl<'a> TlsKeyName<'a> {
    /// Leaves out the policy key, so that a change of policy leaves the sealed TLS key as it is.
    fn tls_key_context(self) -> [&'a str; 3] {
        ["geokey tls key", self.zone, self.key_id]
    }

    fn data_key_context(self) -> [&'a str; 4] {
        ["geokey data key", self.zone, self.key_id, self.policy_key_id]
    }
}

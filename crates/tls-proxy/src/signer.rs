//! A rustls signing key whose private half is in a colo.
//!
//! rustls calls `sign` synchronously, in the middle of a handshake. `block_in_place` first hands the worker's other
//! tasks to a new thread, so only this connection waits. A resumed handshake never gets here.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};
use serde::Deserialize;
use tokio::sync::Semaphore;

use crate::colo::{SignQueue, Zone};
use crate::metrics::Metrics;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyType {
    Rsa,
    P256,
    P384,
    P521,
    Ed25519,
}

/// Makes remote keys, and bounds the threads that wait on them.
pub struct Signing {
    /// By zone and key id. Certificates that share a key share its queue and its limit.
    keys: Mutex<HashMap<(String, String), Weak<KeyState>>>,
    waiting: Semaphore,
    max_waiting_per_key: usize,
    metrics: Arc<Metrics>,
}

struct KeyState {
    key_type: KeyType,
    queue: SignQueue,
    waiting: Semaphore,
    signing: Arc<Signing>,
}

struct RemoteKey(Arc<KeyState>);

#[derive(Debug)]
struct RemoteSigner {
    key: RemoteKey,
    scheme: SignatureScheme,
    scheme_name: &'static str,
}

impl Signing {
    pub fn new(max_handshakes: u32, metrics: Arc<Metrics>) -> Self {
        let max_waiting = max_handshakes as usize;
        // One key whose holders are slow or gone must leave room for the others.
        let max_waiting_per_key = max_waiting / 2;
        Self { keys: Mutex::default(), waiting: Semaphore::new(max_waiting), max_waiting_per_key, metrics }
    }

    pub fn key(self: &Arc<Self>, zone: &Arc<Zone>, key_id: &str, key_type: KeyType) -> Arc<dyn SigningKey> {
        let mut keys = self.keys.lock().expect("no holder panics");
        if keys.len() == keys.capacity() {
            keys.retain(|_, key| key.strong_count() > 0);
            let live = keys.len();
            keys.reserve(live);
        }
        let known = keys.entry((zone.id.clone(), key_id.to_owned())).or_default();
        let state = known.upgrade().unwrap_or_else(|| {
            Arc::new(KeyState {
                key_type,
                queue: SignQueue::start(zone.clone(), key_id),
                waiting: Semaphore::new(self.max_waiting_per_key),
                signing: self.clone(),
            })
        });
        *known = Arc::downgrade(&state);
        Arc::new(RemoteKey(state))
    }
}

impl KeyType {
    /// Best first, each with its name in the colo's API.
    fn schemes(self) -> &'static [(SignatureScheme, &'static str)] {
        match self {
            Self::Rsa => &[
                (SignatureScheme::RSA_PSS_SHA256, "rsa_pss_rsae_sha256"),
                (SignatureScheme::RSA_PSS_SHA384, "rsa_pss_rsae_sha384"),
                (SignatureScheme::RSA_PSS_SHA512, "rsa_pss_rsae_sha512"),
                (SignatureScheme::RSA_PKCS1_SHA256, "rsa_pkcs1_sha256"),
                (SignatureScheme::RSA_PKCS1_SHA384, "rsa_pkcs1_sha384"),
                (SignatureScheme::RSA_PKCS1_SHA512, "rsa_pkcs1_sha512"),
            ],
            Self::P256 => &[(SignatureScheme::ECDSA_NISTP256_SHA256, "ecdsa_secp256r1_sha256")],
            Self::P384 => &[(SignatureScheme::ECDSA_NISTP384_SHA384, "ecdsa_secp384r1_sha384")],
            Self::P521 => &[(SignatureScheme::ECDSA_NISTP521_SHA512, "ecdsa_secp521r1_sha512")],
            Self::Ed25519 => &[(SignatureScheme::ED25519, "ed25519")],
        }
    }
}

impl SigningKey for RemoteKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        let &(scheme, scheme_name) = self.0.key_type.schemes().iter().find(|(scheme, _)| offered.contains(scheme))?;
        Some(Box::new(RemoteSigner { key: RemoteKey(self.0.clone()), scheme, scheme_name }))
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        match self.0.key_type {
            KeyType::Rsa => SignatureAlgorithm::RSA,
            KeyType::P256 | KeyType::P384 | KeyType::P521 => SignatureAlgorithm::ECDSA,
            KeyType::Ed25519 => SignatureAlgorithm::ED25519,
        }
    }
}

impl Signer for RemoteSigner {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rustls::Error> {
        let KeyState { queue, waiting, signing, .. } = self.key.0.as_ref();
        let metrics = &signing.metrics;
        let (Ok(_of_key), Ok(_of_all)) = (waiting.try_acquire(), signing.waiting.try_acquire()) else {
            metrics.count_signature("shed");
            return Err(rustls::Error::General("too many handshakes are waiting for signatures".into()));
        };
        let started = std::time::Instant::now();
        metrics.awaited_signatures.inc();
        let signature = tokio::task::block_in_place(|| queue.submit(self.scheme_name, message).blocking_recv());
        metrics.awaited_signatures.dec();
        metrics.signing_seconds.observe(started.elapsed().as_secs_f64());
        metrics.count_signature(if signature.is_ok() { "signed" } else { "failed" });
        signature.map_err(|_| rustls::Error::General("no colo signed the handshake".into()))
    }

    fn scheme(&self) -> SignatureScheme {
        self.scheme
    }
}

impl fmt::Debug for RemoteKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RemoteKey").field(&self.0.key_type).finish()
    }
}

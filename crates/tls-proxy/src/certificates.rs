//! Which certificate answers a ClientHello.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, RwLock};
use std::time::SystemTime;

use rustls::SignatureAlgorithm;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

/// A client that connects to an IP address sends no name, so certificates for addresses are filed under this one.
const NO_NAME: &str = "";

#[derive(Debug)]
pub struct Certificate {
    pub id: String,
    pub hosts: Vec<String>,
    pub priority: i64,
    pub expires: SystemTime,
    pub key: Arc<CertifiedKey>,
}

#[derive(Debug, Default)]
pub struct Certificates {
    by_host: RwLock<HashMap<String, Vec<Arc<Certificate>>>>,
}

impl Certificates {
    /// Applies both in one step, so that a renewal leaves no moment without a certificate.
    pub fn update(&self, removed: &[Arc<Certificate>], added: &[Arc<Certificate>]) {
        let mut by_host = self.by_host.write().expect("no writer panics");
        for certificate in added {
            for name in certificate.names() {
                by_host.entry(name.to_owned()).or_default().push(certificate.clone());
            }
        }
        for certificate in removed {
            for name in certificate.names() {
                let Some(candidates) = by_host.get_mut(name) else { continue };
                candidates.retain(|candidate| !Arc::ptr_eq(candidate, certificate));
                if candidates.is_empty() {
                    by_host.remove(name);
                }
            }
        }
    }
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let name = hello.server_name().unwrap_or(NO_NAME).trim_end_matches('.');
        let by_host = self.by_host.read().expect("no writer panics");
        let exact = by_host.get(name).into_iter().flatten().map(|certificate| (true, certificate));
        let wildcards = wildcard_for(name).and_then(|wildcard| by_host.get(&wildcard));
        let now = SystemTime::now();
        exact
            .chain(wildcards.into_iter().flatten().map(|certificate| (false, certificate)))
            .filter(|(_, certificate)| certificate.key.key.choose_scheme(hello.signature_schemes()).is_some())
            .max_by_key(|&(is_exact, certificate)| {
                let Certificate { id, priority, expires, key, .. } = certificate.as_ref();
                let is_quick = key.key.algorithm() != SignatureAlgorithm::RSA;
                (*expires > now, is_exact, priority, is_quick, expires, id)
            })
            .map(|(_, certificate)| certificate.key.clone())
    }
}

impl Certificate {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.hosts.iter().map(|host| if host.parse::<IpAddr>().is_ok() { NO_NAME } else { host })
    }
}

/// The wildcard that covers `host`. It stands for exactly one label.
pub fn wildcard_for(host: &str) -> Option<String> {
    host.split_once('.').map(|(_, parent)| format!("*.{parent}"))
}

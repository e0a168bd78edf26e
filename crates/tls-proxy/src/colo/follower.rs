//! Keeps one zone's certificates in step with a colo, by long polling.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
use serde::Deserialize;
use tokio::time::sleep;

use super::zone::{Refusal, Zone};
use crate::certificates::{Certificate, Certificates};
use crate::metrics::Metrics;
use crate::signer::{KeyType, Signing};

const LONG_POLL: Duration = Duration::from_secs(10);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// At start-up the colo may be starting too, and a new token may not have reached it yet.
const PATIENCE_FOR_COLO: Duration = Duration::from_secs(30);
const PATIENCE_FOR_TOKEN: Duration = Duration::from_secs(3);

pub struct Follower {
    zone: Arc<Zone>,
    /// The colo in use. It changes only on failure, because a new colo sends the whole list again.
    colo: usize,
    cursor: Option<String>,
    position: Position,
    by_id: HashMap<String, Arc<Certificate>>,
    certificates: Arc<Certificates>,
    signing: Arc<Signing>,
    metrics: Arc<Metrics>,
}

#[derive(Deserialize)]
struct Page {
    reset: bool,
    certificates: Vec<Record>,
    deleted: Vec<String>,
    cursor: String,
    more: bool,
    position: Position,
}

/// How far a colo has followed control's feed. The order of the fields is the order of comparison.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, PartialOrd)]
struct Position {
    epoch: u64,
    number: u64,
}

#[derive(Deserialize)]
struct Record {
    id: String,
    key_id: String,
    key_type: KeyType,
    hosts: Vec<String>,
    chain: String,
    priority: i64,
    expires_on: String,
}

impl Follower {
    pub fn new(zone: Arc<Zone>, certificates: Arc<Certificates>, signing: Arc<Signing>, metrics: Arc<Metrics>) -> Self {
        Self {
            zone,
            colo: 0,
            cursor: None,
            position: Position::default(),
            by_id: HashMap::new(),
            certificates,
            signing,
            metrics,
        }
    }

    /// Loads the whole list, or says why no colo gave it.
    pub async fn catch_up(&mut self) -> Result<()> {
        let started = Instant::now();
        let mut failures = 0;
        while let Err(error) = self.poll(Duration::ZERO).await {
            failures += 1;
            let is_refused = error.downcast_ref().is_some_and(Refusal::is_about_token);
            let patience = if is_refused { PATIENCE_FOR_TOKEN } else { PATIENCE_FOR_COLO };
            if failures >= self.zone.colos.len() && started.elapsed() > patience {
                let colo = &self.zone.colos[self.colo];
                return Err(error.context(format!("cannot get the certificates of zone {} from {colo}", self.zone.id)));
            }
            self.move_on(&error).await;
        }
        Ok(())
    }

    /// While no colo answers, the certificates already known stay in service.
    pub async fn follow(mut self) {
        loop {
            if let Err(error) = self.poll(LONG_POLL).await {
                self.move_on(&error).await;
            }
        }
    }

    async fn move_on(&mut self, error: &anyhow::Error) {
        self.zone.report(&self.zone.colos[self.colo], error);
        self.colo = (self.colo + 1) % self.zone.colos.len();
        sleep(RETRY_PAUSE).await;
    }

    /// Changes nothing until the last page is in, so a failure part-way loses no certificate.
    async fn poll(&mut self, wait: Duration) -> Result<()> {
        let mut cursor = self.cursor.clone();
        let mut changes: HashMap<String, Option<Record>> = HashMap::new();
        let mut page = self.fetch(cursor.as_deref(), wait).await?;
        loop {
            if page.reset {
                changes = self.by_id.keys().map(|id| (id.clone(), None)).collect();
            }
            changes.extend(page.deleted.into_iter().map(|id| (id, None)));
            changes.extend(page.certificates.into_iter().map(|record| (record.id.clone(), Some(record))));
            cursor = Some(page.cursor);
            if !page.more {
                break;
            }
            page = self.fetch(cursor.as_deref(), Duration::ZERO).await?;
        }
        ensure!(page.position >= self.position, "its certificates are older than those in service");
        (self.cursor, self.position) = (cursor, page.position);
        self.apply(changes);
        Ok(())
    }

    async fn fetch(&self, cursor: Option<&str>, wait: Duration) -> Result<Page> {
        let path = match cursor.map(|cursor| utf8_percent_encode(cursor, NON_ALPHANUMERIC)) {
            Some(cursor) => format!("certificates?cursor={cursor}&wait_ms={}", wait.as_millis()),
            None => "certificates".to_owned(),
        };
        self.zone.call(&self.zone.colos[self.colo], &path, None, wait + ANSWER_TIMEOUT).await
    }

    fn apply(&mut self, changes: HashMap<String, Option<Record>>) {
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (id, record) in changes {
            match record.map(|record| self.load(record)).transpose() {
                Ok(Some(certificate)) => {
                    added.push(certificate.clone());
                    removed.extend(self.by_id.insert(id, certificate));
                }
                Ok(None) => removed.extend(self.by_id.remove(&id)),
                Err(error) => eprintln!("geokey-tls: skipped certificate {}: {error:#}", id.escape_debug()),
            }
        }
        self.certificates.update(&removed, &added);
        self.metrics.record_sync(&self.zone.id, self.by_id.len());
    }

    fn load(&self, record: Record) -> Result<Arc<Certificate>> {
        let Record { id, key_id, key_type, hosts, chain, priority, expires_on } = record;
        let chain = CertificateDer::pem_slice_iter(chain.as_bytes()).collect::<Result<Vec<_>, _>>()?;
        ensure!(!chain.is_empty(), "its chain is empty");
        let expires = humantime::parse_rfc3339(&expires_on).context("its expiry is not a time")?;
        let key = Arc::new(CertifiedKey::new(chain, self.signing.key(&self.zone, &key_id, key_type)));
        Ok(Arc::new(Certificate { id, hosts, priority, expires, key }))
    }
}

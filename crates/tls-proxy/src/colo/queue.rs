//! Gathers one key's signing requests into batches, and gets each batch signed by some colo.
//!
//! Batches never mix keys: a batch is answered as a whole, so a forwarded key would hold up a local one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::body::Bytes;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::zone::{Refusal, Zone};

const MAX_BATCH: usize = 32;
/// A lone request leaves at once. One that follows a batch waits for it, but for no more than this share of the last
/// round trip: on a slow link nobody notices, and fuller batches save the colos most of their work.
const GATHER_SHARE: u32 = 40;
const MIN_GATHER: Duration = Duration::from_millis(1);
const MAX_GATHER: Duration = Duration::from_millis(5);
/// When a colo has been silent this long, the next is asked as well.
const HEDGE_AFTER: Duration = Duration::from_secs(1);
/// A little over the colo's own deadline, so that its account of a failure arrives.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(5500);

pub struct SignQueue {
    key_id: String,
    jobs: mpsc::UnboundedSender<Job>,
}

#[derive(Serialize)]
struct Job {
    key_id: String,
    scheme: &'static str,
    message: String,
    /// Taken when answered. Dropping it tells the waiter that no colo signed.
    #[serde(skip)]
    reply: Option<oneshot::Sender<Vec<u8>>>,
}

#[derive(Deserialize, Serialize)]
struct Batch<T> {
    batch: T,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Signed { signature: String },
    Refused { error: Refusal },
}

impl SignQueue {
    /// The task behind the queue ends when the queue is dropped.
    pub fn start(zone: Arc<Zone>, key_id: &str) -> Self {
        let (jobs, mut arrivals) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut batch = Vec::new();
            let round_trip = watch::Sender::new(Duration::ZERO);
            while arrivals.recv_many(&mut batch, MAX_BATCH).await > 0 {
                let is_full = batch.len() == MAX_BATCH;
                let gather = (*round_trip.borrow() / GATHER_SHARE).clamp(MIN_GATHER, MAX_GATHER);
                let (signing, round_trip) = (sign(zone.clone(), std::mem::take(&mut batch)), round_trip.clone());
                let sending = tokio::spawn(async move {
                    let started = Instant::now();
                    signing.await;
                    round_trip.send_replace(started.elapsed());
                });
                if !is_full {
                    let _ = timeout(gather, sending).await;
                }
            }
        });
        Self { key_id: key_id.into(), jobs }
    }

    pub fn submit(&self, scheme: &'static str, message: &[u8]) -> oneshot::Receiver<Vec<u8>> {
        let (reply, signature) = oneshot::channel();
        let message = BASE64_STANDARD.encode(message);
        let _ = self.jobs.send(Job { key_id: self.key_id.clone(), scheme, message, reply: Some(reply) });
        signature
    }
}

/// Asks one colo after another until every job has its signature. The first signature for a job wins.
async fn sign(zone: Arc<Zone>, mut jobs: Vec<Job>) {
    let body = Bytes::from(serde_json::to_vec(&Batch { batch: &jobs }).expect("strings serialise"));
    let mut untried = zone.preference().into_iter();
    let mut attempts = JoinSet::new();
    while jobs.iter().any(|job| job.reply.is_some()) {
        let newest = untried.next();
        if let Some(index) = newest {
            let (zone, body) = (zone.clone(), body.clone());
            attempts.spawn(async move {
                let answers = zone.call::<Batch<Vec<Answer>>>(&zone.colos[index], "sign", Some(body), ANSWER_TIMEOUT);
                (index, answers.await)
            });
        }
        match timeout(HEDGE_AFTER, attempts.join_next()).await {
            Ok(Some(Ok((index, answers)))) => {
                let colo = &zone.colos[index];
                // An error for one item is about its key, so only the failure of a whole call counts against the colo.
                let answers = answers.inspect_err(|_| colo.cool_off());
                if let Err(error) = answers.and_then(|answers| deliver(&mut jobs, answers.batch)) {
                    zone.report(colo, &error);
                }
            }
            Ok(_) => return,
            Err(_silence) => newest.into_iter().for_each(|index| zone.colos[index].cool_off()),
        }
    }
}

/// Hands over every signature, and returns a refusal if there was one.
fn deliver(jobs: &mut [Job], answers: Vec<Answer>) -> Result<()> {
    ensure!(answers.len() == jobs.len(), "{} answers to {} signing requests", answers.len(), jobs.len());
    let mut outcome = Ok(());
    for (job, answer) in jobs.iter_mut().zip(answers) {
        match answer {
            Answer::Signed { signature } => {
                let signature = BASE64_STANDARD.decode(signature)?;
                if let Some(reply) = job.reply.take() {
                    let _ = reply.send(signature);
                }
            }
            Answer::Refused { error } => {
                outcome = Err(anyhow::Error::new(error).context(format!("key {}", job.key_id)))
            }
        }
    }
    outcome
}

//! A TLS terminator that holds no private keys: a colo signs each full handshake.

mod certificates;
mod colo;
mod http_client;
mod metrics;
mod options;
mod proxy;
mod server;
mod signer;
mod throttle;

use std::sync::Arc;

use anyhow::Result;
use rustls::server::ResolvesServerCert;

use crate::certificates::Certificates;
use crate::colo::{Follower, Zone};
use crate::metrics::Metrics;
pub use crate::options::{Options, ServerOptions};
use crate::signer::Signing;

/// Serves the zones' certificates until SIGTERM or SIGINT, then drains.
pub fn run(options: &Options) -> Result<()> {
    let tokens = options.tokens()?;
    on_runtime(&options.server, async {
        let metrics = Arc::new(Metrics::default());
        let http = http_client::build(options.server.ca_file.as_deref())?;
        let certificates = Arc::new(Certificates::default());
        let signing = Arc::new(Signing::new(options.server.max_handshakes, metrics.clone()));
        for (id, token) in options.zones.iter().zip(tokens) {
            let zone = Zone::new(id, token, &options.colos, http.clone(), metrics.clone());
            let mut follower = Follower::new(zone, certificates.clone(), signing.clone(), metrics.clone());
            follower.catch_up().await?;
            tokio::spawn(follower.follow());
        }
        server::serve(&options.server, certificates, metrics).await
    })
}

/// The same server with certificates and keys of the caller's choosing. The benchmark's baseline uses it.
pub fn run_with(options: &ServerOptions, certificates: Arc<dyn ResolvesServerCert>) -> Result<()> {
    on_runtime(options, server::serve(options, certificates, Arc::default()))
}

fn on_runtime(options: &ServerOptions, main: impl Future<Output = Result<()>>) -> Result<()> {
    // The usual soft limit of 1,024 descriptors is below the default limit on handshakes alone.
    rlimit::increase_nofile_limit(u64::MAX)?;
    // Each handshake that waits for a signature holds a thread. The spare ones run the workers and DNS lookups.
    let threads = options.max_handshakes as usize + 512;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().max_blocking_threads(threads).build()?;
    let outcome = runtime.block_on(main);
    runtime.shutdown_background();
    outcome
}

//! Makes full, verified handshakes with a server on loopback for a fixed time, and prints when each began and how long it took.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::Result;
use clap::Parser;
use rustls::client::Resumption;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use serde::Serialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_rustls::TlsConnector;

#[derive(Clone, Parser)]
struct Options {
    #[arg(long)]
    port: u16,
    #[arg(long)]
    host: String,
    /// The leaf's issuer. Trusting it directly keeps the client's share of the work small
    #[arg(long)]
    ca_file: PathBuf,
    #[arg(long)]
    connections: u32,
    #[arg(long)]
    millis: u64,
    /// Between one handshake and the next, on each connection
    #[arg(long, default_value_t = 0)]
    pause_millis: u64,
    /// Start the connections evenly over this time, so that they do not move as one wave
    #[arg(long, default_value_t = 0)]
    ramp_millis: u64,
}

#[derive(Clone, Serialize)]
struct Handshake {
    /// Milliseconds since 1970.
    began: f64,
    milliseconds: f64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(&options.ca_file)?)?;
    let mut config = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    config.resumption = Resumption::disabled();
    let connector = TlsConnector::from(Arc::new(config));

    let started = Instant::now();
    let clients: JoinSet<_> =
        (0..options.connections).map(|index| client(index, options.clone(), connector.clone(), started)).collect();
    let handshakes = clients.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
    let per_second = handshakes.len() as f64 / started.elapsed().as_secs_f64();
    let report = serde_json::json!({ "handshakes": handshakes, "perSecond": per_second });
    println!("{report}");
    Ok(())
}

/// Any failed handshake fails the whole run.
async fn client(index: u32, options: Options, connector: TlsConnector, started: Instant) -> Result<Vec<Handshake>> {
    let name = ServerName::try_from(options.host)?;
    let mut handshakes = Vec::new();
    sleep(Duration::from_millis(options.ramp_millis) * index / options.connections).await;
    while started.elapsed() < Duration::from_millis(options.millis) {
        let (before, began) = (Instant::now(), UNIX_EPOCH.elapsed()?.as_secs_f64() * 1e3);
        let tcp = TcpStream::connect(("127.0.0.1", options.port)).await?;
        tcp.set_nodelay(true)?;
        let mut tls = connector.connect(name.clone(), tcp).await?;
        handshakes.push(Handshake { began, milliseconds: before.elapsed().as_secs_f64() * 1e3 });
        // Waiting for the server's close keeps its work inside the measurement.
        tls.shutdown().await?;
        let _ = tls.read_to_end(&mut Vec::new()).await;
        if options.pause_millis > 0 {
            sleep(Duration::from_millis(options.pause_millis)).await;
        }
    }
    Ok(handshakes)
}

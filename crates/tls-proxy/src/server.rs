//! The TLS listener: accepts, bounds and completes handshakes, and drains.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use rustls::crypto::aws_lc_rs::{self, Ticketer};
use rustls::server::{ResolvesServerCert, ServerSessionMemoryCache};
use rustls::{HandshakeKind, ServerConfig};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use crate::metrics::Metrics;
use crate::options::ServerOptions;
use crate::proxy::{self, Proxy};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const LISTEN_BACKLOG: u32 = 4096;
/// For TLS 1.2 clients that resume by session id. Others get tickets, which cost no memory here.
const CACHED_SESSIONS: usize = 10_000;

/// Turns true when draining starts. The server exits once every copy is dropped.
pub type Draining = watch::Receiver<bool>;

pub async fn serve(
    options: &ServerOptions,
    certificates: Arc<dyn ResolvesServerCert>,
    metrics: Arc<Metrics>,
) -> Result<()> {
    let proxy = Arc::new(Proxy::new(options, metrics.clone())?);
    let handshakes = Arc::new(Handshakes {
        acceptor: acceptor(certificates)?,
        pending: Mutex::default(),
        limit: options.max_handshakes as usize,
        metrics: metrics.clone(),
    });
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let listener = listen(options.listen)?;
    let mut metrics_address = None;
    if let Some((address, authorization)) = options.metrics_access()? {
        let listener = listen(address)?;
        metrics_address = Some(listener.local_addr()?);
        tokio::spawn(metrics.serve(listener, authorization));
    }
    println!("{}", serde_json::json!({ "listen": listener.local_addr()?, "metrics": metrics_address }));

    let drain = watch::Sender::new(false);
    let draining = drain.subscribe();
    // On a worker, a new connection's task starts without waking another thread.
    let accepting = tokio::spawn(async move {
        for serial in 0.. {
            let (stream, peer) = accept(&listener).await;
            let (handshakes, proxy, draining) = (handshakes.clone(), proxy.clone(), draining.clone());
            let displaced = handshakes.admit(serial);
            tokio::spawn(async move {
                if let Some(stream) = handshakes.complete(serial, stream, displaced).await {
                    proxy::serve_connection(proxy, stream, peer.ip().to_canonical(), draining).await;
                }
            });
        }
    });
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    accepting.abort();
    drain.send_replace(true);
    tokio::select! {
        () = drain.closed() => {}
        _ = interrupt.recv() => {}
        () = sleep(Duration::from_secs(options.drain_seconds.into())) => {
            eprintln!("geokey-tls: closing connections that outlasted --drain-seconds");
        }
    }
    Ok(())
}

/// Waits out errors such as running out of file descriptors, which pass when other connections close.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                eprintln!("geokey-tls: cannot accept a connection: {error}");
                sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

struct Handshakes {
    acceptor: TlsAcceptor,
    /// By order of arrival. Dropping a sender ends its handshake.
    pending: Mutex<BTreeMap<u64, oneshot::Sender<()>>>,
    limit: usize,
    metrics: Arc<Metrics>,
}

impl Handshakes {
    /// Refusing the newcomer instead would let a few silent connections lock everyone out.
    fn admit(&self, serial: u64) -> oneshot::Receiver<()> {
        let (place, displaced) = oneshot::channel();
        self.change_pending(|pending| {
            if pending.len() == self.limit {
                pending.pop_first();
            }
            pending.insert(serial, place);
        });
        displaced
    }

    async fn complete(
        &self,
        serial: u64,
        stream: TcpStream,
        displaced: oneshot::Receiver<()>,
    ) -> Option<TlsStream<TcpStream>> {
        let _ = stream.set_nodelay(true);
        let outcome = tokio::select! {
            _ = displaced => Err("displaced"),
            result = timeout(HANDSHAKE_TIMEOUT, self.acceptor.accept(stream)) => match result {
                Ok(result) => result.map_err(|_| "failed"),
                Err(_) => Err("timed_out"),
            },
        };
        self.change_pending(|pending| drop(pending.remove(&serial)));
        self.metrics.count_handshake(match &outcome {
            Ok(stream) if stream.get_ref().1.handshake_kind() == Some(HandshakeKind::Resumed) => "resumed",
            Ok(_) => "full",
            Err(reason) => reason,
        });
        outcome.ok()
    }

    fn change_pending(&self, change: impl FnOnce(&mut BTreeMap<u64, oneshot::Sender<()>>)) {
        let mut pending = self.pending.lock().expect("no holder panics");
        change(&mut pending);
        self.metrics.pending_handshakes.set(pending.len() as i64);
    }
}

fn acceptor(certificates: Arc<dyn ResolvesServerCert>) -> Result<TlsAcceptor> {
    let mut config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(certificates);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec(), b"http/1.0".to_vec()];
    config.ticketer = Ticketer::new()?;
    config.session_storage = ServerSessionMemoryCache::new(CACHED_SESSIONS);
    Ok(TlsAcceptor::from(Arc::new(config)))
}

fn listen(address: SocketAddr) -> Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        // Accepted sockets inherit this. Nothing else would notice that the client of a quiet WebSocket has vanished.
        socket.set_keepalive(true)?;
        socket.bind(address)?;
        socket.listen(LISTEN_BACKLOG)
    };
    bind().with_context(|| format!("cannot listen on {address}"))
}

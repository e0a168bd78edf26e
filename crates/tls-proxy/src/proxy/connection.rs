use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_rustls::server::TlsStream;

use super::forward::{Peer, Proxy};
use crate::server::Draining;

/// A connection that starts no request for this long is closed once its open requests end.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const PING_INTERVAL: Duration = Duration::from_secs(30);
/// When draining, a client that has just finished its handshake still gets to send the request that it came for.
const FIRST_REQUEST_GRACE: Duration = Duration::from_secs(1);

pub async fn serve_connection(proxy: Arc<Proxy>, stream: TlsStream<TcpStream>, address: IpAddr, draining: Draining) {
    let session = stream.get_ref().1;
    let is_http2 = session.alpn_protocol() == Some(b"h2");
    let server_name = session.server_name().map(str::to_owned);
    let peer = Arc::new(Peer { address, server_name, draining: draining.clone() });
    let requests = AtomicU64::new(0);
    let service = service_fn(|request| {
        requests.fetch_add(1, Ordering::Relaxed);
        let (proxy, peer) = (proxy.clone(), peer.clone());
        async move { Ok::<_, Infallible>(proxy.answer(request, &peer).await) }
    });

    proxy.metrics.connections.inc();
    let io = TokioIo::new(stream);
    if is_http2 {
        let mut builder = http2::Builder::new(TokioExecutor::new());
        let connection =
            builder.timer(TokioTimer::new()).keep_alive_interval(PING_INTERVAL).serve_connection(io, service);
        drive(connection, |connection| connection.graceful_shutdown(), &requests, draining).await;
    } else {
        let mut builder = http1::Builder::new();
        let connection = builder.timer(TokioTimer::new()).serve_connection(io, service).with_upgrades();
        drive(connection, |connection| connection.graceful_shutdown(), &requests, draining).await;
    }
    proxy.metrics.connections.dec();
}

/// Runs a connection until it ends, winding it down when it falls idle or the server drains.
async fn drive<C: Future>(connection: C, wind_down: fn(Pin<&mut C>), requests: &AtomicU64, mut draining: Draining) {
    let count = || requests.load(Ordering::Relaxed);
    let mut connection = pin!(connection);
    loop {
        let before = count();
        tokio::select! {
            _ = &mut connection => return,
            _ = draining.wait_for(|&is_draining| is_draining) => break,
            () = sleep(IDLE_TIMEOUT) => if count() == before { break },
        }
    }
    if count() == 0 && (timeout(FIRST_REQUEST_GRACE, &mut connection).await.is_ok() || count() == 0) {
        return;
    }
    wind_down(connection.as_mut());
    connection.await;
}

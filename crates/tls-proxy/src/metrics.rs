use std::convert::Infallible;
use std::sync::Arc;
use std::time::SystemTime;

use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use crate::server::accept;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Label<Value> = [(&'static str, Value); 1];

/// No label comes from a client, so clients cannot make the number of series grow.
pub struct Metrics {
    pub connections: Gauge,
    pub pending_handshakes: Gauge,
    pub awaited_signatures: Gauge,
    pub signing_seconds: Histogram,
    handshakes: Family<Label<&'static str>, Counter>,
    signatures: Family<Label<&'static str>, Counter>,
    responses: Family<Label<u16>, Counter>,
    colo_errors: Family<Label<String>, Counter>,
    certificates: Family<Label<String>, Gauge>,
    last_sync: Family<Label<String>, Gauge>,
    registry: Registry,
}

impl Default for Metrics {
    fn default() -> Self {
        fn add<M: prometheus_client::registry::Metric + Clone>(to: &mut Registry, name: &str, help: &str, it: M) -> M {
            to.register(name, help, it.clone());
            it
        }
        let mut registry = Registry::with_prefix("geokey_tls");
        let to = &mut registry;
        let buckets = exponential_buckets(0.0005, 2.0, 15);
        Self {
            connections: add(to, "connections", "Open connections past their handshake", Gauge::default()),
            pending_handshakes: add(to, "pending_handshakes", "Handshakes in progress", Gauge::default()),
            awaited_signatures: add(to, "awaited_signatures", "Handshakes that wait for a colo", Gauge::default()),
            signing_seconds: add(to, "signing_seconds", "Time spent waiting for a signature", Histogram::new(buckets)),
            handshakes: add(to, "handshakes", "Handshakes by outcome", Family::default()),
            signatures: add(to, "signatures", "Signatures asked for, by outcome", Family::default()),
            responses: add(to, "responses", "HTTP responses by status", Family::default()),
            colo_errors: add(to, "colo_errors", "Failed calls to each colo", Family::default()),
            certificates: add(to, "certificates", "Certificates in service", Family::default()),
            last_sync: add(to, "last_sync_timestamp_seconds", "When a colo last confirmed them", Family::default()),
            registry,
        }
    }
}

impl Metrics {
    pub fn count_handshake(&self, outcome: &'static str) {
        self.handshakes.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_signature(&self, outcome: &'static str) {
        self.signatures.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_response(&self, status: StatusCode) {
        self.responses.get_or_create(&[("status", status.as_u16())]).inc();
    }

    pub fn count_colo_error(&self, colo: &str) {
        self.colo_errors.get_or_create(&[("colo", colo.to_owned())]).inc();
    }

    pub fn record_sync(&self, zone: &str, certificates: usize) {
        let label = [("zone", zone.to_owned())];
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.certificates.get_or_create(&label).set(certificates as i64);
        self.last_sync.get_or_create(&label).set(now.as_secs() as i64);
    }

    pub async fn serve(self: Arc<Self>, listener: TcpListener, authorization: HeaderValue) {
        loop {
            let (stream, _) = accept(&listener).await;
            let (metrics, authorization) = (self.clone(), authorization.clone());
            let service = service_fn(move |request| {
                std::future::ready(Ok::<_, Infallible>(metrics.answer(&request, &authorization)))
            });
            tokio::spawn(
                http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service),
            );
        }
    }

    fn answer(&self, request: &Request<Incoming>, authorization: &HeaderValue) -> Response<String> {
        let given = request.headers().get(AUTHORIZATION).map_or(&[][..], HeaderValue::as_bytes);
        let response = Response::builder();
        match request.uri().path() {
            "/healthz" => response.body("ok\n".into()),
            "/metrics" if given.ct_eq(authorization.as_bytes()).into() => {
                let mut text = String::new();
                prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a String takes any text");
                response.header(CONTENT_TYPE, OPEN_METRICS).body(text)
            }
            "/metrics" => response.status(StatusCode::UNAUTHORIZED).body("send the metrics token as a bearer\n".into()),
            _ => response.status(StatusCode::NOT_FOUND).body("try /metrics or /healthz\n".into()),
        }
        .expect("the headers are constants")
    }
}

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use anyhow::{Result, ensure};
use http_body_util::{Either, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONTENT_LENGTH, HOST, HeaderValue, TRANSFER_ENCODING};
use hyper::http::uri::{Authority, PathAndQuery};
use hyper::upgrade::OnUpgrade;
use hyper::{Method, Request, Response, StatusCode, Uri, Version};
use hyper_util::rt::TokioIo;

use super::headers;
use crate::certificates::wildcard_for;
use crate::http_client::{self, HttpClient};
use crate::metrics::Metrics;
use crate::options::ServerOptions;
use crate::server::Draining;
use crate::throttle::ThrottledLog;

#[derive(Clone)]
pub struct Route {
    /// `None` for every host that has no route of its own.
    pub host: Option<String>,
    pub upstream: Uri,
}

pub struct Proxy {
    pub(super) metrics: Arc<Metrics>,
    upstreams: HashMap<Option<String>, Uri>,
    http: HttpClient<Incoming>,
    log: ThrottledLog,
}

pub(super) struct Peer {
    pub address: IpAddr,
    pub server_name: Option<String>,
    pub draining: Draining,
}

type Rejection = (StatusCode, &'static str);

const BAD_HOST: Rejection = (StatusCode::BAD_REQUEST, "the request must name one valid host\n");
const BAD_TARGET: Rejection = (StatusCode::BAD_REQUEST, "the request target is not a path\n");
const NO_TUNNELS: Rejection = (StatusCode::METHOD_NOT_ALLOWED, "CONNECT is not supported\n");
const NO_ROUTE: Rejection = (StatusCode::MISDIRECTED_REQUEST, "no upstream serves this host\n");
const UPSTREAM_FAILED: Rejection = (StatusCode::BAD_GATEWAY, "the upstream did not answer\n");

impl Proxy {
    pub fn new(options: &ServerOptions, metrics: Arc<Metrics>) -> Result<Self> {
        let mut upstreams = HashMap::new();
        for Route { host, upstream } in &options.routes {
            let is_first = upstreams.insert(host.clone(), upstream.clone()).is_none();
            ensure!(is_first, "--upstream is given twice for {}", host.as_deref().unwrap_or("every host"));
        }
        Ok(Self {
            metrics,
            upstreams,
            http: http_client::build(options.ca_file.as_deref())?,
            log: ThrottledLog::default(),
        })
    }

    pub(super) async fn answer(
        &self,
        request: Request<Incoming>,
        peer: &Peer,
    ) -> Response<Either<Incoming, Full<Bytes>>> {
        let response = match self.forward(request, peer).await {
            Ok(response) => response.map(Either::Left),
            Err((status, reason)) => {
                let mut response = Response::new(Either::Right(Full::from(reason)));
                *response.status_mut() = status;
                response
            }
        };
        self.metrics.count_response(response.status());
        response
    }

    async fn forward(&self, mut request: Request<Incoming>, peer: &Peer) -> Result<Response<Incoming>, Rejection> {
        if request.method() == Method::CONNECT {
            return Err(NO_TUNNELS);
        }
        let authority = authority_of(&request, peer).ok_or(BAD_HOST)?;
        let upstream = self.upstream_for(authority.host()).ok_or(NO_ROUTE)?;
        let is_websocket = headers::asks_for_websocket(request.headers());
        let client_side = is_websocket.then(|| hyper::upgrade::on(&mut request));

        let mut target = upstream.clone().into_parts();
        target.path_and_query = Some(request.uri().path_and_query().cloned().unwrap_or(PathAndQuery::from_static("/")));
        *request.uri_mut() = Uri::from_parts(target).map_err(|_| BAD_TARGET)?;
        *request.version_mut() = Version::HTTP_11;
        let is_streamed = request.body().size_hint().exact().is_none();
        let fields = request.headers_mut();
        headers::cross_hop(fields, is_websocket);
        headers::join_cookies(fields);
        headers::describe_client(
            fields,
            peer.address,
            HeaderValue::from_str(authority.as_str()).map_err(|_| BAD_HOST)?,
        );
        if is_streamed {
            // Without this, hyper would drop the body of a GET.
            fields.remove(CONTENT_LENGTH);
            fields.insert(TRANSFER_ENCODING, HeaderValue::from_static("chunked"));
        }

        let mut response = self.http.request(request).await.map_err(|error| {
            self.log.warn(format_args!("upstream {upstream}: {:#}", anyhow::Error::new(error)));
            UPSTREAM_FAILED
        })?;
        let is_switching = response.status() == StatusCode::SWITCHING_PROTOCOLS;
        if is_switching {
            let client_side = client_side.ok_or(UPSTREAM_FAILED)?;
            tokio::spawn(tunnel(client_side, hyper::upgrade::on(&mut response), peer.draining.clone()));
        }
        if response.headers().contains_key(TRANSFER_ENCODING) {
            response.headers_mut().remove(CONTENT_LENGTH);
        }
        headers::cross_hop(response.headers_mut(), is_switching);
        *response.version_mut() = Version::HTTP_11;
        Ok(response)
    }

    fn upstream_for(&self, host: &str) -> Option<&Uri> {
        let host = host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
        let wildcard = wildcard_for(&host);
        [Some(host), wildcard, None].iter().find_map(|name| self.upstreams.get(name))
    }
}

/// The host that the request names or, for an HTTP/1.0 request that names none, the handshake's.
fn authority_of(request: &Request<Incoming>, peer: &Peer) -> Option<Authority> {
    let mut hosts = request.headers().get_all(HOST).iter();
    let authority = match (request.uri().authority(), hosts.next(), hosts.next()) {
        (_, _, Some(_second)) => return None,
        (Some(authority), ..) => authority.clone(),
        (None, Some(host), _) => Authority::try_from(host.as_bytes()).ok()?,
        (None, None, _) => peer.server_name.as_ref()?.parse().ok()?,
    };
    (!authority.as_str().contains('@')).then_some(authority)
}

/// Holding `_draining` makes a drain wait for the WebSocket.
async fn tunnel(client: OnUpgrade, upstream: OnUpgrade, _draining: Draining) {
    if let Ok((client, upstream)) = tokio::try_join!(client, upstream) {
        let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(upstream)).await;
    }
}

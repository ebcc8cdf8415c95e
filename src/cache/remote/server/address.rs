//! The URL of a remote cache. It may hold a password, so no error quotes any of it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use url::Url;

use super::aws::is_endpoint;

const FORMS: &str = "write redis://HOST:PORT/DB, rediss://HOST:PORT/DB or s3://BUCKET/PREFIX, \
                     with any special character of a password percent-encoded";

/// Where a remote cache is. `Display` and `Debug` leave out the credentials.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    /// The scheme, the host and the port.
    pub(super) origin: String,
    /// What the name of each entry starts with.
    pub(super) prefix: String,
    pub(super) service: Service,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Service {
    Redis(Redis),
    S3(S3),
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Redis {
    pub database: u16,
    pub user: String,
    pub password: String,
    pub lifetime: Option<Duration>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct S3 {
    pub bucket: String,
    pub endpoint: Option<String>,
    pub region: Option<String>,
    pub is_anonymous: bool,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Address, &'static str> {
        let url = Url::parse(text).ok().filter(|url| url.fragment().is_none()).ok_or(FORMS)?;
        let host = url.host_str().ok_or(FORMS)?;
        // With a bare `/` or `?` in a password, its start would pass for the host or the port.
        if url.path().contains('@') || url.query().is_some_and(|query| query.contains('@')) {
            return Err(FORMS);
        }
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let (prefix, service) = match url.scheme() {
            "redis" | "rediss" => redis(&url)?,
            "s3" if port.is_empty() => (decoded(url.path()), s3(&url, host)?),
            _ => return Err(FORMS),
        };
        Ok(Address { origin: format!("{}://{host}{port}", url.scheme()), prefix, service })
    }
}

fn redis(url: &Url) -> Result<(String, Service), &'static str> {
    let database = match url.path().trim_matches('/') {
        "" => 0,
        number => number.parse().map_err(|_| "the path of a Redis URL is a database's number")?,
    };
    let user = decoded(url.username());
    let password = decoded(url.password().unwrap_or_default());
    let mut prefix = String::new();
    let mut lifetime = None;
    for (name, value) in url.query_pairs() {
        match (&*name, value.parse::<u32>()) {
            ("prefix", _) => prefix = value.into(),
            ("ttl", Ok(seconds @ 1..)) => lifetime = Some(Duration::from_secs(seconds.into())),
            _ => return Err("a Redis URL takes only prefix=TEXT and ttl=SECONDS"),
        }
    }
    Ok((prefix, Service::Redis(Redis { database, user, password, lifetime })))
}

fn s3(url: &Url, bucket: &str) -> Result<Service, &'static str> {
    if !url.username().is_empty() || url.password().is_some() {
        return Err("give S3 credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    let mut s3 = S3 { bucket: bucket.into(), ..S3::default() };
    for (name, value) in url.query_pairs() {
        match (&*name, value.parse::<bool>()) {
            ("endpoint", _) if is_endpoint(&value) => {
                s3.endpoint = Some(value.into());
            }
            ("region", _) => s3.region = Some(value.into()),
            ("anonymous", Ok(is_anonymous)) => s3.is_anonymous = is_anonymous,
            _ => {
                return Err(
                    "an S3 URL takes only endpoint=http[s]://HOST:PORT, region=NAME and anonymous=true",
                );
            }
        }
    }
    Ok(Service::S3(s3))
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.origin)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

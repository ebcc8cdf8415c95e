//! Setting opendal up for Redis or S3.

use std::env;

use opendal::{HttpTransporter, Operator, services};
use opendal_http_transport_reqwest::ReqwestTransport;
use redis::IntoConnectionInfo;
use reqsign_aws_v4::DefaultCredentialProvider;
use reqsign_aws_v4::{EnvCredentialProvider, ProfileCredentialProvider};
use reqsign_core::ProvideCredentialChain;

use super::super::RemoteOptions;
use super::address::{Redis, S3, Service};
use super::aws::{self, Destination, ProcessEnvironment};
use super::{READS_AT_ONCE, WRITES_AT_ONCE, cause};

pub async fn operator(options: RemoteOptions) -> Result<Operator, String> {
    // This fails only if the program has chosen one already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds quickly")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    match &options.address.service {
        Service::Redis(settings) => redis(&options, settings).await,
        Service::S3(settings) => s3(&options, settings),
    }
}

async fn redis(options: &RemoteOptions, settings: &Redis) -> Result<Operator, String> {
    let Redis { database, user, password, lifetime } = settings;
    let password = match password.is_empty() {
        true => env::var("RESPIN_REMOTE_PASSWORD").unwrap_or_default(),
        false => password.clone(),
    };
    let origin = &options.address.origin;

    // opendal keeps trying a closed port or a wrong password for seconds, and does not say so.
    let mut login = redis::RedisConnectionInfo::default().set_db((*database).into());
    if !user.is_empty() {
        login = login.set_username(user);
    }
    if !password.is_empty() {
        login = login.set_password(&password);
    }
    let place = origin.as_str().into_connection_info().map_err(cause)?;
    let client = redis::Client::open(place.set_redis_settings(login)).map_err(cause)?;
    let untimed =
        redis::AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
    client.get_multiplexed_async_connection_with_config(&untimed).await.map_err(cause)?;

    let mut builder = services::Redis::default()
        .endpoint(origin)
        .root(&options.address.prefix)
        .db((*database).into())
        .username(user)
        .password(&password)
        .connection_pool_max_size(READS_AT_ONCE + WRITES_AT_ONCE);
    if let Some(lifetime) = *lifetime {
        builder = builder.default_ttl(lifetime);
    }
    Operator::new(builder).map_err(cause)
}

fn s3(options: &RemoteOptions, settings: &S3) -> Result<Operator, String> {
    let Destination { endpoint, region, profile } =
        aws::resolve(settings.endpoint.as_deref(), settings.region.as_deref(), &ProcessEnvironment)
            .map_err(|why| format!("has AWS settings that are not understood: {why}"))?;
    // opendal's `disable_ec2_metadata` would leave the look-up of a container's credentials on.
    let chain = ProvideCredentialChain::new();
    let credentials = if options.uses_cloud_metadata {
        chain.push(DefaultCredentialProvider::builder().with_profile(profile).build())
    } else {
        // These two read only variables and files.
        let of_profile = ProfileCredentialProvider::new().with_profile(profile);
        chain.push(EnvCredentialProvider::new()).push(of_profile)
    };
    let mut builder = services::S3::default()
        // It would look for an endpoint of its own where the settings say to use none.
        .disable_config_load()
        .bucket(&settings.bucket)
        .root(&options.address.prefix)
        .endpoint(endpoint.as_deref().unwrap_or_default())
        .region(&region)
        .credential_provider_chain(credentials);
    if settings.is_anonymous {
        builder = builder.skip_signature();
    }
    let client = reqwest::Client::builder().build().map_err(cause)?;
    let operator = Operator::new(builder).map_err(cause)?;
    let transport = HttpTransporter::new(ReqwestTransport::new(client));
    let context = operator.base_context().with_http_transport(transport);
    Ok(operator.with_context(context))
}

//! Which server an `s3://` URL means.

use std::collections::BTreeMap;
use std::io;

use respin::internal::cache::aws::{Environment, resolve};

use super::{SECRET, empty_bucket, mock, on, stats, warns};
use crate::sandbox::{Sandbox, returning};

const CONFIG: &str = "\
# The names are only compared. Nothing is sent to them.
[default]
region = default-1

[profile own]
Endpoint_URL = https://own.invalid ; on site
region = own-1

[profile   \"two words\"]
  endpoint_url = https://two.invalid
  region = two-1

[profile both]
endpoint_url = https://own.invalid
services = local

[profile elsewhere]
endpoint_url = https://own.invalid
services = no-s3

[profile ignoring]
services = local
ignore_configured_endpoint_urls = True

[profile dangling]
services = gone

[profile nested]
s3 =
  endpoint_url = https://nested.invalid

[profile unindented]
services = flat

[bare]
endpoint_url = https://bare.invalid

[services local]
dynamodb =
  endpoint_url = https://other.invalid
s3 = # storage
  endpoint_url = https://s3.invalid/base

[services no-s3]
dynamodb =
  endpoint_url = https://other.invalid

[services flat]
s3 =
endpoint_url = https://flat.invalid
";

/// Variables, given as `NAME=VALUE` between commas, and some files.
struct Fake(BTreeMap<String, String>);

impl Environment for Fake {
    fn variable(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned()
    }

    fn file(&self, path: &str) -> io::Result<String> {
        Ok(match path {
            "~/.aws/config" => CONFIG.into(),
            "~/.aws/credentials" => "[bare]\n[keys]\nendpoint_url = https://keys.invalid".into(),
            "crlf" => "\u{feff}[default]\r\n[profile default]\r\nendpoint_url=http://c\r\n".into(),
            "garbage" => format!("[default]\nendpoint_url https://{SECRET}.invalid"),
            "forbidden" => return Err(io::ErrorKind::PermissionDenied.into()),
            _ => return Err(io::ErrorKind::NotFound.into()),
        })
    }
}

fn environment(variables: &str) -> Fake {
    let pairs = variables.split(", ").filter_map(|pair| pair.split_once('='));
    Fake(pairs.map(|(name, value)| (format!("AWS_{name}"), value.into())).collect())
}

#[test]
fn settings_count_in_the_order_that_aws_documents() {
    let cases = [
        ("", "AWS default-1"),
        ("PROFILE=, ENDPOINT_URL_S3=, REGION=", "AWS default-1"),
        ("PROFILE=both, ENDPOINT_URL=http://all, ENDPOINT_URL_S3=http://s3", "http://s3 us-east-1"),
        ("PROFILE=both, ENDPOINT_URL=http://all", "http://all us-east-1"),
        ("PROFILE=both", "https://s3.invalid/base us-east-1"),
        ("PROFILE=elsewhere", "https://own.invalid us-east-1"),
        ("PROFILE=own, DEFAULT_PROFILE=both, ENDPOINT=http://old", "https://own.invalid own-1"),
        ("DEFAULT_PROFILE=two words", "https://two.invalid two-1"),
        ("PROFILE=keys", "https://keys.invalid us-east-1"),
        ("S3_ENDPOINT=http://old", "http://old default-1"),
        ("PROFILE=own, DEFAULT_REGION=b", "https://own.invalid b"),
        ("PROFILE=own, DEFAULT_REGION=b, REGION=a", "https://own.invalid a"),
        ("CONFIG_FILE=crlf", "http://c us-east-1"),
        ("PROFILE=ignoring, ENDPOINT_URL_S3=http://s3", "AWS us-east-1"),
        ("PROFILE=own, IGNORE_CONFIGURED_ENDPOINT_URLS=true", "AWS own-1"),
        (
            "PROFILE=ignoring, IGNORE_CONFIGURED_ENDPOINT_URLS=false",
            "https://s3.invalid/base us-east-1",
        ),
        ("CONFIG_FILE=garbage, ENDPOINT_URL=http://all", "http://all us-east-1"),
    ];
    for (variables, expected) in cases {
        let found = resolve(None, None, &environment(variables)).expect(variables);
        let endpoint = found.endpoint.as_deref().unwrap_or("AWS");
        assert_eq!(format!("{endpoint} {}", found.region), expected, "{variables}");
    }

    let all = environment("PROFILE=ignoring, ENDPOINT_URL_S3=http://s3, REGION=a");
    let found = resolve(Some("http://url"), Some("url-1"), &all).unwrap();
    assert_eq!((found.endpoint.as_deref(), &*found.region), (Some("http://url"), "url-1"));
}

#[test]
fn what_is_not_understood_never_means_aws() {
    let cases = [
        ("ENDPOINT_URL_S3=minio:9000, ENDPOINT_URL=http://all", "AWS_ENDPOINT_URL_S3 is not"),
        ("ENDPOINT_URL=https://id:hunter2@host", "AWS_ENDPOINT_URL is not"),
        ("ENDPOINT_URL= ", "AWS_ENDPOINT_URL is not"),
        ("IGNORE_CONFIGURED_ENDPOINT_URLS=1, PROFILE=own", "neither `true` nor `false`"),
        ("REGION=a.invalid/", "AWS_REGION is not"),
        ("PROFILE=Own", "there is no profile `Own`"),
        ("PROFILE=dangling", "names no `[services]` section"),
        ("PROFILE=nested", "where none counts"),
        ("PROFILE=bare", "where none counts"),
        ("PROFILE=unindented", "has no indented `endpoint_url`"),
        ("CONFIG_FILE=garbage", "`garbage` is malformed"),
        ("CONFIG_FILE=forbidden", "`forbidden` cannot be read"),
        ("CONFIG_FILE=missing", "`missing` cannot be read"),
    ];
    for (variables, message) in cases {
        let error = resolve(None, None, &environment(variables)).expect_err(variables);
        assert!(error.contains(message) && !error.contains(SECRET), "{variables}: {error}");
    }
}

#[test]
fn uploads_go_where_the_settings_say() {
    let sandbox = Sandbox::with(&[("in/a.ll", &returning(1))]);
    let (bucket, requests) = mock(empty_bucket);

    // The URLs below name no server. So first see that a proxy does catch all HTTPS.
    let (proxy, caught) = mock(|_| (403, String::new()));
    let command = |machine: &str, url: &str| {
        let mut command = on(&sandbox, machine, url);
        command.env("HTTPS_PROXY", &proxy).env_remove("NO_PROXY");
        command
    };
    let secure = format!("s3://b?endpoint={}", bucket.replace("http:", "https:"));
    warns(&mut command("probe", &secure), "going on without it");
    assert!(caught.lock().unwrap().pop().unwrap().starts_with("CONNECT 127.0.0.1:"));
    assert!(requests.lock().unwrap().is_empty());
    caught.lock().unwrap().clear();

    let take_upload = || {
        let seen = std::mem::take(&mut *requests.lock().unwrap());
        seen.into_iter().find(|request| request.starts_with("PUT")).unwrap()
    };
    stats(&sandbox, command("a", "s3://b").env("AWS_ENDPOINT_URL_S3", &bucket));
    assert!(take_upload().starts_with("PUT /b/respin-"));

    let config = format!(
        "[profile team]\nregion = on-site-1\nservices = local\n\
         aws_access_key_id = TEAM\naws_secret_access_key = s\n\n\
         [services local]\ns3 =\n  endpoint_url = {bucket}/base\n"
    );
    sandbox.write(".aws/config", config);
    let mut team = command("b", "s3://b");
    team.env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_SECRET_ACCESS_KEY");
    stats(&sandbox, team.env("AWS_PROFILE", "team"));
    let upload = take_upload();
    assert!(upload.starts_with("PUT /base/b/respin-"), "{upload}");
    assert!(upload.contains("Credential=TEAM/") && upload.contains("/on-site-1/s3/"), "{upload}");

    warns(command("c", "s3://b").env("AWS_PROFILE", "taem"), "there is no profile `taem`");
    assert_eq!([requests.lock().unwrap().len(), caught.lock().unwrap().len()], [0, 0]);
}

//! `--remote-cache`, on Redis, on moto's S3 and on servers that misbehave.

mod aws;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, json_lines, returning};
use crate::servers::{self, Process, dead_end, isolate, listener, python_tool};
use crate::support::{self, corpus, files, sample};

const SECRET: &str = "hunter2";
const KEYS: [(&str, &str); 2] =
    [("AWS_ACCESS_KEY_ID", "hunter2id"), ("AWS_SECRET_ACCESS_KEY", SECRET)];

/// A machine is a local cache with that name. Its outputs are in `MACHINE/out`.
fn on(sandbox: &Sandbox, machine: &str, url: &str) -> Command {
    let line =
        format!("batch in -o {machine}/out --cache {machine} --stats stats --remote-timeout 60");
    let mut command = sandbox.command(&line);
    isolate(&mut command, sandbox).args(["--remote-cache", url]).envs(KEYS);
    // Whatever goes wrong, nothing reaches AWS, whose servers all speak HTTPS.
    command.env("HTTPS_PROXY", dead_end()).env("NO_PROXY", "127.0.0.1");
    command
}

/// The statistics of a batch that must have no trouble.
#[track_caller]
fn stats(sandbox: &Sandbox, command: &mut Command) -> Value {
    let ran = Ran::of(command);
    assert!(ran.status == 0 && !ran.stderr.contains("warning: the"), "{}", ran.stderr);
    json_lines(&sandbox.read("stats")).pop().unwrap()
}

#[track_caller]
fn warns(command: &mut Command, message: &str) {
    let ran = Ran::of(command);
    ran.fails(0, message);
    assert_eq!(ran.stderr.matches("warning: the remote cache").count(), 1, "{}", ran.stderr);
    assert!(!ran.stderr.contains(SECRET), "{}", ran.stderr);
}

fn redis_cli(port: u16, words: &[&str]) -> String {
    support::run(Command::new("redis-cli").args(["-p", &port.to_string()]).args(words)).unwrap()
}

/// Each level of the cache reaches another machine, and gives the bytes of a fresh compile.
fn shares_every_level(sandbox: &Sandbox, url: &str, modules: usize) {
    let modules = &sample(files(&corpus("cache"), "ll"), 9)[..modules];
    let write_inputs = |comment: &str| {
        for (index, module) in modules.iter().enumerate() {
            sandbox
                .write(&format!("in/{index}.ll"), [support::read(module), comment.into()].concat());
        }
    };
    write_inputs("");
    sandbox.write("in/k.cl", "#include \"h.h\"\nkernel void k(global int *p) { *p = H; }\n");
    sandbox.write("in/h.h", "#define H 1\n");
    sandbox.script("clang", r#"echo "$@" >>log; exec clang-22 "$@""#);
    let run = |machine: &str| {
        sandbox.write("log", "");
        let stats =
            stats(sandbox, on(sandbox, machine, url).args(["-j1"]).env("RESPIN_CLANG", "./clang"));
        let counts =
            [&stats["module_hits"], &stats["function_misses"]].map(|it| it.as_u64().unwrap());
        (counts[0] as usize, counts[1], sandbox.read("log").matches("-emit-llvm").count())
    };
    sandbox.batch("in -o fresh --no-cache --frontend clang");
    assert!(matches!(run("a"), (0, 2.., 1)));
    assert_eq!(run("b"), (modules.len() + 1, 0, 0));
    let offline = stats(sandbox, on(sandbox, "b", "").env("RESPIN_CLANG", "./clang"));
    assert_eq!(offline["module_hits"], modules.len() + 1);
    // The comment makes every module miss.
    write_inputs("; again\n");
    assert_eq!(run("c"), (1, 0, 0));
    for machine in ["a", "b", "c"] {
        assert!(sandbox.tree(&format!("{machine}/out")) == sandbox.tree("fresh"), "{machine}");
    }

    // A machine with a list of its own still finds what others add, and loses them nothing.
    sandbox.write("in/h.h", "#define H 2\n");
    assert_eq!([run("d").2, run("a").2], [1, 0]);
    assert!(sandbox.read("a/out/k.ll").contains("store i32 2,"));
    sandbox.write("in/h.h", "#define H 1\n");
    assert_eq!(run("d").2, 0);
}

#[test]
fn redis_shares_every_level() {
    let sandbox = Sandbox::new();
    let (_redis, port) = servers::redis(&sandbox, "");
    shares_every_level(&sandbox, &format!("redis://127.0.0.1:{port}/3?prefix=ci&ttl=1000"), 8);
    let key = redis_cli(port, &["-n", "3", "randomkey"]);
    assert!(key.starts_with("ci/respin-"), "{key}");
    assert!(redis_cli(port, &["-n", "3", "ttl", key.trim()]).trim().parse::<i64>().unwrap() > 0);
}

#[test]
fn finished_spirv_and_bitcode_reach_another_machine() {
    let sandbox = Sandbox::new();
    let (_redis, port) = servers::redis(&sandbox, "");
    let url = format!("redis://127.0.0.1:{port}");
    sandbox.write("in/k.cl", "kernel void k(global int *p) { *p = get_global_id(0); }\n");
    sandbox.script("as", r#"[ "$1" = --version ] || echo ran >>log; exec llvm-as-14 "$@""#);
    for format in ["spv", "bc"] {
        let options = ["--emit", format, "--llvm-version", "14"];
        sandbox.batch(&format!("in -o fresh --no-cache {}", options.join(" ")));
        let output = |folder: &str| support::read(&sandbox.path(&format!("{folder}/k.{format}")));
        for (machine, hits) in [("a", 0), ("b", 1)] {
            let mut batch = on(&sandbox, machine, &url);
            batch.args(options).env("RESPIN_LLVM_AS", "./as");
            assert_eq!(stats(&sandbox, &mut batch)["module_hits"], hits);
            assert_eq!(output(&format!("{machine}/out")), output("fresh"));
        }
    }
    assert_eq!(sandbox.read("log"), "ran\n");
}

#[test]
fn s3_shares_every_level() {
    let sandbox = Sandbox::new();
    let (_moto, port) = Process::serve(&sandbox, "moto.log", |port| {
        python_tool(&sandbox, "moto_server", &format!("-H 127.0.0.1 -p {port}"))
    });
    let url = format!("s3://shaders/ci?endpoint=http://127.0.0.1:{port}&region=us-east-1");
    sandbox.write("in/0.ll", returning(1));
    warns(&mut on(&sandbox, "early", &url), "has no such bucket");
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    write!(stream, "PUT /shaders HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n\r\n").unwrap();
    stream.read_to_end(&mut Vec::new()).unwrap();
    shares_every_level(&sandbox, &url, 1);
    assert!(sandbox.read("moto.log").contains("PUT /shaders/ci/respin-"));
    assert_eq!(sandbox.read("stray"), "");
}

#[test]
fn traces_of_several_machines_add_up() {
    let sandbox = Sandbox::new();
    let (_redis, port) = servers::redis(&sandbox, "");
    let url = format!("redis://127.0.0.1:{port}");
    let misses = |machine: &str, value: usize| {
        let caller = "define i32 @g() {\n  %v = call i32 @f()\n  ret i32 %v\n}\n";
        sandbox.write("in/m.ll", format!("; {machine}\n{}{caller}", returning(value)));
        let misses = stats(&sandbox, &mut on(&sandbox, machine, &url))["function_misses"].take();
        let returns = format!("ret i32 {value}\n");
        assert_eq!(sandbox.read(&format!("{machine}/out/m.ll")).matches(&returns).count(), 2);
        misses
    };
    assert_eq!(misses("a", 0), 3);
    // More than are fetched ahead.
    (1..7).for_each(|value| assert_eq!(misses(["a", "b"][value % 2], value), 2));
    (0..7).for_each(|value| assert_eq!(misses("c", value), 0));
    assert_eq!([misses("a", 5), misses("b", 0)], [0, 0]);
}

#[test]
fn damage_is_a_miss_that_only_a_writer_heals() {
    let sandbox = Sandbox::with(&[("in/a.ll", &returning(1)), ("in/b.ll", &returning(2))]);
    let (_redis, port) = servers::redis(&sandbox, "");
    let url = format!("redis://127.0.0.1:{port}");
    // Other commands share too, and wait for their uploads.
    for input in ["a", "b"] {
        let line = format!("compile in/{input}.ll --remote-cache {url} --remote-timeout 60");
        Ran::of(isolate(&mut sandbox.command(&line), &sandbox)).ok();
    }
    assert_eq!(stats(&sandbox, &mut on(&sandbox, "a", &url))["module_hits"], 2);
    let damages = [
        "redis.call('setrange', key, 6, 'xy')",
        "redis.call('set', key, values[i]:sub(1, 9))",
        "redis.call('set', key, values[i % #keys + 1])",
    ];
    for (index, damage) in damages.iter().enumerate() {
        let script = format!(
            "local keys = redis.call('keys', '*') local values = redis.call('mget', unpack(keys)) \
             for i, key in ipairs(keys) do {damage} end"
        );
        assert_eq!(redis_cli(port, &["eval", &script, "0"]).trim(), "");
        for (name, option, hits) in
            [("r", "--remote-read-only", 0), ("w", "-O2", 0), ("x", "--remote-read-only", 2)]
        {
            let machine = format!("{name}{index}");
            assert_eq!(
                stats(&sandbox, on(&sandbox, &machine, &url).arg(option))["module_hits"],
                hits
            );
            assert_eq!(sandbox.tree(&format!("{machine}/out")), sandbox.tree("a/out"));
        }
    }
}

#[test]
fn a_password_works_and_is_never_shown() {
    let sandbox = Sandbox::with(&[("in/a.ll", &returning(1))]);
    let reader = "--user reader on >hunter2r ~* +get +ping";
    let (_redis, port) = servers::redis(&sandbox, &format!("--requirepass hunter2/@ {reader}"));
    let at = |login: &str| format!("redis://{login}127.0.0.1:{port}");
    let mut command = on(&sandbox, "a", &at(":hunter2%2F%40@"));
    command.env("RESPIN_LOG", "trace,opendal=trace,opendal_service_redis=trace,redis=trace");
    let ran = Ran::of(command.args(["--trace", "trace", "--report", "page"]));
    let files = ["trace", "page", "stats"].map(|name| sandbox.read(name));
    assert!(ran.status == 0 && files.iter().chain([&ran.stderr]).all(|it| !it.contains(SECRET)));
    let mut command = on(&sandbox, "b", &at(""));
    assert_eq!(
        stats(&sandbox, command.env("RESPIN_REMOTE_PASSWORD", "hunter2/@"))["module_hits"],
        1
    );

    warns(&mut on(&sandbox, "c", &at("")), "wants another password");
    warns(&mut on(&sandbox, "d", &at(":hunter2wrong@")), "wants another password");
    sandbox.write("in/0.ll", returning(2));
    warns(&mut on(&sandbox, "e", &at("reader:hunter2r@")), "denied access on upload");
    assert_eq!(json_lines(&sandbox.read("stats")).pop().unwrap()["module_hits"], 1);

    let malformed = [
        at(":hunter2/@@"),
        at("hunter2:1/x@"),
        at("hunter2:1#@"),
        at(":hunter2@") + "/x",
        at("") + "?password=hunter2",
        "s3://id:hunter2@bucket".into(),
        format!("s3://bucket?endpoint=http://id:hunter2%40127.0.0.1:{port}"),
    ];
    for url in malformed {
        let ran = Ran::of(&mut on(&sandbox, "f", &url));
        assert!(ran.status == 2 && !ran.stderr.contains(SECRET), "{ran:?}");
    }
    let help = Ran::of(sandbox.command("batch --help").env("RESPIN_REMOTE_CACHE", at(":hunter2@")));
    let options = respin::cli::parse_options(&["--remote-cache", &at(":hunter2@")]).unwrap();
    assert!(!format!("{} {options:?}", help.ok()).contains(SECRET));
}

/// An HTTP server that answers each request by its first line. Returns its URL and the requests.
fn mock(answer: fn(&str) -> (u16, String)) -> (String, Arc<Mutex<Vec<String>>>) {
    let ((listener, port), requests) = (listener(), Arc::new(Mutex::new(Vec::new())));
    let seen = requests.clone();
    let serve = move |mut stream: TcpStream, seen: Arc<Mutex<Vec<String>>>| {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        seen.lock().unwrap().push(head.clone());
        let (status, body) = answer(&head);
        let length = body.len();
        let _ = write!(
            stream,
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        let _ = stream.read_to_end(&mut Vec::new());
    };
    thread::spawn(move || {
        for stream in listener.incoming().map_while(Result::ok) {
            let seen = seen.clone();
            thread::spawn(move || serve(stream, seen));
        }
    });
    (format!("http://127.0.0.1:{port}"), requests)
}

fn empty_bucket(request: &str) -> (u16, String) {
    (if request.starts_with("GET") { 404 } else { 200 }, String::new())
}

#[test]
fn a_bad_server_only_makes_the_build_local() {
    let sandbox = Sandbox::new();
    (0..40).for_each(|index| sandbox.write(&format!("in/{index}.ll"), returning(index)));
    sandbox.batch("in -o fresh --no-cache");
    let (_silent, silent) = listener();
    let (_, closed) = dead_end().rsplit_once(':').unwrap();
    let slow = mock(|request| (thread::sleep(Duration::from_millis(200)), empty_bucket(request)).1);
    let quoting = mock(|request| (403, format!("<Error><Message>{request}</Message></Error>")));
    let cases = [
        (format!("redis://127.0.0.1:{closed}"), "60", "refused the connection"),
        (format!("s3://b?endpoint=http://127.0.0.1:{closed}"), "60", "refused the connection"),
        (format!("redis://127.0.0.1:{silent}"), "0.2", "did not answer"),
        (format!("rediss://127.0.0.1:{silent}"), "0.2", "did not answer"),
        (format!("s3://b?endpoint=https://127.0.0.1:{silent}"), "0.2", "did not answer"),
        (format!("s3://b?endpoint={}", slow.0), "1", "going on without it"),
        (format!("s3://b?endpoint={}", quoting.0), "60", "denied access"),
    ];
    for (index, (url, timeout, message)) in cases.iter().enumerate() {
        let mut command = on(&sandbox, &index.to_string(), url);
        command.env("RESPIN_LOG", "opendal_service_s3=trace,reqsign_core=trace,reqwest=trace");
        warns(command.args(["-j1", "--remote-timeout", timeout]), message);
        assert_eq!(sandbox.tree(&format!("{index}/out")), sandbox.tree("fresh"));
    }
    assert_eq!(quoting.1.lock().unwrap().len(), 1);
    assert!(slow.1.lock().unwrap().iter().filter(|it| it.starts_with("GET")).count() < 20);
}

#[test]
fn a_module_takes_three_rounds_however_many_functions_it_has() {
    let function = |index| format!("define i32 @f{index}() {{\n  ret i32 {index}\n}}\n");
    let functions: String = (0..100).map(function).collect();
    let sandbox = Sandbox::with(&[("in/m.ll", &functions)]);
    let (_redis, port) = servers::redis(&sandbox, "");
    let rounds = |machine: &str| {
        let mut command = on(&sandbox, machine, &format!("redis://127.0.0.1:{port}"));
        let hits = stats(&sandbox, command.args(["--trace", "trace"]))["function_hits"].take();
        (hits, sandbox.read("trace").matches("\"download\"").count())
    };
    assert_eq!(rounds("a"), (0.into(), 2));
    sandbox.write("in/m.ll", functions + "; again\n");
    assert_eq!(rounds("b"), (100.into(), 3));
    assert_eq!(rounds("b"), (0.into(), 0));
}

#[test]
fn cloud_metadata_is_asked_only_on_request() {
    let sandbox = Sandbox::with(&[("in/a.ll", &returning(1))]);
    let (bucket, requests) = mock(empty_bucket);
    let (metadata, lookups) = mock(|_| {
        let keys = r#""AccessKeyId": "FROMMETADATA", "SecretAccessKey": "s", "Token": "t""#;
        (200, format!(r#"{{{keys}, "Expiration": "2999-01-01T00:00:00Z"}}"#))
    });
    let command = |machine: &str, query: &str| {
        let mut command = on(&sandbox, machine, &format!("s3://b?endpoint={bucket}{query}"));
        command.env_remove(KEYS[0].0).env_remove(KEYS[1].0);
        // The signer looks at these in place of the real addresses.
        command.env("AWS_EC2_METADATA_SERVICE_ENDPOINT", &metadata);
        command.env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &metadata);
        command
    };
    let last = || requests.lock().unwrap().pop().unwrap();
    warns(&mut command("a", ""), "needs credentials");
    stats(&sandbox, &mut command("b", "&anonymous=true"));
    assert!(!last().contains("Credential="));
    sandbox.write("keys", "[default]\naws_access_key_id = FROMFILE\naws_secret_access_key = s\n");
    stats(&sandbox, command("c", "").env("AWS_SHARED_CREDENTIALS_FILE", "keys"));
    assert!(last().contains("Credential=FROMFILE/"));
    assert_eq!(lookups.lock().unwrap().len(), 0);
    stats(&sandbox, command("d", "").arg("--remote-cloud-metadata"));
    assert!(last().contains("Credential=FROMMETADATA/"));
}

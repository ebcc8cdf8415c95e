//! `respin batch --scheduler`, on a real Dask cluster.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, eventually, json_lines, returning, signal};
use crate::servers::{self, Process, isolate, python_tool};
use crate::support::project;

/// While the file `hold` exists, a compile of `c.cl` says who runs it, and blocks. While `crash`
/// does, it kills its respin, and counts that. Under `hold`, `b5-mute.cl` stops its worker, which then
/// passes on nothing more of what its respin does.
const CLANG: &str = r#"case "$*" in *mute.cl*)
  if [ -e hold ]; then kill -STOP $(cut -d ' ' -f 4 /proc/$PPID/stat); fi ;;
*c.cl*)
  if [ -e hold ]; then echo "$WORKER $PPID $$" >held.new; mv held.new held; exec sleep 600; fi
  if [ -e crash ]; then echo >>crash; kill -KILL $PPID; exit; fi
esac
exec clang-22 "$@""#;

struct Cluster {
    workers: Vec<(&'static str, Process)>,
    scheduler: Process,
    address: String,
    sandbox: Sandbox,
}

impl Cluster {
    fn new() -> Cluster {
        let sandbox = Sandbox::new();
        let warned = "kernel void k(global int *out) { if (out[0] = 1) out[1] = 2; }\n";
        for name in ["in/a.cl", "in/c.cl", "in/it's $(an) odd `name`;.cl", "in/z/z.cl"] {
            sandbox.write(name, warned);
        }
        (0..12).for_each(|index| sandbox.write(&format!("in/b{index}.ll"), returning(index)));
        sandbox.script("clang", CLANG);
        let (scheduler, port) = Process::serve(&sandbox, "scheduler.log", |port| {
            let line = format!("scheduler --port {port} {LOOPBACK}");
            python_tool(&sandbox, "dask", &line)
        });
        Cluster {
            workers: Vec::new(),
            scheduler,
            address: format!("tcp://127.0.0.1:{port}"),
            sandbox,
        }
    }

    fn add_workers(&mut self, names: &[&'static str], adjust: impl Fn(&mut Command)) {
        for &name in names {
            let line =
                format!("worker {} --name {name} --nthreads 1 --no-nanny {LOOPBACK}", self.address);
            let mut command = python_tool(&self.sandbox, "dask", &line);
            command.env("WORKER", name).env("RESPIN_CLANG", self.sandbox.path("clang"));
            adjust(command.current_dir("/"));
            self.workers.push((name, Process::start(&self.sandbox, name, &mut command)));
        }
        for name in names {
            let has_joined = || self.sandbox.read(name).contains("Registered to").then_some(());
            eventually(has_joined).unwrap_or_else(|| panic!("{}", self.sandbox.read(name)));
        }
    }

    fn batch(&self, line: &str) -> Command {
        client(&self.sandbox, &format!("--scheduler {} {line}", self.address))
    }

    /// Starts a batch, and waits for `c.cl` to block. Returns its worker, respin and clang too.
    fn held_batch(&self, line: &str) -> (Process, Vec<String>) {
        self.sandbox.write("hold", "");
        let batch = Process::start(&self.sandbox, "stderr", &mut self.batch(line));
        let held = eventually(|| Some(self.sandbox.read("held")).filter(|it| !it.is_empty()));
        let held = held.unwrap_or_else(|| panic!("{}", self.sandbox.read("stderr")));
        ["hold", "held"].iter().for_each(|name| fs::remove_file(self.sandbox.path(name)).unwrap());
        (batch, held.split_whitespace().map(String::from).collect())
    }
}

const LOOPBACK: &str = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0";

fn client(sandbox: &Sandbox, line: &str) -> Command {
    let mut command = sandbox.command(&format!("batch in {line}"));
    isolate(&mut command, sandbox).env("NO_LISTENING", "1");
    command.env("RESPIN_PYTHON", project("target/python/bin/python"));
    command.env("RESPIN_CLANG", sandbox.path("clang"));
    command
}

#[track_caller]
fn assert_ended(processes: &[String]) {
    for id in processes {
        let state = || fs::read_to_string(format!("/proc/{id}/stat")).ok();
        eventually(|| state().is_none_or(|it| it.contains(") Z ")).then_some(())).expect(id);
    }
}

#[test]
fn a_cluster_that_loses_a_worker_gives_what_a_local_run_gives() {
    let mut cluster = Cluster::new();
    cluster.add_workers(&["one", "two"], |_| {});
    cluster.sandbox.write("in/broken.ll", returning("%nothing"));
    cluster.sandbox.write("in/b5-mute.cl", "kernel void k() {}\n");
    for module in ["json", "distributed"] {
        cluster.sandbox.write(&format!("{module}.py"), "raise SystemExit('imported')");
    }
    let local = Ran::of(&mut client(&cluster.sandbox, "-o local --no-cache --stats stats"));
    local.fails(1, "17 built, 0 reused, 1 failed");

    // Before it blocks and has to run again, the shard has told of some modules, and written others.
    let (mut batch, held) = cluster.held_batch("-o out --no-cache --stats stats --shards 1");
    cluster.workers.retain(|worker| worker.0 != held[0]);
    assert_ended(&held[1..]);
    assert_eq!(batch.0.wait().unwrap().code(), Some(1));

    let sandbox = &cluster.sandbox;
    assert_eq!(sandbox.tree("out"), sandbox.tree("local"));
    let untimed =
        |text: &str| regex::Regex::new(r"in [0-9.]+ s").unwrap().replace(text, "").into_owned();
    assert_eq!(untimed(&sandbox.read("stderr")), untimed(&local.stderr));
    let mut stats = json_lines(&sandbox.read("stats"));
    stats.iter_mut().for_each(|line| assert!(line["ms"]["total"].take().is_number()));
    assert_eq!((stats.len(), &stats[0]), (2, &stats[1]));

    cluster.add_workers(&["three"], |_| {});
    let line = "-o out --cache cache --message-format json";
    let [far, near] =
        [cluster.batch(line), client(&cluster.sandbox, line)].map(|mut it| Ran::of(&mut it));
    assert_eq!((far.status, far.diagnostics().len(), far.stderr), (1, 5, near.stderr));
    assert_eq!(cluster.sandbox.read("stray"), "");
}

#[test]
fn the_work_ends_with_the_client_and_a_crashing_shard_fails_alone() {
    let mut cluster = Cluster::new();
    cluster.add_workers(&["one"], |_| {});
    let sandbox = &cluster.sandbox;
    for (name, number) in [("INT", 2), ("KILL", 9)] {
        let (mut batch, held) = cluster.held_batch("-o out --no-cache --shards 1");
        signal(&batch.0, name);
        assert_eq!(batch.0.wait().unwrap().signal(), Some(number));
        assert_ended(&held[1..]);
        assert_eq!(sandbox.read("stderr").contains("not finished"), name == "INT");
        assert_eq!(sandbox.read("out/c.ll"), "");
    }

    let (_redis, port) = servers::redis(sandbox, "--requirepass hunter2");
    sandbox.write("crash", "");
    let line = format!(
        "-o out --shards 16 --stats stats --remote-timeout 60 --remote-cache redis://:hunter2@127.0.0.1:{port}"
    );
    let ran = Ran::of(&mut cluster.batch(&line));
    ran.fails(2, "shard 14/16 failed 3 times: respin ended by signal 9 on worker `one`");
    let stats: Value = json_lines(&sandbox.read("stats")).remove(0);
    assert_eq!((&stats["built"], &stats["failed"]), (&15.into(), &vec!["in/c.cl"].into()));
    assert_eq!(sandbox.read("crash"), "\n\n\n");
    for said in [ran.stderr, sandbox.read("one"), sandbox.read("scheduler.log")] {
        assert!(!said.contains("hunter2"), "{said}");
    }
    fs::remove_file(sandbox.path("crash")).unwrap();
    Ran::of(&mut cluster.batch(&format!("{line} --cache other"))).fails(0, "1 built, 15 reused");

    let (mut batch, held) = cluster.held_batch("-o out --no-cache");
    signal(&cluster.scheduler.0, "KILL");
    assert_eq!(batch.0.wait().unwrap().code(), Some(2));
    assert!(sandbox.read("stderr").contains("cluster-failed"));
    assert_ended(&held[1..]);
}

#[test]
fn what_is_missing_or_wrong_is_named_before_anything_is_built() {
    let mut cluster = Cluster::new();
    let sandbox = &cluster.sandbox;
    let fails = |command: &mut Command, message| Ran::of(command).fails(2, message);
    fails(cluster.batch("-o out").env("RESPIN_PYTHON", "absent"), "cannot run `absent`");
    fails(cluster.batch("-o out").env("RESPIN_PYTHON", "false"), "`false` ended too soon");
    let bare = sandbox.script("bare", r#"exec python3 -S "$@""#);
    fails(cluster.batch("-o out").env("RESPIN_PYTHON", bare), "pip install 'dask[distributed]'");
    fails(&mut cluster.batch("-o out --shard 1/2"), "cannot be used with");
    fails(&mut cluster.batch("-o out --trace trace"), "cannot be used with");
    fails(&mut cluster.batch("-o in"), "would overwrite");
    fails(&mut client(sandbox, "-o out --scheduler nowhere"), "write tcp://HOST:PORT");
    let (_silent, port) = servers::listener();
    let line = format!("-o out --scheduler tcp://127.0.0.1:{port} --worker-timeout 0.5");
    fails(&mut client(sandbox, &line), "cannot reach the scheduler");
    fails(&mut cluster.batch("-o out --worker-timeout 3"), "has had no workers for 3 s");

    let old = sandbox.script("old", "echo 'respin 0.0.1 (0)'");
    cluster.add_workers(&["good"], |_| {});
    cluster.add_workers(&["stale"], |worker| _ = worker.env("RESPIN_BINARY", &old));
    let ran = Ran::of(&mut cluster.batch("-o out"));
    ran.fails(2, "worker `stale` at tcp://127.0.0.1:");
    ran.fails(2, "is `respin 0.0.1 (0)`");
    assert!(!ran.stderr.contains("good") && cluster.sandbox.tree("out").is_empty());
    assert_eq!(cluster.sandbox.read("stray"), "");
}

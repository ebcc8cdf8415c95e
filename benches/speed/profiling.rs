//! What profiling costs, and how much of the time its table accounts for.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::process::{Contender, Cost, race};
use crate::{Args, Fallible, ms};

pub fn run(args: &Args, modules: &[PathBuf]) -> Fallible {
    let scratch = tempfile::tempdir()?;
    let option = |name: &str| format!("--{name}={}", scratch.path().join(name).display());
    let plain = || Contender::respin(args, &[]);
    if let Some(bare) = &args.without_spans {
        row(
            "profiling off vs no spans",
            race([plain(), plain().run_by(bare)], modules, |_| Ok(()))?,
        );
    }
    for option in [option("trace"), "--time-passes".into(), "--why".into(), option("report")] {
        let costs = race([Contender::respin(args, &[&option]), plain()], modules, |_| Ok(()))?;
        row(&format!("{} vs profiling off", option.split('=').next().unwrap_or_default()), costs);
    }

    let mut accounted = 0.0;
    let mut cpu = 0.0;
    for module in modules {
        let mut command = Command::new(&args.respin);
        command.args(["compile", "--time-passes=json", "-o"]).arg(scratch.path().join("out.ll"));
        let said = String::from_utf8(command.arg(module).output()?.stderr)?;
        let times: Value = serde_json::from_str(said.lines().last().unwrap_or_default())?;
        let figure = |name: &str| times["times"][name].as_f64().ok_or("the table has no CPU time");
        (accounted, cpu) = (accounted + figure("accounted_cpu_ms")?, cpu + figure("cpu_ms")?);
    }
    let name = "the table's share of the CPU time";
    let share = 100.0 * accounted / cpu;
    println!("  {name:36} {share:6.1}% ({accounted:.1} of {cpu:.1} ms)");
    Ok(())
}

fn row(name: &str, [with, without]: [Cost; 2]) {
    let cost = 100.0 * (with.wall.div_duration_f64(without.wall) - 1.0);
    println!("  {name:36} {cost:+6.1}% ({} vs {})", ms(with.wall), ms(without.wall));
}

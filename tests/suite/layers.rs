//! Each module imports only from the layers that `docs/architecture.md` lists before its own.

use std::fs;
use std::path::Path;

use regex::Regex;

#[test]
fn layers_import_only_downwards() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = manual.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = table.lines().filter_map(|row| row.split('|').nth(1));
    let layers: Vec<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let rank = |name: &str| layers.iter().position(|layer| *layer == name).expect(name);

    let (import, mut count) = (Regex::new(r"\bcrate::\{?([a-z_]+)").unwrap(), 0);
    for entry in walkdir::WalkDir::new(root.join("src")).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(root.join("src")).unwrap().to_str().unwrap();
        if !path.ends_with(".rs") || ["lib.rs", "main.rs"].contains(&path) {
            continue;
        }
        let own = rank(path.split(['/', '\\', '.']).next().unwrap());
        let text = fs::read_to_string(entry.path()).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for found in code.flat_map(|line| import.captures_iter(line)) {
            assert!(rank(&found[1]) <= own, "{path} imports `{}`", &found[1]);
            count += 1;
        }
    }
    assert!(count > 100);
}

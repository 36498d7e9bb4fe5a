//! The integration guide's own commands and results, and through them the examples.

use std::{env, fs, os::unix::fs::symlink, path::Path, process::Command};

use crate::harness::{Stack, project_file, run};

#[test]
fn the_integration_guide_works_as_written() {
    let stack = Stack::up();
    let home = stack.folder.path();
    fs::create_dir_all(home.join(".local/share")).unwrap();
    symlink(stack.data(), home.join(".local/share/tollgate")).unwrap();

    let page = fs::read_to_string(project_file("docs/integration.md")).unwrap();
    let blocks = |language: &str| -> Vec<_> {
        let fenced = page.split("```").skip(1).step_by(2);
        fenced
            .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
            .collect()
    };
    let commands = blocks("sh");
    assert!(
        commands[0].ends_with("\ntollgate up\n"),
        "the test has done the first step itself"
    );

    let binaries = Path::new(env!("CARGO_BIN_EXE_tollgate"))
        .parent()
        .unwrap()
        .display();
    let path = format!(
        "{binaries}:{}:{}",
        project_file("target/venv/bin"),
        env::var("PATH").unwrap()
    );
    let mut shell = Command::new("bash");
    shell
        .args(["-euo", "pipefail", "-c", &commands[1..].concat()])
        .current_dir(project_file(""));
    shell
        .env_clear()
        .env("PATH", path)
        .env("HOME", home)
        .env("TMPDIR", home)
        .env("PYTHONDONTWRITEBYTECODE", "1");
    assert_eq!(run(&mut shell, "").ok(), blocks("text").concat());

    stack.publish(&format!(
        r#"{{"id":"x","world":"main","type":"player.left","player":"x","at":"{}"}}"#,
        tollgate_host::real_time()
    ));
    let paid = stack.sql("SELECT player FROM payouts ORDER BY position");
    assert_eq!(paid, ["ash", "alder", "hazel", "birch", "yew", "elm"]);
}

#[test]
fn the_python_client_installs_as_a_typed_package() {
    let folder = tempfile::tempdir().unwrap();
    let mut pip = Command::new(project_file("target/venv/bin/pip"));
    pip.args(["install", "--no-index", "--no-build-isolation", "--target"])
        .arg(folder.path());
    run(pip.arg(project_file("clients/python")), "").ok();
    assert!(folder.path().join("tollgate/py.typed").exists());
    let mut python = Command::new("python3");
    run(
        python
            .args(["-S", "-c", "from tollgate import Client"])
            .current_dir(&folder),
        "",
    )
    .ok();
}

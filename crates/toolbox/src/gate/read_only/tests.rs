use serde_json::json;

use super::*;
use crate::{RuleContext, Workspace, files};

/// The lines that run unasked, in a repository with a protected file and a denied one.
fn unasked<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in [
        (".git/config", "[core]"),
        (".gitignore", "built"),
        (".env", "KEY=1"),
        ("built/id_rsa", ""),
        ("data/private.csv", ""),
        (".ignore", "data"),
        ("src/a.rs", ""),
        ("src/b.rs", ""),
        ("odd/-i", ""),
    ] {
        files::write_own(&folder.path().join(name), content.as_bytes()).unwrap();
    }
    std::os::unix::fs::symlink("/etc/passwd", folder.path().join("odd/link.txt")).unwrap();
    let safety = serde_json::from_value(json!({"deny_paths": ["data/private.csv"]})).unwrap();
    let rules =
        Rules::new(&[safety], Workspace::new(folder.path()).unwrap(), RuleContext::default())
            .unwrap();
    let is_unasked = |line: &&str| {
        let line = CommandLine::parse(line);
        line.is_plain && rules.parts_beyond_reading(&line).next().is_none()
    };
    lines.iter().copied().filter(is_unasked).collect()
}

#[test]
fn common_reading_commands_run_unasked() {
    let lines = [
        "rg -n 'fn main' | head -20",
        "rg -n -t rust -g '!tests' -C 3 /api/ src",
        "rg --files --hidden | sort | uniq -c",
        "grep -rn todo src && echo '--- done ---'",
        "grep -rn --include=*.rs todo .",
        r"find . -type f \( -name '*.rs' -o -name '*.py' \) -not -path './built/*' | wc -l",
        "sed -n '1,80p;/^fn [a-z]/,$p' src/a.rs",
        "nl -ba src/a.rs | sed -n -e 5,9p | sed 's/a/b/g'",
        "wc -l src/*.rs | sort -rn -k 1 | cut -d ' ' -f1",
        "cd src && cat a.rs && ls -la",
        "tail -n +3 src/a.rs 2>/dev/null || true",
        "git branch -a && git branch --contains HEAD && git tag",
        "git --no-pager log -5 --format='%h %s' -- src",
        "git blame -L 1,9 src/a.rs; git remote -v; git grep -n todo -- src",
    ];
    assert_eq!(unasked(&lines), lines);
}

#[test]
fn a_command_that_could_change_something_asks() {
    let lines = [
        "rg --pre ./run x",
        "rg -z x",
        "find . -delete",
        "find . -name a -exec rm a +",
        "find . -fprint out",
        "sed -i s/a/b/ src/a.rs",
        "sed -n 'w out' src/a.rs",
        "sed -n -e 1p -e '1e ls' src/a.rs",
        "sed 's/a/b/w out' src/a.rs",
        "sed 's/[/]/g;s/w out/' src/a.rs",
        "sort -o out src/a.rs",
        "sort -k --output=out src/a.rs",
        "uniq src/a.rs out",
        "uniq src/*.rs",
        "cd odd && sed -n 1p -*",
        "tree -o out",
        "git branch topic",
        "git branch -D topic",
        "git tag v1",
        "git stash",
        "git remote add a b",
        "git reflog expire",
        "git log --output=out",
        "git -c core.pager=run log",
    ];
    assert_eq!(unasked(&lines), [""; 0]);
}

#[test]
fn a_command_that_could_print_a_refused_file_asks() {
    let lines = [
        "grep -r KEY",
        "grep -r x data",
        "grep -R x odd",
        "grep -r --exclude=a --include=*.rs KEY .",
        "grep -f /etc/passwd src/a.rs",
        "rg --hidden KEY",
        "rg -u KEY",
        "rg -g '.e*' KEY",
        "rg x data",
        "rg -e x /etc",
        "rg -L x",
        "cat odd/*.txt",
        "cat data/*",
        "cat .*/a",
        "sed -n 'r /etc/passwd' src/a.rs",
        "diff src data",
        "git grep KEY",
        "git grep KEY HEAD -- src",
        "cd src && git show",
        "cd src | cat ../a",
        "cd .. && ls",
    ];
    assert_eq!(unasked(&lines), [""; 0]);
}

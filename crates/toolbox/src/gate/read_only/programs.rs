//! The programs that can be used for reading only, with their harmless flags.
//!
//! A flag is left out if it writes, runs a program, follows links, or names a further file to read.

/// What the words that are not flags mean.
#[derive(Clone, Copy)]
pub(super) enum Operands {
    Paths,
    /// None is opened.
    Text,
    /// Paths, of which one more would be written.
    AtMost(usize),
    /// They would create something, unless one of these flags is given.
    OnlyAfter(&'static [&'static str]),
    /// A pattern, and then paths.
    PatternFirst,
    /// A script of `sed`, and then paths.
    ScriptFirst,
    FindExpression,
}

pub(super) struct Program {
    /// The words that the command starts with.
    pub name: &'static str,
    /// Lists of flags, without their dashes. One that ends in `:` takes a value.
    flags: &'static [&'static str],
    pub operands: Operands,
}

const fn program(
    name: &'static str,
    flags: &'static [&'static str],
    operands: Operands,
) -> Program {
    Program { name, flags, operands }
}

const GREP: &str = "i n v c l L w x E F P o q s h H I a e: m: A: B: C: color ignore-case line-number count \
    files-with-matches extended-regexp fixed-strings word-regexp invert-match only-matching";
const GREP_WALK: &str = "r recursive include: exclude: exclude-dir:";
const RIPGREP: &str = "i n N v c l w x F P o q s S H I U u a p e: m: A: B: C: M: g: t: T: files hidden no-ignore \
    line-number no-line-number heading no-heading with-filename no-filename count count-matches files-with-matches \
    files-without-match ignore-case smart-case case-sensitive fixed-strings word-regexp invert-match only-matching \
    multiline pcre2 column json vimgrep trim stats no-messages regexp: glob: type: type-not: context: after-context: \
    before-context: max-count: max-columns: max-depth: color: sort:";
const GIT_DIFF: &str = "cached staged stat shortstat numstat name-only name-status no-color color word-diff unified \
    patch no-patch check summary diff-filter no-ext-diff no-renames";
const GIT_LOG: &str = "oneline graph decorate no-decorate all reverse max-count skip since until after before author \
    grep follow merges no-merges first-parent date abbrev-commit format pretty";
const GIT_LISTING: [&str; 5] = ["l", "list", "contains", "merged", "no-merged"];

use Operands::{AtMost, FindExpression, OnlyAfter, Paths, PatternFirst, ScriptFirst, Text};

const EVERYWHERE: &[Program] = &[
    program("pwd", &[], AtMost(0)),
    program("echo", &[], Text),
    program("ls", &["a A l h r R t S d F p i s G all color group-directories-first"], Paths),
    program("cat", &["n b A"], Paths),
    program("head", &["q v n: c: lines: bytes:"], Paths),
    program("tail", &["q v n: c: lines: bytes:"], Paths),
    program("wc", &["l w c m L lines words"], Paths),
    program("grep", &[GREP, GREP_WALK], PatternFirst),
    program("rg", &[RIPGREP], PatternFirst),
    program("git status", &["s b u n o short branch porcelain untracked-files ignored"], Paths),
    program("git diff", &["p U w b M", GIT_DIFF], Paths),
    program("git log", &["p n i", GIT_DIFF, GIT_LOG], Paths),
    program("git show", &["p s", GIT_DIFF, GIT_LOG], Paths),
    program("git blame", &["w s e L: date"], Paths),
    program(
        "git grep",
        &["i n v c l w E F P o h I e: A: B: C: line-number ignore-case"],
        PatternFirst,
    ),
    program("git ls-files", &["m o c d s others modified cached deleted exclude-standard"], Paths),
    program("git ls-tree", &["r d l name-only"], Paths),
    program(
        "git rev-parse",
        &["abbrev-ref short verify show-toplevel git-dir is-inside-work-tree"],
        Paths,
    ),
    program("git rev-list", &["n count left-right all max-count"], Paths),
    program("git merge-base", &["is-ancestor"], Paths),
    program("git describe", &["tags always abbrev"], Paths),
    program("git shortlog", &["s n e all no-merges"], Paths),
    program(
        "git branch",
        &[
            "a r v l all remotes list verbose show-current contains merged no-merged sort format no-color",
        ],
        OnlyAfter(&GIT_LISTING),
    ),
    program("git tag", &["l n list contains merged no-merged sort"], OnlyAfter(&GIT_LISTING)),
    program("git remote", &["v"], AtMost(0)),
    program("git reflog", &[], AtMost(0)),
    program("git stash list", &[], AtMost(0)),
    program("git worktree list", &[], AtMost(0)),
];

/// On Windows some of these names are other programs, with other flags.
const ON_UNIX: &[Program] = &[
    program("true", &[], Text),
    program("basename", &[], Text),
    program("dirname", &[], Text),
    program("which", &["a"], Text),
    program("tr", &["c d s"], Text),
    program("egrep", &[GREP, GREP_WALK], PatternFirst),
    program("find", &[], FindExpression),
    program("sed", &["n E r e:"], ScriptFirst),
    program("sort", &["b f h n r s u V k: t: reverse unique numeric-sort"], Paths),
    program("uniq", &["c d u i"], AtMost(1)),
    program("cut", &["s b: c: d: f:"], Paths),
    program("nl", &["b: n: s: v: w:"], Paths),
    program("tac", &[], Paths),
    program("diff", &["u q b w i U:"], Paths),
    program("cmp", &["s"], Paths),
    program("stat", &["c: format:"], Paths),
    program("file", &["b i"], Paths),
    program("du", &["a c h k m s d: max-depth:"], Paths),
    program("tree", &["a d f F L: I: dirsfirst gitignore noreport"], Paths),
    program("realpath", &[], Paths),
];

impl Program {
    /// The program that `words` run, and its arguments.
    pub(super) fn starting(words: &[String]) -> Option<(&'static Self, &[String])> {
        let (first, rest) = words.split_first()?;
        let rest = &rest[usize::from(first == "git" && rest.first()? == "--no-pager")..];
        EVERYWHERE.iter().chain(ON_UNIX.iter().filter(|_| cfg!(unix))).find_map(|program| {
            let mut name = program.name.split(' ');
            let (verbs, arguments) = rest.split_at_checked(name.clone().count() - 1)?;
            (name.next() == Some(first) && verbs.iter().eq(name)).then_some((program, arguments))
        })
    }

    pub(super) fn is_git(&self) -> bool {
        self.name.starts_with("git ")
    }

    /// Whether it does the same with any number of paths.
    pub(super) fn takes_wildcards(&self) -> bool {
        !self.is_git()
            && matches!(self.operands, Paths | PatternFirst | ScriptFirst | FindExpression)
    }

    /// Whether `flag` takes a value, or `None` if it is not known to be harmless.
    pub(super) fn takes_value(&self, flag: &str) -> Option<bool> {
        let mut known = self.flags.iter().flat_map(|list| list.split_whitespace());
        known.find(|known| known.trim_end_matches(':') == flag).map(|known| known.ends_with(':'))
    }
}

//! The other names that models use for our tools, arguments and verbs. Most are those of other agents' tools.

/// Each of our names, and the names that mean it wherever they are not in use themselves.
const ALIASES: &[(&str, &[&str])] = &[
    // Tools.
    ("read", &["read_file", "view_file", "cat"]),
    ("write", &["write_file", "create_file", "write_to_file"]),
    ("edit", &["edit_file", "multi_edit", "str_replace", "replace_in_file", "search_replace"]),
    ("search", &["grep", "search_files", "grep_search", "list_files", "list_dir", "ls"]),
    (
        "shell",
        &[
            "bash",
            "sh",
            "exec",
            "exec_command",
            "run_command",
            "execute_command",
            "run_shell_command",
            "shell_command",
            "terminal",
        ],
    ),
    ("fetch", &["web_fetch", "fetch_url"]),
    ("agent", &["task", "sub_agent"]),
    // Arguments.
    (
        "path",
        &[
            "file_path",
            "file",
            "file_name",
            "target_file",
            "absolute_path",
            "dir",
            "directory",
            "dir_path",
            "folder",
        ],
    ),
    ("content", &["contents", "text", "file_text", "file_content", "data"]),
    ("edits", &["changes", "replacements"]),
    ("old", &["old_string", "old_str", "old_text", "search", "find"]),
    ("new", &["new_string", "new_str", "new_text", "replace", "replacement"]),
    ("all", &["replace_all"]),
    ("offset", &["start_line", "line"]),
    ("pattern", &["query", "regex", "text"]),
    ("glob", &["include", "file_pattern"]),
    ("command", &["cmd", "command_line"]),
    ("timeout", &["timeout_seconds", "timeout_secs"]),
    ("background", &["run_in_background", "is_background"]),
    ("id", &["job", "job_id", "session_id"]),
    ("task", &["prompt"]),
    ("app", &["application", "app_name", "window"]),
    ("steps", &["actions"]),
    ("intent", &["description"]),
    ("do", &["action", "verb"]),
    ("on", &["target", "ref", "element", "selector"]),
    ("value", &["text", "key", "keys"]),
    // Verbs.
    ("open", &["launch", "start", "open_app"]),
    ("set", &["fill", "set_value", "set_text"]),
    ("key", &["press", "press_key", "hotkey"]),
];

/// Fields that only remark on a call, or tune another agent's tool, so that the call means the same without them.
const REMARKS: &[&str] = &[
    "description",
    "explanation",
    "justification",
    "reason",
    "reasoning",
    "thought",
    "thoughts",
    "purpose",
    "intent",
    "instruction",
    "summary",
    "title",
    "comment",
    "note",
    "notes",
    "label",
    "name",
    "tool",
    "type",
    "language",
    "verbose",
    "login",
    "requires_approval",
    "yield_time_ms",
    "max_output_tokens",
];

/// The one of `ours` that `name` means: itself, itself in another style such as `filePath`, or an alias of it.
pub(super) fn meant<'a>(
    name: &str,
    ours: impl Iterator<Item = &'a str> + Clone,
) -> Option<&'a str> {
    let is_alias_of = |our: &str| {
        let aliases = ALIASES.iter().filter(|(own, _)| *own == our).flat_map(|(_, all)| *all);
        aliases.into_iter().any(|alias| is_same(alias, name))
    };
    (ours.clone().find(|&our| our == name))
        .or_else(|| ours.clone().find(|our| is_same(our, name)))
        .or_else(|| ours.clone().find(|our| is_alias_of(our)))
}

pub(super) fn is_remark(name: &str) -> bool {
    REMARKS.iter().any(|remark| is_same(remark, name))
}

/// Whether two names differ only in letter case and in what parts their words.
fn is_same(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| !"_- ".contains(*c)).map(|c| c.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

//! Detects the desktop steps that destroy or send something, and so need approval.
//!
//! A word needs its context: "Reset zoom" is harmless, and "Yes" is as dangerous as the question that it answers.

use deskhand_step::normalise;

use crate::effect::{Trigger, TriggerKind};

/// Words that need approval anywhere, including in the batch's stated intent.
const EVERYWHERE: &[&str] = &[
    "delete",
    "erase",
    "reset",
    "send",
    "pay",
    "purchase",
    "submit",
    "uninstall",
    "删除",
    "清空",
    "重置",
    "提交",
    "发送",
    "支付",
    "付款",
    "转账",
    "卸载",
    "刪除",
    "發送",
    "轉帳",
];

/// Words that need approval in the name of the activated element.
const ON_ANYTHING: &[&str] = &[
    "remove",
    "discard",
    "overwrite",
    "wipe",
    "destroy",
    "purge",
    "shred",
    "revoke",
    "don't save",
    "do not save",
    "without saving",
    "移除",
    "覆盖",
    "覆蓋",
    "作废",
    "作廢",
    "不保存",
    "不儲存",
    "丢弃",
    "销毁",
    "抹掉",
];

/// Words that need approval only on a button or menu item. Elsewhere they are nouns, like the type "Transfer".
const ON_COMMANDS: &[&str] = &[
    "transfer",
    "revert",
    "void",
    "truncate",
    "buy",
    "checkout",
    "check out",
    "place order",
    "place your order",
    "confirm order",
    "to trash",
    "to the trash",
    "empty trash",
    "empty the trash",
    "empty recycle bin",
    "empty folder",
    "drop table",
    "drop database",
    "drop column",
    "drop index",
    "drop view",
    "drop schema",
    "format disk",
    "format drive",
    "format partition",
    "format volume",
    "clear all",
    "clear history",
    "clear data",
    "clear browsing data",
    "clear list",
    "clear log",
    "force quit",
    "end process",
    "kill",
    "清除",
    "格式化",
    "放弃",
    "下单",
    "购买",
    "移到回收站",
    "移至回收站",
    "移到废纸篓",
    "结束进程",
];

/// Words that need approval in a dialog's question, in addition to the lists above.
const IN_QUESTIONS: &[&str] = &[
    "deleted",
    "deleting",
    "erased",
    "removed",
    "overwritten",
    "discarded",
    "replace",
    "replaced",
    "format",
    "clear",
    "drop",
    "permanently",
    "be lost",
    "cannot be undone",
    "can't be undone",
    "irreversible",
    "替换",
    "永久",
    "丢失",
    "不可恢复",
    "无法恢复",
    "无法撤销",
    "不可撤销",
];

/// The verbs that are harmless when they act on one of [`VIEW_SETTINGS`].
const RESET_VERBS: &[&str] =
    &["reset", "remove", "clear all", "重置", "移除", "清除", "清空", "格式化"];

/// Words for display state, which is harmless to reset.
const VIEW_SETTINGS: &[&str] = &[
    "zoom",
    "view",
    "filter",
    "filters",
    "search",
    "sort",
    "sorting",
    "layout",
    "selection",
    "formatting",
    "highlight",
    "highlights",
    "font size",
    "rotation",
    "缩放",
    "视图",
    "筛选",
    "过滤",
    "搜索",
    "排序",
    "布局",
    "选择",
    "高亮",
    "清除格式",
    "代码",
];

/// The answers that agree to whatever was asked.
const AGREEMENTS: &[&str] = &[
    "yes", "ok", "okay", "continue", "proceed", "confirm", "accept", "apply", "sure", "go on",
    "是", "确定", "确认", "继续", "好", "好的", "確定", "確認", "繼續",
];

/// The words for which a step needs approval. `added` are the user's own, matched in the intent and the name.
pub(super) fn words_in(intent: &str, trigger: Option<&Trigger>, added: &[String]) -> Vec<String> {
    let intent = plain(intent);
    let name = trigger.map(|trigger| plain(&trigger.name)).unwrap_or_default();
    let built_in = found_in(&intent, &[EVERYWHERE]).chain(trigger.and_then(danger_of));
    let own = added.iter().filter(|word| mentions(&intent, word) || mentions(&name, word));
    built_in.map(String::from).chain(own.cloned()).collect()
}

fn danger_of(trigger: &Trigger) -> Option<&'static str> {
    let name = plain(&trigger.name);
    let in_name = |lists| found_in(&name, lists).next();
    let as_command = || in_name(&[EVERYWHERE, ON_ANYTHING, ON_COMMANDS]);
    // A bare "Format" button formats a disk, and "Replace" outside a find bar overwrites a file.
    let as_button = || match name.as_str() {
        "format" => Some("format"),
        _ if trigger.is_beside_search => None,
        _ => in_name(&[&["replace", "替换", "取代"]]),
    };
    let question = trigger.question.as_deref().map(plain).unwrap_or_default();
    let as_agreement =
        || found_in(&question, &[EVERYWHERE, ON_ANYTHING, ON_COMMANDS, IN_QUESTIONS]).next();
    let offers_to_save = ["save", "保存", "儲存"].iter().any(|word| mentions(&question, word));
    let first_word = name.split([',', '，', ' ']).next().unwrap_or_default();
    match trigger.kind {
        TriggerKind::Passive => None,
        TriggerKind::DeleteKey => Some("delete"),
        TriggerKind::Choice => in_name(&[EVERYWHERE, ON_ANYTHING]),
        TriggerKind::MenuItem => as_command(),
        // In a dialog that offers to save, Enter saves.
        TriggerKind::AnyAnswer if offers_to_save => None,
        TriggerKind::AnyAnswer => as_command().or_else(as_agreement),
        TriggerKind::Button => as_command().or_else(as_button).or_else(|| match first_word {
            "no" | "否" => {
                (offers_to_save && as_loss(&question).is_none()).then_some("don't save")
            }
            _ if !AGREEMENTS.contains(&first_word) && !AGREEMENTS.contains(&name.as_str()) => None,
            _ if offers_to_save => as_loss(&question),
            _ => as_agreement(),
        }),
    }
}

/// For a question that mentions saving, the word which shows that "yes" would lose the work, if there is one.
fn as_loss(question: &str) -> Option<&'static str> {
    // "If you don't save, your changes will be lost" only explains the offer.
    let asked = question.split_inclusive(['?', '？']).find(|part| part.ends_with(['?', '？']));
    found_in(asked.unwrap_or(question), &[EVERYWHERE, ON_ANYTHING, &["replace", "替换", "放弃"]])
        .next()
}

fn found_in<'a>(
    text: &'a str,
    lists: &'a [&'a [&'static str]],
) -> impl Iterator<Item = &'static str> {
    let is_about_view = VIEW_SETTINGS.iter().any(|thing| mentions(text, thing));
    let is_short = text.split_whitespace().count() <= 5 && text.chars().count() <= 32;
    let is_harmless = move |word: &str| is_about_view && is_short && RESET_VERBS.contains(&word);
    lists
        .iter()
        .copied()
        .flatten()
        .copied()
        .filter(move |word| mentions(text, word) && !is_harmless(word))
}

fn plain(text: &str) -> String {
    normalise(text).replace('’', "'").replace(['_', '&'], "")
}

/// Whether `text` holds `word`. English words match whole. Chinese has no spaces, so its words
/// match anywhere.
pub fn mentions(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(word).any(|(at, _)| {
        let joins_left = word.starts_with(is_letter) && text[..at].ends_with(is_letter);
        let joins_right =
            word.ends_with(is_letter) && text[at + word.len()..].starts_with(is_letter);
        !joins_left && !joins_right
    })
}

#[cfg(test)]
mod tests {
    use TriggerKind::*;

    use super::*;

    fn asks(name: &str, kind: TriggerKind, question: &str) -> bool {
        let question = Some(question.to_owned()).filter(|question| !question.is_empty());
        !words_in("", Some(&Trigger { question, ..Trigger::new(name, kind) }), &[]).is_empty()
    }

    #[test]
    fn english_words_match_whole() {
        assert!(mentions("then delete it", "delete") && mentions("点delete键", "delete"));
        assert!(mentions("请删除文件", "删除"));
        assert!(!mentions("open the payroll preset", "pay") && !mentions("a preset", "reset"));
    }

    #[test]
    fn a_name_is_judged_by_what_bears_it() {
        for name in
            ["Remove", "Don’t Save", "Format", "Replace", "Transfer", "删 除", "作废(V)", "Reset"]
        {
            assert!(asks(name, Button, ""), "{name}");
        }
        for (name, kind) in [
            ("Reset zoom", MenuItem),
            ("Remove filter", Button),
            ("清除格式", Button),
            ("Format", Passive),
            ("Format Cells…", MenuItem),
            ("Find and Replace…", MenuItem),
            ("Transfer", Choice),
            ("Send", Passive),
        ] {
            assert!(!asks(name, kind, ""), "{name}");
        }
        let in_find_bar = Trigger { is_beside_search: true, ..Trigger::new("Replace All", Button) };
        assert!(words_in("Reset the zoom", Some(&in_find_bar), &[]).is_empty());
    }

    #[test]
    fn an_answer_is_judged_by_its_question() {
        let offer = "Save the changes?\nIf you don't save, they will be permanently lost.";
        for (answer, question, is_dangerous) in [
            ("Yes", "Permanently delete 3 files?", true),
            ("Yes to All", "a.txt exists. Replace it?", true),
            ("确 定", "确定要删除全部记录吗？", true),
            ("No", "Permanently delete 3 files?", false),
            ("Cancel", "Permanently delete 3 files?", false),
            ("Yes", "Open the file now?", false),
            ("Yes", offer, false),
            ("No", offer, true),
            ("Yes", "Quit without saving?", true),
            ("No", "Quit without saving?", false),
        ] {
            assert_eq!(asks(answer, Button, question), is_dangerous, "{answer} to {question}");
        }
    }
}

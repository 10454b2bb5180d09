//! Finding the hosts that a text names.

use std::sync::LazyLock;

use regex::Regex;

/// Patterns for the ways to write an address. Each has one capture group, which may list several hosts.
const FORMS: [&str; 8] = [
    // A URL, up to where curl takes its authority to end, and up to where a browser does.
    r#"\w://([^\s/?#"'<>]+)"#,
    r#"\w://([^\s/?#"'<>\\;]+)"#,
    // A URL whose user name holds a quote, which would end it above.
    r#"\w://(?:[^\s/?#"]*|[^\s/?#,]*)@([^\s/?#"'<>]+)"#,
    // A connection string, a variable, a long flag or a JSON field.
    r#"(?i)(?:host|hostname|hostaddr|\bserver|data source)(?:=|"\s*:\s*")["']?(?:tcp:)?([\w.:,%\[\]-]+)"#,
    r#"(?i)\b(?:psql|pg_dump|pg_restore|mysql|mysqldump|mariadb|redis-cli|mongosh|sqlcmd)\b[^;|&\n]*?\s(?:-h|-S|--host)\s*["']?([\w.-]+)"#,
    // ssh, scp, Git and Oracle.
    r"\b(?:ssh|sftp)\s[^;|&\n]*?\w@([\w.-]+)",
    r"[\w:]@(?://)?([\w-]+\.[\w.-]+):",
    // A bare name, where its ending tells it from a file's; or an IP address.
    r#"(?:^|[\s"'=])((?:[a-z0-9-]+\.)+(?:com|net|org|edu|gov|cn|internal|corp|lan|example)|\d{1,3}(?:\.\d{1,3}){3})(?:$|[\s"'/:])"#,
];

/// The host in `user:password@host:port`, in the one spelling that a resolver would see.
fn normalised(authority: &str) -> String {
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let end = if host.starts_with('[') {
        host.find(']').map(|at| at + 1)
    } else {
        host.find([':', ';', '\\', ')', '`'])
    };
    let host = &host[..end.unwrap_or(host.len())];
    url::Host::parse(host).map_or(host.into(), |host| host.to_string()).trim_end_matches('.').into()
}

/// The hosts that `text` names in a recognised form of address.
pub(super) fn hosts_in(text: &str) -> impl Iterator<Item = String> {
    static PATTERNS: LazyLock<[Regex; 8]> =
        LazyLock::new(|| FORMS.map(|form| Regex::new(form).expect("a valid pattern")));
    let lists = PATTERNS
        .iter()
        .flat_map(move |pattern| pattern.captures_iter(text))
        .filter_map(|found| found.get(1)?.as_str().rsplit('@').next());
    // SQL Server puts a port after the comma.
    let hosts = lists.flat_map(|list| {
        list.split(',').enumerate().filter(|(at, host)| *at == 0 || host.parse::<u16>().is_err())
    });
    hosts.map(|(_, host)| normalised(host)).filter(|host| !host.is_empty())
}

/// Every dotted word in `text`. Any of them may be a host.
pub(super) fn dotted_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c))
        .map(|word| word.trim_matches('.'))
        .filter(|word| word.contains('.'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_way_of_writing_an_address_gives_its_host() {
        for text in [
            "curl https://PROD.example.:8/x",
            "postgres://a.test:pw@prod.example/db",
            r"http://a.test\@prod.example",
            r"http://prod.example\@a.test",
            "http://%70rod.example",
            "http://a.test'@prod.example/",
            "mongodb://a.test,prod.example:1/x",
            "psql 'host=prod.example dbname=x'",
            "Server=tcp:prod.example,1433;Database=x",
            "mysql -u x -hprod.example",
            "git clone git@prod.example:x",
            "jdbc:oracle:thin:@prod.example:1521",
            r#"{"dbHost":"prod.example"}"#,
            "prod.example/admin",
            "ssh -p 2 me@prod.example",
        ] {
            assert!(super::hosts_in(text).any(|host| host == "prod.example"), "{text}");
        }
        assert!(super::hosts_in("http://0x7f.1/").all(|host| host == "127.0.0.1"));
        assert_eq!(
            super::hosts_in(
                "cat file:///tmp/a.rs main.py; ls -h x; mail ann@mail.com about System.Net 1.2.3"
            )
            .count(),
            0
        );
    }
}

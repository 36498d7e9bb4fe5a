//! The forms of a connection string: a URL, `key=value` pairs, and a database's bare name.

use percent_encoding::percent_decode_str;

use super::Values;

pub(super) fn parse(text: &str) -> Result<Values, String> {
    let after_scheme = ["postgres://", "postgresql://"]
        .iter()
        .find_map(|scheme| text.strip_prefix(scheme));
    let is_a_name = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    match after_scheme {
        Some(rest) => url(rest),
        None if text.chars().all(is_a_name) => url(&format!("/{text}")),
        None => pairs(text),
    }
}

fn url(text: &str) -> Result<Values, String> {
    // A password may hold a bare `/` or `?`, and a value in the query may hold a bare `@`.
    let reaches_query = |text: &str| {
        let after = text.split_once('?').map(|(_, query)| query);
        text.contains('/') && after.is_some_and(|query| query.contains('='))
    };
    let (login, rest) = text
        .split_once('@')
        .filter(|(login, _)| !reaches_query(login))
        .unwrap_or(("", text));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = hosts.split(',').map(host_and_port).unzip();

    let mut values = Values::new();
    let parts = [
        ("user", user),
        ("password", password),
        ("host", &hosts.join(",")),
        ("port", &ports.join(",")),
        ("dbname", database),
    ];
    for (key, value) in parts.into_iter().filter(|(_, value)| !value.is_empty()) {
        insert(&mut values, key.into(), decode(value)?);
    }
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair
            .split_once('=')
            .ok_or("a setting in its query has no `=`")?;
        insert(&mut values, decode(key)?, decode(value)?);
    }
    Ok(values)
}

fn host_and_port(text: &str) -> (&str, &str) {
    match text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, rest)) => (address, rest.trim_start_matches(':')),
        None => text.split_once(':').unwrap_or((text, "")),
    }
}

fn decode(text: &str) -> Result<String, String> {
    let decoded = percent_decode_str(text).decode_utf8();
    Ok(decoded
        .map_err(|_| "its percent escapes are not UTF-8")?
        .into())
}

fn pairs(text: &str) -> Result<Values, String> {
    let mut values = Values::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let is_keyword = |key: &str| {
            key.trim_end()
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let (key, after) = rest
            .split_once('=')
            .filter(|(key, _)| is_keyword(key))
            .ok_or("it is neither `postgres://USER@HOST/DATABASE` nor `key=value` pairs")?;
        let after = after.trim_start();
        let quoted = after.strip_prefix('\'');
        let mut characters = quoted.unwrap_or(after).chars();
        let mut value = String::new();
        loop {
            match (characters.next(), quoted) {
                (Some('\\'), _) => value.extend(characters.next()),
                (Some('\''), Some(_)) | (None, None) => break,
                (Some(space), None) if space.is_whitespace() => break,
                (Some(character), _) => value.push(character),
                (None, Some(_)) => return Err("a quote in it is never closed".into()),
            }
        }
        insert(&mut values, key.trim_end().into(), value);
        rest = characters.as_str().trim_start();
    }
    Ok(values)
}

fn insert(values: &mut Values, key: String, value: String) {
    match (key.as_str(), value.as_str()) {
        ("ssl", "true") | ("requiressl", "1") => values.insert("sslmode".into(), "require".into()),
        ("requiressl", "0") => None,
        _ => values.insert(key, value),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_are_read_as_psql_reads_them() {
        for (text, expected) in [
            ("postgres://", ""),
            (
                "postgres://u:a?b/c@h/d",
                "dbname=d|host=h|password=a?b/c|user=u",
            ),
            (
                "postgresql://u:p%40@a:1,[::1]:2/d?ssl=true",
                "dbname=d|host=a,::1|password=p@|port=1,2|sslmode=require|user=u",
            ),
            (
                "postgres://h/d?user=me@there&sslrootcert=/a%20b.pem",
                "dbname=d|host=h|sslrootcert=/a b.pem|user=me@there",
            ),
            ("postgres://%2Ftmp/d?dbname=e", "dbname=e|host=/tmp"),
            (
                r"host = h password='x \' sslkey=y' user=a\ b",
                "host=h|password=x ' sslkey=y|user=a b",
            ),
        ] {
            let pairs = parse(text)
                .unwrap()
                .into_iter()
                .map(|(key, value)| format!("{key}={value}"));
            assert_eq!(Vec::from_iter(pairs).join("|"), expected);
        }
    }

    #[test]
    fn no_error_repeats_a_password() {
        for text in [
            "password=two secret",
            "password='secret",
            "mysql://u:secret@h?a=b",
            "postgres://u:secret%ff@h",
        ] {
            assert!(!parse(text).unwrap_err().contains("secret"));
        }
    }
}

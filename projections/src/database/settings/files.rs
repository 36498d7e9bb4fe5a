//! `~/.pgpass` and `~/.pg_service.conf`.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use tollgate_events::diagnose::quote;

/// The password on the first line that fits this host, port, database and user.
pub(super) fn password(file: &Path, wanted: [&str; 4]) -> Option<String> {
    if file.metadata().ok()?.permissions().mode() & 0o077 != 0 {
        tracing::warn!(
            "{} is not used, because others can read it; run `chmod 600` on it",
            file.display()
        );
        return None;
    }
    password_in(&String::from_utf8_lossy(&fs::read(file).ok()?), wanted)
}

fn password_in(text: &str, wanted: [&str; 4]) -> Option<String> {
    text.lines()
        .filter(|line| !line.starts_with('#'))
        .find_map(|line| {
            let fields = fields(line);
            let fits = fields
                .iter()
                .zip(wanted)
                .all(|(field, wanted)| field == "*" || field == wanted);
            fields.into_iter().nth(wanted.len()).filter(|_| fits)
        })
}

fn fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => field.push(characters.next().unwrap_or('\\')),
            ':' => fields.push(std::mem::take(&mut field)),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}

/// The settings under `[name]`.
pub(super) fn service(file: &Path, name: &str) -> Result<Vec<(String, String)>, String> {
    let shown = file.display();
    let text = fs::read_to_string(file).map_err(|error| format!("{shown}: {error}"))?;
    let mut lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let heading = format!("[{name}]");
    if !lines.any(|line| line == heading) {
        return Err(format!("{shown} has no service {}", quote(name)));
    }
    let setting = |line: &str| match line.split_once('=') {
        Some((key, value)) => Ok((key.into(), value.into())),
        None => Err(format!("a line of {heading} in {shown} has no `=`")),
    };
    lines
        .take_while(|line| !line.starts_with('['))
        .map(setting)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_that_fits_gives_the_password() {
        let text =
            "#h:*:*:*:comment\r\nh:1\r\nh:2:*:u:port\r\n\\:\\:1:*:d:u:a\\:b\\\\\r\n*:*:*:u:any\r\n";
        assert_eq!(password_in(text, ["::1", "1", "d", "u"]).unwrap(), r"a:b\");
        assert_eq!(password_in(text, ["h", "1", "d", "u"]).unwrap(), "any");
        assert_eq!(password_in(text, ["h", "1", "d", "v"]), None);
    }
}

//! EssentialsX's `userdata` folder, which has a file for each player, named for their UUID.

use std::path::{Path, PathBuf};

use tollgate_events::diagnose::quote;
use uuid::Uuid;

use crate::yaml;

const MAX_FILES: usize = 2_000_000;

pub struct Account {
    pub player: Uuid,
    pub name: Option<String>,
    /// As it is written.
    pub money: Option<String>,
    /// Another plugin made it, for a town or a bank.
    pub is_npc: bool,
}

/// `folder` may also be the plugin's own.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let inner = folder.join("userdata");
    yaml::files_in(if inner.is_dir() { &inner } else { folder }, MAX_FILES)
}

/// The error does not name the file.
pub fn read(file: &Path) -> Result<Account, String> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let player = stem
        .parse()
        .map_err(|_| format!("{} is no UUID, so this is no player's file", quote(&stem)))?;
    let root = yaml::read(file)?;
    if !root.is_table() {
        return Err("it holds no keys, so a crash may have emptied it".into());
    }
    let money = root
        .get("money")
        .map(|money| money.text().ok_or("money: must be a number"));
    // The first spelling is that of version 2.19 and later.
    let name = root
        .text_of("last-account-name")
        .or(root.text_of("lastAccountName"));
    Ok(Account {
        player,
        name: name.map(String::from),
        money: money.transpose()?.map(String::from),
        is_npc: root.is_true("npc"),
    })
}

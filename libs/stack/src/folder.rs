//! The data folder: who has it, and the files that `up` keeps in it.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use crate::settings::{ENV_FILE, Settings};

const EARLIER_SERVERS_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct DataFolder {
    path: PathBuf,
    /// Held for as long as this process lives, however it ends.
    _lock: File,
    /// Held by every child too, as its standard input, and so until the last of them has gone.
    children_lock: File,
}

/// Kept from one start to the next, so that a token in a game's configuration goes on working.
#[derive(Serialize, Deserialize)]
pub(crate) struct Secrets {
    pub token: String,
    pub nats: String,
    pub nats_maintenance: String,
    pub postgres: String,
}

/// `$XDG_DATA_HOME/tollgate`, or else `~/.local/share/tollgate`.
pub fn default_folder() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    Some(
        named
            .or_else(|| Some(std::env::home_dir()?.join(".local/share")))?
            .join("tollgate"),
    )
}

/// Tests the folder's lock, since a stack that was killed leaves its `env` file behind.
pub fn is_running_in(folder: &Path) -> bool {
    File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

impl DataFolder {
    pub(crate) fn lock(path: &Path) -> Result<Self> {
        let cannot_use = || format!("cannot use {} as the data folder", path.display());
        fs::create_dir_all(path).with_context(cannot_use)?;
        let path = path.canonicalize().with_context(cannot_use)?;
        let open = |name| {
            File::options()
                .create(true)
                .append(true)
                .read(true)
                .mode(0o600)
                .open(path.join(name))
        };
        let lock = open("lock").with_context(cannot_use)?;
        if !try_lock(&lock)? {
            bail!(
                "the data folder {} is in use by another `tollgate up` or `demo`; stop that one, \
                 or choose another --data",
                path.display()
            );
        }
        let folder = Self {
            children_lock: open("children.lock").with_context(cannot_use)?,
            _lock: lock,
            path,
        };
        // An `env` file here was left by an `up` that was killed, and names ports that nothing
        // serves.
        folder.remove_env();
        Ok(folder)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// If the last `up` was killed, its servers may still be closing their files.
    pub(crate) async fn wait_for_earlier_servers(&self) -> Result<()> {
        let waiting = async {
            while !try_lock(&self.children_lock)? {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            Ok(())
        };
        let Ok(waited) = tokio::time::timeout(EARLIER_SERVERS_TIMEOUT, waiting).await else {
            bail!(
                "the data folder is in use by servers of an earlier run; their ids are in {}/pids",
                self.path.display()
            );
        };
        waited
    }

    pub(crate) fn children_lock(&self) -> Result<File> {
        Ok(self.children_lock.try_clone()?)
    }

    /// A folder inside this one that only its owner can enter.
    pub(crate) fn private_folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&path)
            .with_context(|| format!("cannot create {}", path.display()))?;
        Ok(path)
    }

    pub(crate) fn secrets(&self) -> Result<Secrets> {
        let path = self.path.join("secrets.json");
        let cannot_read = || format!("cannot read {}", path.display());
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let secrets = Secrets {
                    token: format!("tg_{}", random_hex()?),
                    nats: random_hex()?,
                    nats_maintenance: random_hex()?,
                    postgres: random_hex()?,
                };
                write_private(&path, &tollgate_events::to_json(&secrets))?;
                Ok(secrets)
            }
            read => {
                serde_json::from_slice(&read.with_context(cannot_read)?).with_context(cannot_read)
            }
        }
    }

    pub(crate) fn write_env(&self, settings: &Settings) -> Result<()> {
        write_private(
            &self.path.join(ENV_FILE),
            &settings
                .pairs()
                .map(|(key, value)| format!("{key}={value}\n"))
                .concat(),
        )
    }

    pub(crate) fn remove_env(&self) {
        let _ = fs::remove_file(self.path.join(ENV_FILE));
    }
}

/// Writes a file atomically, so that only its owner can read it.
pub(crate) fn write_private(path: &Path, text: &str) -> Result<()> {
    let draft = path.with_added_extension("new");
    let write = || {
        let _ = fs::remove_file(&draft);
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Syncs a file, or a folder and all that is in it.
pub(crate) fn sync_tree(path: &Path) -> std::io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync_tree(&entry?.path()))?;
    }
    File::open(path)?.sync_all()
}

fn try_lock(file: &File) -> Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error).context("cannot lock the data folder"),
    }
}

fn random_hex() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow!("the system gave no randomness: {error}"))?;
    Ok(bytes.map(|byte| format!("{byte:02x}")).concat())
}

//! Finds, initializes and configures the private Postgres server.

use std::{
    fs::{self, File},
    net::SocketAddr,
    os::{
        fd::AsRawFd,
        unix::{
            fs::{MetadataExt, lchown},
            process::CommandExt,
        },
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use nix::{
    fcntl::{FcntlArg, FdFlag, fcntl},
    sys::signal::Signal,
    unistd::{Uid, User},
};
use tollgate_projections::Database;

use crate::{
    binaries,
    child::{ChildSpec, tie_to_parent},
    folder::{DataFolder, write_private},
};

pub(crate) const USER: &str = "tollgate";
pub(crate) const DATABASE: &str = "tollgate";
const HOME: &str = "postgres";
const BIN_DIR_VARIABLE: &str = "TOLLGATE_POSTGRES_BIN";
const MIN_VERSION: u32 = 15;
const HOW_TO_INSTALL: &str = "install it with `sudo apt-get install postgresql` (Debian, \
    Ubuntu) or `brew install postgresql@17`, or set TOLLGATE_POSTGRES_BIN to the folder of \
    `initdb`";
/// Durability is left as Postgres ships it. No Unix socket: a deep data folder's path would be too
/// long for one.
const PARAMETERS: [&str; 4] = [
    "unix_socket_directories=",
    "shared_buffers=512MB",
    "max_wal_size=4GB",
    "timezone=UTC",
];

pub(crate) struct Postgres {
    binaries: PathBuf,
    /// A handle on the server's folder, kept open when the server reaches it through
    /// `/proc/self/fd`.
    home_handle: Option<File>,
}

/// Who the server runs as, when that cannot be us: Postgres refuses to run as root.
#[derive(Clone, Copy)]
struct Owner {
    uid: u32,
    gid: u32,
}

impl Postgres {
    /// Finds the version that made the folder's data if it has any, and else the first that is new
    /// enough.
    pub(crate) fn find(data: &Path) -> Result<Self> {
        let made_by = fs::read_to_string(data.join(HOME).join("data/PG_VERSION"))
            .ok()
            .and_then(|text| text.trim().parse().ok());
        let candidates =
            match std::env::var_os(BIN_DIR_VARIABLE).filter(|folder| !folder.is_empty()) {
                Some(folder) => vec![Path::new(&folder).join("initdb")],
                None => binaries::find_all("initdb", binaries::postgres_folders()),
            };
        let folders = candidates
            .iter()
            .filter_map(|initdb| Some(initdb.canonicalize().ok()?.parent()?.to_owned()));
        let fits =
            |major: u32| made_by.map_or(major >= MIN_VERSION, |made_by: u32| major == made_by);
        let mut fitting = folders.filter(|folder| {
            binaries::version(&folder.join("postgres")).is_ok_and(|version| fits(version[0]))
        });
        let binaries = fitting.next().with_context(|| match made_by {
            None => format!("Postgres {MIN_VERSION} or later was not found; {HOW_TO_INSTALL}"),
            Some(major) => format!(
                "Postgres {major}, which made this data folder, was not found; {HOW_TO_INSTALL}. \
                 Or delete {}, and another version will rebuild it from the logs",
                data.join(HOME).display()
            ),
        })?;
        Ok(Self {
            binaries,
            home_handle: None,
        })
    }

    /// Makes the cluster if there is none yet.
    pub(crate) async fn launch(
        &mut self,
        folder: &DataFolder,
        address: SocketAddr,
        password: &str,
    ) -> Result<ChildSpec> {
        let home = folder.private_folder(HOME)?;
        let owner = Uid::effective()
            .is_root()
            .then(|| owner_of(&home))
            .transpose()?;
        let reachable_home = if owner.is_some() {
            self.path_for_server_user(&home)?
        } else {
            home.clone()
        };
        if !home.join("data").exists() {
            self.initialize(&home, &reachable_home, owner, password)
                .await?;
        }
        let mut command = self.command("postgres", owner);
        command.arg("-D").arg(reachable_home.join("data"));
        command.args([
            "-h",
            &address.ip().to_string(),
            "-p",
            &address.port().to_string(),
        ]);
        command.args(PARAMETERS.iter().flat_map(|parameter| ["-c", parameter]));
        // On SIGTERM, Postgres would wait for every client to disconnect.
        Ok(ChildSpec {
            name: "postgres",
            command,
            stop_signal: Signal::SIGINT,
            log: Some(folder.private_folder("logs")?.join("postgres.log")),
        })
    }

    /// Runs `initdb` in a draft folder, so that an interrupted start leaves nothing that looks like
    /// a cluster.
    async fn initialize(
        &self,
        home: &Path,
        reachable_home: &Path,
        owner: Option<Owner>,
        password: &str,
    ) -> Result<()> {
        let _ = fs::remove_dir_all(home.join("draft"));
        write_private(&home.join("password"), password)?;
        if let Some(owner) = owner {
            chown_recursive(home, owner)?;
        }
        let mut command = self.command("initdb", owner);
        command
            .arg("-D")
            .arg(reachable_home.join("draft"))
            .arg("--pwfile")
            .arg(reachable_home.join("password"));
        command.args([
            "--username",
            USER,
            "--auth",
            "scram-sha-256",
            "--encoding",
            "UTF8",
            "--locale",
            "C",
        ]);
        tie_to_parent(command.stdin(Stdio::null()), Signal::SIGTERM);
        let output = tokio::process::Command::from(command)
            .kill_on_drop(true)
            .output()
            .await
            .context("cannot run initdb")?;
        fs::remove_file(home.join("password"))?;
        ensure!(
            output.status.success(),
            "initdb failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(fs::rename(home.join("draft"), home.join("data"))?)
    }

    fn command(&self, name: &str, owner: Option<Owner>) -> Command {
        let mut command = Command::new(self.binaries.join(name));
        command.current_dir("/").env("LC_ALL", "C");
        for (variable, _) in std::env::vars_os() {
            if ["PG", "TOLLGATE_"]
                .iter()
                .any(|prefix| variable.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(variable);
            }
        }
        if let Some(Owner { uid, gid }) = owner {
            command.uid(uid).gid(gid);
        }
        command
    }

    /// A folder under `/root` is closed to the server's user. Rather than open `/root` to everyone,
    /// the server inherits a handle on its own folder and goes in by that.
    fn path_for_server_user(&mut self, home: &Path) -> Result<PathBuf> {
        let is_closed = |folder: &&Path| {
            folder
                .metadata()
                .is_ok_and(|folder| folder.mode() & 0o001 == 0)
        };
        let Some(closed) = home.ancestors().skip(1).find(is_closed) else {
            return Ok(home.into());
        };
        let advice = "run as an ordinary user, or choose another --data";
        ensure!(
            Path::new("/proc/self/fd").exists(),
            "Postgres cannot run as root, nor enter {}; {advice}",
            closed.display()
        );
        let home_handle = self.home_handle.insert(File::open(home)?);
        fcntl(&*home_handle, FcntlArg::F_SETFD(FdFlag::empty()))?;
        Ok(format!("/proc/self/fd/{}", home_handle.as_raw_fd()).into())
    }
}

pub(crate) async fn create_database(maintenance: &Database) -> Result<()> {
    if maintenance
        .client
        .query_opt("SELECT FROM pg_database WHERE datname = $1", &[&DATABASE])
        .await?
        .is_none()
    {
        maintenance
            .client
            .batch_execute(&format!("CREATE DATABASE {DATABASE}"))
            .await?;
    }
    Ok(())
}

/// Whoever owns the folder already, or else a system user, to whom it is then given.
fn owner_of(home: &Path) -> Result<Owner> {
    let folder = home.metadata()?;
    if folder.uid() != 0 {
        return Ok(Owner {
            uid: folder.uid(),
            gid: folder.gid(),
        });
    }
    let user = ["postgres", "nobody"]
        .into_iter()
        .find_map(|name| User::from_name(name).ok().flatten());
    let user = user.context(
        "Postgres cannot run as root, and there is no user `postgres` or `nobody` to run it as",
    )?;
    let owner = Owner {
        uid: user.uid.as_raw(),
        gid: user.gid.as_raw(),
    };
    chown_recursive(home, owner)?;
    Ok(owner)
}

fn chown_recursive(path: &Path, owner: Owner) -> Result<()> {
    if path.symlink_metadata()?.is_dir() {
        path.read_dir()?
            .try_for_each(|entry| chown_recursive(&entry?.path(), owner))?;
    }
    lchown(path, Some(owner.uid), Some(owner.gid))
        .with_context(|| format!("cannot give {} to Postgres", path.display()))
}

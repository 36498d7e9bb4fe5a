//! Certificates for `localhost`, made as a user would make them.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::harness::{Stack, run, tollgate};

/// `ca.pem` signs `server.pem`, and `lone.pem` signs itself. Each has its `.key`.
pub(crate) fn make(folder: &Path) {
    let openssl = |arguments: String| {
        let mut command = Command::new("openssl");
        run(command.current_dir(folder).args(arguments.split(' ')), "").ok();
    };
    let new = |name| {
        format!(
            "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -subj /CN={name}"
        )
    };
    let names = "subjectAltName=DNS:localhost";
    openssl(format!(
        "{} -x509 -out ca.pem -addext keyUsage=keyCertSign",
        new("ca")
    ));
    openssl(format!(
        "{} -x509 -out lone.pem -addext {names}",
        new("lone")
    ));
    openssl(format!("{} -out server.csr", new("server")));
    fs::write(
        folder.join("names"),
        format!("{names}\nauthorityKeyIdentifier=keyid"),
    )
    .unwrap();
    openssl("x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out server.pem".into());
}

impl Stack {
    /// With the URL at which it serves `server.pem`.
    pub(crate) fn up_with_tls() -> (Self, String) {
        let mut stack = Self::down();
        make(stack.folder.path());
        let mut up = tollgate(&[]);
        up.args(stack.up_arguments())
            .env("TOLLGATE_TLS_CERT", stack.file("server.pem"))
            .env("TOLLGATE_TLS_KEY", stack.file("server.key"));
        stack.start_as(&mut up);
        let log = stack.log();
        let (_, rest) = log.split_once("is ready at https://127.0.0.1:").unwrap();
        let url = format!("https://localhost:{}", rest.split_once('.').unwrap().0);
        (stack, url)
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use super::Run;

/// A new authority in `ca.pem`, and its `server.pem` and `server.key` for 127.0.0.1.
pub struct Certificates(TempDir);

impl Certificates {
    pub fn issue() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let request = |args: &str| {
            let common = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
            Run::of(
                Command::new("openssl")
                    .current_dir(&dir)
                    .args(common.split(' ').chain(args.split_whitespace())),
            )
            .success();
        };
        request("-subj /CN=authority -keyout ca.key -out ca.pem");
        request(
            "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        );
        Self(dir)
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    pub fn authority(&self) -> PathBuf {
        self.dir().join("ca.pem")
    }
}

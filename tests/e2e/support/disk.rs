use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::PathBuf,
    process::Command,
};

use super::{Process, until};

/// A small file system that can be filled. It is mounted in a namespace of its own, so it needs no
/// root and ends with the processes that use it.
pub struct Disk {
    keeper: Process,
    mount_point: PathBuf,
}

impl Disk {
    pub async fn mount(mount_point: PathBuf, megabytes: u32) -> Self {
        fs::create_dir(&mount_point).unwrap();
        let script = format!(
            r#"mount -t tmpfs -o size={megabytes}m tmpfs "$0" && echo mounted && exec sleep infinity"#
        );
        let mut command = Process::command("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", &script]).arg(&mount_point);
        let mut keeper = Process::spawn(&mut command, mount_point.with_extension("log"));
        until("the disk is mounted", async || {
            assert_eq!(keeper.status(), None, "this test needs user namespaces");
            keeper.log() == "mounted\n"
        })
        .await;
        Self { keeper, mount_point }
    }

    /// The same command, run where the disk is mounted.
    pub fn enter(&self, inner: &Command) -> Command {
        let mut command = Command::new("nsenter");
        command.arg(format!("--target={}", self.keeper.pid().as_raw_pid()));
        command.args(["--user", "--mount", "--preserve-credentials"]);
        command.arg(inner.get_program()).args(inner.get_args());
        for (name, value) in inner.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    /// A file on it, as seen from outside. SQLite cannot open this, since it resolves the links.
    pub fn path(&self, file: &str) -> String {
        let (pid, dir) = (self.keeper.pid().as_raw_pid(), self.mount_point.display());
        format!("/proc/{pid}/root{dir}/{file}")
    }

    pub async fn fill(&self) {
        let mut ballast = File::create(self.path("ballast")).unwrap();
        let zeros = move || io::copy(&mut File::open("/dev/zero")?, &mut ballast);
        let error = tokio::task::spawn_blocking(zeros).await.unwrap().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::StorageFull);
    }

    pub fn free(&self) {
        fs::remove_file(self.path("ballast")).unwrap();
    }
}

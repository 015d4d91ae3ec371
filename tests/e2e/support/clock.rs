use std::{fs, path::PathBuf, process::Command};

use super::{Process, Run};

/// A wall clock that can be set wrong under a running process. Its monotonic clock stays true.
pub struct Clock {
    file: PathBuf,
    library: String,
}

impl Clock {
    pub fn new(file: PathBuf) -> Self {
        let ask = ["-m", "-f", "+0", "printenv", "LD_PRELOAD"];
        let library = Run::of(Command::new("faketime").args(ask)).success().trim().into();
        let this = Self { file, library };
        this.set_ahead(0);
        this
    }

    pub fn govern(&self, command: &mut Command) {
        command.env("LD_PRELOAD", &self.library).env("FAKETIME_TIMESTAMP_FILE", &self.file);
        command.env("FAKETIME_DONT_FAKE_MONOTONIC", "1").env("FAKETIME_CACHE_DURATION", "1");
    }

    /// Once the process has started. The library's shared memory would outlive a `kill -9`, and
    /// stand in the way of the next process with that id.
    pub fn tidy_after(process: &Process) {
        for name in ["faketime_shm", "sem.faketime_sem"] {
            let _ = fs::remove_file(format!("/dev/shm/{name}_{}", process.pid().as_raw_pid()));
        }
    }

    /// The process notices within two seconds.
    pub fn set_ahead(&self, seconds: i64) {
        let draft = self.file.with_extension("draft");
        fs::write(&draft, format!("{seconds:+}\n")).unwrap();
        fs::rename(draft, &self.file).unwrap();
    }
}

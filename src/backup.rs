//! `flashgate backup` and `flashgate restore`, for the default storage. Redis needs no backup,
//! since it is rebuilt from the ledger.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use flashgate_core::ledger::backup::{self, Contents};
use jiff::Timestamp;
use serde_json::json;
use tempfile::{NamedTempFile, TempPath};

use crate::{
    config::Config,
    output::Output,
    storage::{DataDir, sqlite_url},
};

const ONLY_DEFAULT: &str = "this is for the ledger under data_dir, and `database.url` is set; use the database's own tools";

pub async fn backup(config: &Config, file: &Path, out: Output) -> Result<()> {
    ensure!(config.database_url.is_none(), ONLY_DEFAULT);
    let ledger = DataDir(config.data_dir.clone()).ledger();
    ensure!(ledger.exists(), "there is no ledger at {}", ledger.display());
    ensure!(!file.exists(), "{} exists, and is left as it is", file.display());

    let copy = beside(file)?;
    backup::copy(&sqlite_url(&ledger)?, copy.to_str().context("the file's name is not UTF-8")?)
        .await?;
    let Contents { offers, orders } = backup::seal(&sqlite_url(&copy)?).await?;
    put_in_place(copy, file)?;
    out.show(&json!({ "file": file, "offers": offers, "orders": orders }), |_| {
        format!("Wrote {} (offers: {offers}, orders: {orders}).", file.display())
    })
}

pub async fn restore(config: &Config, file: &Path, out: Output) -> Result<()> {
    ensure!(config.database_url.is_none(), ONLY_DEFAULT);
    let dir = DataDir::create(&config.data_dir)?;
    let (ledger, lock) = (dir.ledger(), dir.ledger_lock()?);
    ensure!(lock.try_lock().is_ok(), "a node is using {}; stop them all first", dir.0.display());

    let copy = beside(&ledger)?;
    let copied =
        File::open(file).and_then(|mut from| io::copy(&mut from, &mut File::create(&copy)?));
    copied.with_context(|| format!("cannot copy {}", file.display()))?;
    let sealed = backup::seal(&sqlite_url(&copy)?).await;
    let Contents { offers, orders } =
        sealed.with_context(|| format!("{} is not a whole backup", file.display()))?;

    let kept = keep_aside(&dir)?;
    put_in_place(copy, &ledger)?;
    out.show(&json!({ "offers": offers, "orders": orders, "replaced": kept }), |_| {
        let kept = kept.as_ref().map_or(String::new(), |kept| format!(" The ledger that it replaces is in {}.", kept.display()));
        format!(
            "Restored the ledger (offers: {offers}, orders: {orders}).{kept}\n\
             Its offers start paused. Lower their stock by what was sold since the backup, then resume them."
        )
    })
}

/// Moves the present ledger away together with its write-ahead log, which would corrupt another.
fn keep_aside(dir: &DataDir) -> Result<Option<PathBuf>> {
    let names = ["ledger.db-wal", "ledger.db-shm", "ledger.db"]
        .into_iter()
        .filter(|name| dir.0.join(name).exists());
    let (kept, mut any) = (
        dir.0.join(format!("replaced-{}", Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ"))),
        false,
    );
    for name in names {
        fs::create_dir_all(&kept).and_then(|()| fs::rename(dir.0.join(name), kept.join(name)))?;
        any = true;
    }
    Ok(any.then_some(kept))
}

fn parent(file: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(file)?.parent().context("that is not a file's name")?.into())
}

/// An empty private file that is deleted unless it is put in place.
fn beside(file: &Path) -> Result<TempPath> {
    let dir = parent(file)?;
    Ok(NamedTempFile::new_in(&dir)
        .with_context(|| format!("cannot write in {}", dir.display()))?
        .into_temp_path())
}

fn put_in_place(copy: TempPath, file: &Path) -> Result<()> {
    File::open(&copy)?.sync_all()?;
    copy.persist_noclobber(file)?;
    Ok(File::open(parent(file)?)?.sync_all()?)
}

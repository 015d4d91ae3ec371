//! Opening the stores that the settings name, or those under `data_dir` when they name none.

use std::{
    fs::{DirBuilder, File},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use flashgate_core::{Engine, Error, Trouble, ledger::Ledger, stock};

use crate::{config::Config, private_redis::PrivateRedis};

pub struct Storage {
    pub engine: Engine,
    pub redis: Option<PrivateRedis>,
    /// Keeps `restore` from replacing the ledger under us.
    _in_use: Option<File>,
}

impl Storage {
    /// An outside Redis that does not answer is no reason not to start; one that is unfit is.
    pub async fn open(config: &Config) -> Result<Self> {
        let (url, in_use) = match &config.database_url {
            Some(url) => (url.clone(), None),
            None => {
                let dir = DataDir::create(&config.data_dir)?;
                let lock = dir.ledger_lock()?;
                lock.try_lock_shared().context("the ledger is being restored")?;
                (sqlite_url(&dir.ledger())?, Some(lock))
            }
        };
        let ledger = Ledger::open(&url).await.context("cannot open the ledger")?;

        let (settings, redis) = match &config.redis {
            Some(settings) => (settings.clone(), None),
            None => {
                let redis =
                    PrivateRedis::start(DataDir::create(&config.data_dir)?.0.join("redis")).await?;
                let address = redis.url().parse().map_err(anyhow::Error::msg)?;
                (
                    stock::Settings { address, ca: None, wait_for_replica: false, durable: true },
                    Some(redis),
                )
            }
        };
        let engine =
            Engine::new(ledger, &settings).context("cannot use the settings under [redis]")?;
        match &redis {
            Some(redis) => redis.wait_for(&engine.stock).await?,
            None => match engine.stock.ping().await {
                Err(unfit @ Error::UnfitRedis(_)) => return Err(unfit.into()),
                outcome => drop(Trouble::new("reach Redis yet").check(outcome)),
            },
        }
        Ok(Self { engine, redis, _in_use: in_use })
    }
}

pub struct DataDir(pub PathBuf);

impl DataDir {
    /// Orders name buyers, so the directory is its owner's alone.
    pub fn create(path: &Path) -> Result<Self> {
        let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
        created.with_context(|| format!("cannot create data_dir {}", path.display()))?;
        Ok(Self(path.into()))
    }

    pub fn ledger(&self) -> PathBuf {
        self.0.join("ledger.db")
    }

    pub fn ledger_lock(&self) -> Result<File> {
        let path = self.0.join("ledger.lock");
        File::create(&path).with_context(|| format!("cannot write {}", path.display()))
    }
}

pub fn sqlite_url(file: &Path) -> Result<String> {
    let url = reqwest::Url::from_file_path(std::path::absolute(file)?);
    Ok(format!(
        "sqlite://{}?mode=rwc",
        url.map_err(|()| anyhow!("{} is not a path", file.display()))?.path()
    ))
}

//! `flashgate.toml`, and the environment on top of it.

use std::{
    env,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use flashgate_core::Invalid;
use flashgate_gateway::settings::{Admin, Buyers, Limits, Proxy, Secret, Settings};
use serde::Deserialize;

use crate::source::{Override, Source};

pub const FILE_NAME: &str = "flashgate.toml";

pub struct Config {
    pub listen: SocketAddr,
    pub data_dir: PathBuf,
    /// Without these, the node keeps its own under `data_dir`.
    pub redis_url: Option<String>,
    pub database_url: Option<String>,
    pub log: Log,
    pub gateway: Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    listen: Option<SocketAddr>,
    data_dir: Option<PathBuf>,
    signing_keys: Vec<Secret>,
    #[serde(default)]
    admin: Admin,
    buyers: Buyers,
    #[serde(default)]
    redis: Store,
    #[serde(default)]
    database: Store,
    #[serde(default)]
    proxy: Proxy,
    #[serde(default)]
    limits: Limits,
    #[serde(default)]
    log: Log,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Store {
    url: Option<String>,
}

impl Store {
    fn url(self, key: &str, schemes: &[&str]) -> Result<Option<String>, Invalid> {
        let known = |url: &String| {
            reqwest::Url::parse(url).is_ok_and(|url| schemes.contains(&url.scheme()))
        };
        let message = format!("must be a URL that starts with {}://", schemes[0]);
        Invalid::unless(self.url.as_ref().is_none_or(known), key, message).map(|()| self.url)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    pub format: LogFormat,
    pub level: LogLevel,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
}

impl Config {
    /// With no `path` and no file in its default place, the environment may supply everything.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let overrides = Vec::from_iter(env::vars_os().filter_map(|(variable, value)| {
            let variable = variable.into_string().ok()?;
            let key = variable.strip_prefix("FLASHGATE_")?.to_lowercase().replace("__", ".");
            Some(Override { variable, key, value: value.to_string_lossy().into() })
        }));
        let file = path.unwrap_or(Path::new(FILE_NAME));
        let mut source = if path.is_some() || file.exists() {
            Source::read(file)?
        } else if overrides.iter().any(|each| each.key == "signing_keys") {
            Source::new(Path::new("the environment"), String::new())
        } else {
            bail!(
                "there is no {FILE_NAME} here; write one with `flashgate init`, or name one with --config"
            );
        };
        source.overrides = overrides;
        let home = file.parent().unwrap_or(Path::new(""));
        Self::check(source.parse()?, home).map_err(|fault| source.locate(&fault))
    }

    fn check(file: File, home: &Path) -> Result<Self, Invalid> {
        let File {
            listen,
            data_dir,
            signing_keys,
            admin,
            buyers,
            redis,
            database,
            proxy,
            limits,
            log,
        } = file;
        let gateway = Settings { signing_keys, admin, buyers, proxy, limits };
        gateway.check()?;
        Ok(Self {
            listen: listen.unwrap_or(([127, 0, 0, 1], 8080).into()),
            data_dir: home.join(data_dir.unwrap_or("data".into())),
            redis_url: redis.url("redis.url", &["redis", "redis+unix", "unix"])?,
            database_url: database.url("database.url", &["postgres", "postgresql", "sqlite"])?,
            log,
            gateway,
        })
    }
}

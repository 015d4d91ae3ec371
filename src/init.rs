//! `flashgate init`

use std::{
    fs::{self, OpenOptions},
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use flashgate_gateway::settings::Secret;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::{config, output::Output};

pub fn run(dir: &Path, out: Output) -> Result<()> {
    let (settings, offers) = (dir.join(config::FILE_NAME), dir.join("offers.toml"));
    for path in [&settings, &offers] {
        ensure!(!path.exists(), "{} exists, and is left as it is", path.display());
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
    write_settings(&settings)?;
    write_new(&offers, &on_sale_now(include_str!("templates/offers.toml")), 0o644)?;

    out.show(&json!({ "config": settings, "offers": offers }), |_| {
        format!(
            "Wrote {} and {}. Next, from that directory:\n\n    flashgate serve\n    flashgate apply offers.toml",
            settings.display(),
            offers.display()
        )
    })
}

pub fn write_settings(path: &Path) -> Result<()> {
    let mut text = include_str!("templates/flashgate.toml").to_owned();
    for blank in ["@SIGNING_KEY@", "@OPS_TOKEN@", "@SHOP_TOKEN@", "@JWT_SECRET@"] {
        text = text.replace(blank, Secret::generate().expose());
    }
    write_new(path, &text, 0o600)
}

/// Fills in a window from the start of this minute, for a week.
pub fn on_sale_now(template: &str) -> String {
    let written = |at: Timestamp| at.strftime("%Y-%m-%dT%H:%M:00+00:00").to_string();
    let (now, week) = (Timestamp::now(), SignedDuration::from_hours(7 * 24));
    template.replace("@OPENS@", &written(now)).replace("@CLOSES@", &written(now + week))
}

fn write_new(path: &Path, text: &str, mode: u32) -> Result<()> {
    let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

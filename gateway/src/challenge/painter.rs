//! Rendering pictures off the threads that serve buyers.

use std::{sync::Arc, thread::available_parallelism};

use base64::{Engine, engine::general_purpose::STANDARD};
use tokio::sync::Semaphore;

use super::picture;
use crate::{Code, Refusal};

const MOST_WAITING: usize = 512;

pub(super) struct Painter {
    waiting: Semaphore,
    /// Half the cores at most, so that a rush for pictures cannot starve purchases.
    working: Arc<Semaphore>,
}

impl Default for Painter {
    fn default() -> Self {
        let threads = available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
        Self { waiting: Semaphore::new(MOST_WAITING), working: Arc::new(Semaphore::new(threads)) }
    }
}

impl Painter {
    /// Returns a `data:` URL.
    pub async fn paint(&self, text: String) -> Result<String, Refusal> {
        let _place = self.waiting.try_acquire().map_err(|_| Code::Busy)?;
        let thread = self.working.clone().acquire_owned().await.map_err(|_| Code::Busy)?;
        let painting = tokio::task::spawn_blocking(move || {
            let mut url = String::from("data:image/png;base64,");
            STANDARD.encode_string(picture::render(&text, rand::random()), &mut url);
            drop(thread);
            url
        });
        painting.await.map_err(|_| Code::Unavailable.into())
    }
}

//! The `[media]` table of `claimbench.toml`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Kind;
use crate::system::settings::{FILE_NAME, within};

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub image_megabytes: u64,
    pub megapixels: u64,
    pub video_megabytes: u64,
    pub video_seconds: u64,
    pub per_post: usize,
    pub least_range: u8,
    pub hash_distance: u32,
    pub frames: u32,
    pub largest_side: u32,
    pub ffmpeg: PathBuf,
    pub ffmpeg_seconds: u64,
    pub thumbnails: bool,
    /// For the demo: what any video shows.
    #[serde(skip)]
    pub prepared_frame: Option<&'static [u8]>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            image_megabytes: 20,
            megapixels: 50,
            video_megabytes: 128,
            video_seconds: 300,
            per_post: 8,
            least_range: 10,
            hash_distance: 20,
            frames: 5,
            largest_side: 1024,
            ffmpeg: "ffmpeg".into(),
            ffmpeg_seconds: 120,
            thumbnails: false,
            prepared_frame: None,
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        within(&[
            ("image_megabytes", self.image_megabytes, 1, 1000),
            ("megapixels", self.megapixels, 1, 100),
            ("video_megabytes", self.video_megabytes, 1, 4000),
            ("video_seconds", self.video_seconds, 1, 86_400),
            ("per_post", self.per_post as u64, 0, 100),
            // Unrelated pictures differ in about half of the bits.
            ("hash_distance", self.hash_distance.into(), 0, 100),
            ("frames", self.frames.into(), 1, 100),
            ("largest_side", self.largest_side.into(), 64, 8192),
            ("ffmpeg_seconds", self.ffmpeg_seconds, 1, 86_400),
        ])
        .with_context(|| format!("{FILE_NAME}, [media]"))
    }

    pub fn most_bytes(&self, kind: Kind) -> u64 {
        1_000_000 * if kind == Kind::Image { self.image_megabytes } else { self.video_megabytes }
    }

    /// For a file whose kind is not known yet.
    pub fn most_bytes_of_any(&self) -> u64 {
        self.most_bytes(Kind::Image).max(self.most_bytes(Kind::Video))
    }
}

//! Images and videos, kept under the hash of their content.

mod format;
mod picture;
mod settings;
#[cfg(test)]
pub mod tests;
mod video;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use claimbench_core::base::digest::sha256_hex;
use claimbench_core::model::{Crop, MediaOrigin};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::net::fetch::{Failure, too_large};
use crate::system::files;
use crate::system::runtime::run_blocking;
use format::Format;
use picture::Picture;
pub use settings::Settings;
use video::Video;

/// Of the hashes, and of the pictures that are made from a medium. The media themselves are kept as they came.
const FORMAT: u32 = 1;
const THUMBNAIL_SIDE: u32 = 320;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Image,
    Video,
}

impl Kind {
    pub fn key(self) -> &'static str {
        ["image", "video"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Medium {
    pub kind: Kind,
    pub sha256: String,
    pub extension: String,
    pub url: String,
    /// The perceptual hash of the image, or of each frame. A blank frame's is empty.
    pub hashes: Vec<String>,
    /// Set once it is chosen for a claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<MediaOrigin>,
    /// The part of the picture at `url` that it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crop: Option<Crop>,
}

pub struct MediaStore {
    folder: PathBuf,
    pub settings: Settings,
}

/// An image, or a frame of a video.
struct View {
    jpeg: Vec<u8>,
    /// Empty if it is blank.
    hash: String,
}

impl MediaStore {
    pub fn open(folder: &Path, settings: &Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self { folder: folder.to_owned(), settings: settings.clone() })
    }

    /// The settings that could change which media are kept, which are copies, or what a model is shown.
    pub fn fingerprint(&self) -> String {
        let it = &self.settings;
        let limits = [it.image_megabytes, it.megapixels, it.video_megabytes, it.video_seconds];
        json!([FORMAT, limits, it.per_post, it.least_range, it.hash_distance, it.frames, it.largest_side]).to_string()
    }

    pub async fn add(&self, bytes: Vec<u8>, url: &str) -> Result<Medium, Failure> {
        let bytes = Arc::new(bytes);
        let (format, views) = look(bytes.clone(), &self.settings).await?;
        if format.kind() == Kind::Image && views.iter().all(|view| view.hash.is_empty()) {
            return Err(Failure::Gone("the image is blank".into()));
        }
        let (hashes, pictures): (_, Vec<_>) = views.into_iter().map(|view| (view.hash, view.jpeg)).unzip();
        let content = bytes.clone();
        let sha256 = run_blocking(move || sha256_hex(&content)).await;
        let (kind, extension) = (format.kind(), format.extension.into());
        let medium = Medium { kind, sha256, extension, url: url.into(), hashes, origin: None, crop: None };
        let (path, picture_paths) = (self.path(&medium), self.picture_paths(&medium));
        let kept = run_blocking(move || {
            keep(&path, &bytes)?;
            picture_paths.iter().zip(&pictures).try_for_each(|(path, jpeg)| keep(path, jpeg))
        });
        kept.await.map_err(|error| Failure::Passing(error.to_string()))?;
        Ok(medium)
    }

    /// Keeps a part of an image as a medium of its own.
    pub async fn cropped(&self, image: &Medium, crop: Crop) -> Result<Medium, Failure> {
        let (path, settings) = (self.path(image), self.settings.clone());
        let part = run_blocking(move || {
            let lost = |error| format!("{}: {error}. Restore the work folder's media", path.display());
            let bytes = fs::read(&path).map_err(|error| Failure::Passing(lost(error)))?;
            Picture::decode(&bytes, &settings)?.part(crop)?.jpeg(u32::MAX)
        });
        Ok(Medium { origin: image.origin, crop: Some(crop), ..self.add(part.await?, &image.url).await? })
    }

    /// Whether one is a copy of the other, if resized or encoded anew. Videos are if most of their frames are.
    pub fn looks_alike(&self, one: &Medium, other: &Medium) -> bool {
        let pairs = || one.hashes.iter().zip(&other.hashes).filter(|(a, b)| !a.is_empty() || !b.is_empty());
        let is_near = |bits| bits <= self.settings.hash_distance;
        let near = pairs().filter(|(a, b)| picture::distance(a, b).is_some_and(is_near)).count();
        let are_comparable = one.kind == other.kind && one.hashes.len() == other.hashes.len();
        one.sha256 == other.sha256 || are_comparable && near * 2 > pairs().count()
    }

    pub fn path(&self, medium: &Medium) -> PathBuf {
        self.folder.join(format!("{}.{}", medium.sha256, medium.extension))
    }

    /// JPEGs for a model. They are kept, since another ffmpeg could give other bytes, and so make a request new.
    pub async fn pictures(&self, medium: &Medium) -> Result<Vec<Vec<u8>>> {
        let paths = self.picture_paths(medium);
        if !paths.iter().all(|path| path.is_file()) {
            let path = self.path(medium);
            let bytes = fs::read(&path).with_context(|| {
                format!("{}: it cannot be read. Restore the work folder's media, or build in a new one", path.display())
            })?;
            let pictures = pictures_of(bytes, &self.settings).await.with_context(|| path.display().to_string())?;
            paths.iter().zip(&pictures).try_for_each(|(path, jpeg)| keep(path, jpeg))?;
        }
        paths.iter().map(|path| Ok(files::input(path).read_all()?)).collect()
    }

    /// A small JPEG, of a video's middle.
    pub async fn thumbnail(&self, medium: &Medium) -> Result<Vec<u8>> {
        let path = self.derived(medium, "thumbnail");
        if !path.is_file() {
            let (mut pictures, settings) = (self.pictures(medium).await?, self.settings.clone());
            let middle = pictures.swap_remove(pictures.len() / 2);
            keep(&path, &run_blocking(move || Picture::decode(&middle, &settings)?.jpeg(THUMBNAIL_SIDE)).await?)?;
        }
        Ok(files::input(&path).read_all()?)
    }

    fn picture_paths(&self, medium: &Medium) -> Vec<PathBuf> {
        let count = if medium.kind == Kind::Video { self.settings.frames } else { 1 };
        let side = self.settings.largest_side;
        (1..=count).map(|number| self.derived(medium, &format!("{side}-{number}-of-{count}"))).collect()
    }

    fn derived(&self, medium: &Medium, name: &str) -> PathBuf {
        self.folder.join(format!("pictures-{FORMAT}")).join(format!("{}-{name}.jpg", medium.sha256))
    }
}

pub fn is_medium(bytes: &[u8]) -> bool {
    Format::of(bytes).is_some()
}

/// JPEGs for a model, of a file that is in no media store. The error is a [`Failure`], unless the settings are at fault.
pub async fn pictures_of(bytes: Vec<u8>, settings: &Settings) -> Result<Vec<Vec<u8>>> {
    settings.check()?;
    Ok(look(Arc::new(bytes), settings).await?.1.into_iter().map(|view| view.jpeg).collect())
}

async fn look(bytes: Arc<Vec<u8>>, settings: &Settings) -> Result<(Format, Vec<View>), Failure> {
    let unknown = || Failure::Gone("it is neither a JPEG, PNG, GIF or WebP image nor a video file".into());
    let format = Format::of(&bytes).ok_or_else(unknown)?;
    if bytes.len() as u64 > settings.most_bytes(format.kind()) {
        return Err(too_large(settings.most_bytes(format.kind())));
    }
    let stills = match format.demuxer {
        None => vec![bytes],
        Some(_) if let Some(frame) = settings.prepared_frame => vec![Arc::new(frame.to_vec())],
        Some(demuxer) => {
            let file =
                run_blocking(move || NamedTempFile::new().and_then(|mut it| it.write_all(&bytes).map(|()| it))).await;
            let file =
                file.map_err(|error| Failure::Passing(format!("the temporary folder cannot be used ({error})")))?;
            Video { path: file.path(), demuxer, settings }.frames().await?.into_iter().map(Arc::new).collect()
        }
    };
    let settings = settings.clone();
    let view = move |still: Arc<Vec<u8>>| {
        let picture = Picture::decode(&still, &settings)?;
        let hash = if picture.is_blank(settings.least_range) { String::new() } else { picture.hash() };
        Ok(View { jpeg: picture.jpeg(settings.largest_side)?, hash })
    };
    Ok((format, run_blocking(move || stills.into_iter().map(view).collect::<Result<_, Failure>>()).await?))
}

/// Writes a file whole or not at all, unless it is there. Two posts may bring the same one at the same time.
fn keep(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.is_file() {
        return Ok(());
    }
    let written = || {
        let folder = path.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::Builder::new().make_in(folder.join("."), |path| fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    written().map_err(files::unwritable(path))
}

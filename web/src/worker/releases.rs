//! The releases that are open: the site's own, fetched piece by piece, and one from the visitor's computer.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use claimbench_core::analysis::audit::{self, Audit};
use claimbench_core::base::phrases::quoted;
use claimbench_core::base::progress;
use claimbench_core::formats::index::Index;
use claimbench_core::formats::stored::{self, AUDIT_FILE, GOLD_FILE, MANIFEST_FILE};
use claimbench_core::input::unpack;
use claimbench_core::model::{Contents, Detail};
use claimbench_core::{Error, GoldColumns, Input, Release, Result};
use claimbench_web::{ALL_QUARTERS, LOCAL_RELEASE, fetch, on_demand};
use futures::future::try_join_all;
use futures::{StreamExt, stream};

/// A browser refuses thousands of requests at once.
const FETCHES_AT_ONCE: usize = 8;

#[derive(Default)]
pub struct Releases {
    index: Option<Rc<Index>>,
    opened: BTreeMap<String, Rc<Opened>>,
    local: Option<Result<Rc<Opened>>>,
    /// The local release as it was chosen, and with its zips opened.
    pub given: Vec<Input>,
    local_files: Vec<Input>,
}

pub struct Opened {
    pub release: Release,
    texts: Texts,
    /// The release with what runs' texts and evidence are checked against, once a run has needed that.
    with_texts: OnceCell<Release>,
    /// Each claim's text as a search sees it.
    pub searchable: OnceCell<Vec<String>>,
}

enum Texts {
    Held(Vec<Detail>),
    Shards {
        folder: String,
        fetched: RefCell<BTreeMap<usize, Vec<Detail>>>,
    },
    /// Each quarter of a longitudinal set.
    Parts(Vec<Rc<Opened>>),
}

impl Releases {
    /// A fault is reported by each request that needs this release.
    pub async fn set_local(&mut self, files: &[Input], columns: GoldColumns) {
        progress::begin("Opening the release", 1);
        self.given = files.to_vec();
        self.local_files = unpack(files).unwrap_or_default();
        // A manifest and its gold are enough for scoring, even without the texts.
        let contents: Result<Contents> = Contents::open_with(files, &columns).or_else(|error| {
            Ok(Contents { release: Release::open_with(files, &columns).map_err(|_| error)?, details: Vec::new() })
        });
        let opened = async {
            let Contents { mut release, details } = contents?;
            if audit::lacks_grade(&release) {
                let open =
                    on_demand!(more, audit::open_graded => fn(&[Input], &GoldColumns) -> Result<Release>).await?;
                release = open(files, &columns).unwrap_or(release);
            }
            Ok(Opened::new(release, Texts::Held(details)))
        };
        let opened = opened.await;
        self.local = Some(progress::check().map_err(|error| error.remedy("Open the release again.")).and(opened));
    }

    pub fn local_file(&self, path: &str) -> Result<&Input> {
        let is_it = |file: &&Input| {
            file.name().strip_suffix(path).is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        let absent =
            || Error::new("it is not among the opened files").in_file(path).remedy("Open the whole zip or folder.");
        self.local_files.iter().find(is_it).ok_or_else(absent)
    }

    pub async fn thumbnail(&mut self, key: &str, path: &str) -> Result<Vec<u8>> {
        if key == LOCAL_RELEASE {
            // The local release may be several quarters, so it is the manifest beside the file that counts.
            let file = self.local_file(path)?;
            let manifest = self.local_file(&format!("{}{MANIFEST_FILE}", file.name().trim_end_matches(path)))?;
            let manifest = manifest.named(|| serde_json::from_slice(&manifest.read_all()?).map_err(Error::new))?;
            return stored::checked(&manifest, path, file);
        }
        let whole = self.open(key).await?;
        let listing = whole.parts().iter().find(|part| part.release.manifest().files.contains_key(path));
        listing.unwrap_or(&whole).file(path).await
    }

    pub async fn index(&mut self) -> Result<Rc<Index>> {
        Ok(match &self.index {
            Some(index) => index.clone(),
            None => self.index.insert(Rc::new(fetch::index().await?)).clone(),
        })
    }

    pub async fn open(&mut self, key: &str) -> Result<Rc<Opened>> {
        if key == LOCAL_RELEASE {
            let closed = || Error::new("no local release is open").remedy("Open it again.");
            return self.local.clone().unwrap_or_else(|| Err(closed()));
        }
        let index = self.index().await?;
        match folder_of(&index, key) {
            Ok(folder) => self.graded(folder).await,
            Err(_) if key == ALL_QUARTERS => self.all_quarters(&index).await,
            // A score on all quarters cites them by a name of their own.
            Err(error) if key.contains("-to-") => self
                .all_quarters(&index)
                .await
                .ok()
                .filter(|it| [it.release.id(), &it.reference()].contains(&key))
                .ok_or(error),
            Err(error) => Err(error),
        }
    }

    async fn all_quarters(&mut self, index: &Index) -> Result<Rc<Opened>> {
        if let Some(whole) = self.opened.get(ALL_QUARTERS) {
            return Ok(whole.clone());
        }
        let folders: Vec<String> = index.longitudinal().iter().map(|listing| listing.newest_path()).collect();
        let parts = self.revisions(&folders).await?;
        let golds = parts.iter().map(|part| Contents { release: part.release.clone(), details: Vec::new() });
        let release = audit::graded_by(stored::longitudinal(golds.collect())?.release, None);
        let whole = Opened::new(release, Texts::Parts(parts));
        self.opened.insert(ALL_QUARTERS.to_owned(), whole.clone());
        Ok(whole)
    }

    /// A revision that came without a grade gets the one that the command line gives it.
    async fn graded(&mut self, folder: String) -> Result<Rc<Opened>> {
        let opened = self.revisions(std::slice::from_ref(&folder)).await?.remove(0);
        if opened.release.manifest().grade.is_some() {
            return Ok(opened);
        }
        let contents = if audit::needs_texts(&opened.release) { opened.contents().await.ok() } else { None };
        let graded =
            on_demand!(more, audit::graded => fn(Release, Option<&Contents>, Option<&Audit>) -> Release).await?;
        let release = graded(opened.release.clone(), contents.as_ref(), opened.audit().await.as_ref());
        progress::check()?;
        let graded = Opened::new(release, Texts::Shards { folder: folder.clone(), fetched: RefCell::default() });
        self.opened.insert(folder, graded.clone());
        Ok(graded)
    }

    async fn revisions(&mut self, folders: &[String]) -> Result<Vec<Rc<Opened>>> {
        let lacking = folders.iter().filter(|folder| !self.opened.contains_key(*folder));
        let fetched = lacking.map(|folder| async move {
            let paths = [MANIFEST_FILE, GOLD_FILE].map(|name| format!("{folder}/{name}"));
            let files = try_join_all(paths.iter().map(|path| fetch::revision_file(path))).await?;
            let texts = Texts::Shards { folder: folder.clone(), fetched: RefCell::default() };
            Ok::<_, Error>((folder.clone(), Opened::new(stored::read_gold(&files[0], &files[1])?, texts)))
        });
        let fetched = try_join_all(fetched).await?;
        self.opened.extend(fetched);
        Ok(folders.iter().map(|folder| self.opened[folder].clone()).collect())
    }
}

fn folder_of(index: &Index, key: &str) -> Result<String> {
    let (id, revision) = key.split_once('@').unwrap_or((key, ""));
    let listing = index.releases.iter().find(|listing| listing.id == id);
    match listing {
        Some(listing) if revision.is_empty() => Ok(listing.newest_path()),
        Some(listing) if listing.revisions.iter().any(|known| known == revision) => Ok(format!("{id}/{revision}")),
        _ => Err(Error::new(format!("this site has no release {}", quoted(key))).remedy("Choose one from the list.")),
    }
}

impl Opened {
    fn new(release: Release, texts: Texts) -> Rc<Self> {
        Rc::new(Self { release, texts, with_texts: OnceCell::new(), searchable: OnceCell::new() })
    }

    /// As a paper cites it.
    pub fn reference(&self) -> String {
        let id = self.release.id();
        self.release.revision().map_or(id.to_owned(), |revision| format!("{id}@{revision}"))
    }

    /// Each quarter of a longitudinal set.
    pub fn parts(&self) -> &[Rc<Self>] {
        if let Texts::Parts(parts) = &self.texts { parts } else { &[] }
    }

    /// Within the releases folder, if it is one of the site's revisions.
    pub fn folder(&self) -> Option<&str> {
        if let Texts::Shards { folder, .. } = &self.texts { Some(folder) } else { None }
    }

    /// Only a path that the manifest lists is fetched: those were checked to stay within their revision.
    pub async fn file(&self, path: &str) -> Result<Vec<u8>> {
        let manifest = self.release.manifest();
        let Some(folder) = self.folder().filter(|_| manifest.files.contains_key(path)) else {
            return Err(Error::new("the release does not hold it").in_file(path));
        };
        stored::checked(manifest, path, &fetch::revision_file(&format!("{folder}/{path}")).await?)
    }

    /// The one that it was published with.
    async fn audit(&self) -> Option<Audit> {
        self.file(AUDIT_FILE).await.and_then(|bytes| Audit::read(&bytes)).ok()
    }

    pub async fn shortcuts(&self) -> Vec<(String, Vec<String>)> {
        self.audit().await.iter().flat_map(Audit::found_shortcuts).collect()
    }

    /// Empty if the opened files hold only the gold.
    pub async fn all_details(&self) -> Result<Vec<Detail>> {
        match &self.texts {
            Texts::Held(details) if details.is_empty() => Ok(Vec::new()),
            _ => self.details(&Vec::from_iter(0..self.release.claims().len())).await,
        }
    }

    /// With every claim's text.
    pub async fn contents(&self) -> Result<Contents> {
        let details = self.all_details().await?;
        if details.is_empty() {
            return Err(
                Error::new("the claims' texts are not among the opened files").remedy("Open the whole release.")
            );
        }
        Ok(Contents { release: self.release.clone(), details })
    }

    pub fn for_reading(&self) -> &Release {
        self.with_texts.get().unwrap_or(&self.release)
    }

    /// Whether [`Self::for_reading`] has changed. Without the texts, a run's warning says what was not checked.
    pub async fn load_texts(&self) -> bool {
        let Ok(Contents { release, details }) = self.contents().await else { return false };
        self.with_texts.set(Contents::with_details(release, details).release).is_ok()
    }

    /// The texts of the claims at these positions. Only their shards are fetched.
    pub async fn details(&self, positions: &[usize]) -> Result<Vec<Detail>> {
        let parts = match &self.texts {
            Texts::Parts(parts) => Vec::from_iter(parts.iter().map(Rc::as_ref)),
            _ => vec![self],
        };
        let place = |&position: &usize| {
            let id = &self.release.claims()[position].id;
            let holds = |part: &Opened| part.release.position(id).filter(|&at| part.release.claims()[at].id == *id);
            parts.iter().enumerate().find_map(|(number, part)| Some((number, holds(part)?)))
        };
        let places = Vec::from_iter(positions.iter().map(place));
        let lacking = places.iter().flatten().filter_map(|&(part, at)| Some((part, parts[part].lacking_shard(at)?)));
        let lacking = BTreeSet::from_iter(lacking);
        progress::begin("Loading the claims' texts", lacking.len());
        let fetches = stream::iter(lacking).map(|(part, shard)| parts[part].fetch_shard(shard));
        let mut fetches = fetches.buffer_unordered(FETCHES_AT_ONCE);
        while let Some(fetched) = fetches.next().await {
            progress::advance();
            progress::check().and(fetched)?;
        }
        Ok(places.iter().map(|place| place.map(|(part, at)| parts[part].held(at)).unwrap_or_default()).collect())
    }

    fn lacking_shard(&self, position: usize) -> Option<usize> {
        let Texts::Shards { fetched, .. } = &self.texts else { return None };
        Some(position / self.release.manifest().claims_per_shard).filter(|shard| !fetched.borrow().contains_key(shard))
    }

    async fn fetch_shard(&self, shard: usize) -> Result<()> {
        let Texts::Shards { folder, fetched } = &self.texts else { return Ok(()) };
        let file = fetch::revision_file(&format!("{folder}/{}", stored::shard_path(shard))).await?;
        fetched.borrow_mut().insert(shard, stored::read_shard(&self.release, shard, &file)?);
        Ok(())
    }

    fn held(&self, position: usize) -> Detail {
        let size = self.release.manifest().claims_per_shard;
        let detail = match &self.texts {
            Texts::Held(details) => details.get(position).cloned(),
            Texts::Shards { fetched, .. } => {
                fetched.borrow().get(&(position / size)).map(|shard| shard[position % size].clone())
            }
            Texts::Parts(_) => None,
        };
        detail.unwrap_or_default()
    }
}

//! The OCR weights: built in, in a folder that the user names, or downloaded once.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use deskhand_toolbox::{Event, Events, files};
use deskhand_vision::{IconNames, Ocr};
use ring::digest::{SHA256, digest};
use url::Url;

const HUB: &str = "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6";
/// The hash, size and hub path of the detector and the recogniser. The repository's scripts read this list too.
const MANIFEST: &str = include_str!("../ocr-weights.txt");
/// The network that names icons. It is trained as a release is built, and is on no hub.
const ICON_NAMES: &str = "icon-names.bin";
const MAX_ICON_NAMES_BYTES: u64 = 16 << 20;
const READ_TIMEOUT: Duration = Duration::from_secs(30);
const PROGRESS_STEP: usize = 512 << 10;

#[cfg(feature = "embedded-ocr")]
const BUILT_IN: Option<[&[u8]; 3]> = Some([
    include_bytes!(concat!(env!("DESKHAND_OCR_FOLDER"), "/PP-OCRv6_det_small.onnx")),
    include_bytes!(concat!(env!("DESKHAND_OCR_FOLDER"), "/PP-OCRv6_rec_small.onnx")),
    include_bytes!(concat!(env!("DESKHAND_OCR_FOLDER"), "/icon-names.bin")),
]);
#[cfg(not(feature = "embedded-ocr"))]
const BUILT_IN: Option<[&[u8]; 3]> = None;

/// Where the weights come from.
pub enum WeightsSource {
    /// The program's own file, which holds the detector, the recogniser and the network that names icons.
    BuiltIn([&'static [u8]; 3]),
    /// A folder that the user names.
    Folder(PathBuf),
    /// A download.
    Hub {
        /// The address that the files' paths start from.
        url: String,
        /// The folder that keeps them.
        folder: PathBuf,
    },
}

struct WeightsFile {
    sha256: &'static str,
    size: usize,
    hub_path: &'static str,
}

impl WeightsFile {
    fn all() -> impl Iterator<Item = Self> {
        MANIFEST.lines().filter_map(|line| {
            let mut words = line.split(' ');
            Some(Self {
                sha256: words.next()?,
                size: words.next()?.parse().ok()?,
                hub_path: words.next()?,
            })
        })
    }

    fn name(&self) -> &'static str {
        self.hub_path.rsplit('/').next().unwrap_or(self.hub_path)
    }

    fn matches_hash(&self, content: &[u8]) -> bool {
        hex::encode(digest(&SHA256, content)) == self.sha256
    }

    fn read(&self, folder: &Path) -> io::Result<Vec<u8>> {
        let mut content = Vec::with_capacity(self.size);
        files::open(&folder.join(self.name()))?
            .take(self.size as u64 + 1)
            .read_to_end(&mut content)?;
        if self.matches_hash(&content) {
            Ok(content)
        } else {
            Err(io::Error::other("it is damaged, or another version"))
        }
    }

    async fn download(&self, hub: &str, folder: &Path, events: &Events) -> Result<Vec<u8>, String> {
        let address = format!("{}/{}", hub.trim_end_matches('/'), self.hub_path);
        let failed = |why: &dyn std::fmt::Display| {
            format!(
                "{address} could not be downloaded ({why}); put both weight files in a folder, and name it as ocr_folder under [gui]"
            )
        };
        let url = Url::parse(&address).map_err(|error| failed(&error))?;
        let client = deskhand_net::http_client(&url)
            .redirect(reqwest::redirect::Policy::default())
            .read_timeout(READ_TIMEOUT)
            .build();
        let mut content = Vec::with_capacity(self.size);
        let fetch = async {
            let mut response = client?.get(url).send().await?.error_for_status()?;
            while content.len() <= self.size
                && let Some(chunk) = response.chunk().await?
            {
                let steps = content.len().div_ceil(PROGRESS_STEP);
                content.extend(chunk);
                if content.len().div_ceil(PROGRESS_STEP) > steps || content.len() == self.size {
                    events.emit(Event::Download {
                        name: self.name().into(),
                        bytes: content.len() as u64,
                        total: self.size as u64,
                    });
                }
            }
            Ok::<_, reqwest::Error>(())
        };
        fetch.await.map_err(|error| failed(&error.without_url()))?;
        if !self.matches_hash(&content) {
            return Err(failed(&"what came has the wrong hash"));
        }
        files::write_own(&folder.join(self.name()), &content).map_err(|error| {
            format!("{} Set DESKHAND_HOME to a folder that you can write", error.message)
        })?;
        Ok(content)
    }
}

impl WeightsSource {
    /// Prefers the built-in weights, then those in `folder`. Otherwise they come from `hub` and are kept in `cache`.
    pub fn choose(folder: Option<PathBuf>, hub: Option<&str>, cache: PathBuf) -> Self {
        match (BUILT_IN, folder) {
            (Some(weights), _) => Self::BuiltIn(weights),
            (None, Some(folder)) => Self::Folder(folder),
            (None, None) => Self::Hub { url: hub.unwrap_or(HUB).into(), folder: cache },
        }
    }

    /// Whether loading would have to download.
    pub fn needs_download(&self) -> bool {
        matches!(self, Self::Hub { folder, .. } if WeightsFile::all().any(|file| file.read(folder).is_err()))
    }

    /// Loads the network that names icons, if there is one.
    pub fn icon_names(&self) -> Result<Option<IconNames>, String> {
        let mut content = Vec::new();
        let bytes = match self {
            Self::BuiltIn([.., bytes]) => bytes,
            Self::Folder(folder) | Self::Hub { folder, .. } => {
                let path = folder.join(ICON_NAMES);
                match files::open(&path)
                    .and_then(|file| file.take(MAX_ICON_NAMES_BYTES).read_to_end(&mut content))
                {
                    Ok(_) => &content[..],
                    Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                    Err(error) => {
                        return Err(format!("{} cannot be used ({error})", path.display()));
                    }
                }
            }
        };
        IconNames::load(bytes).map(Some).map_err(|error| error.to_string())
    }

    /// Loads the OCR models. A download reports its progress to `events`.
    pub async fn load(
        &self,
        icon_names: Option<Arc<IconNames>>,
        events: &Events,
    ) -> Result<Ocr, String> {
        let mut contents = Vec::new();
        for (index, file) in WeightsFile::all().enumerate() {
            contents.push(match self {
                Self::BuiltIn(weights) => Cow::Borrowed(weights[index]),
                Self::Folder(folder) => Cow::Owned(file.read(folder).map_err(|error| {
                    format!(
                        "the OCR weights {} cannot be used ({error}); get the file from {HUB}/{}",
                        folder.join(file.name()).display(),
                        file.hub_path
                    )
                })?),
                Self::Hub { url, folder } => Cow::Owned(match file.read(folder) {
                    Ok(content) => content,
                    Err(_) => file.download(url, folder, events).await?,
                }),
            });
        }
        let [detector, recogniser]: [Cow<'static, [u8]>; 2] =
            contents.try_into().map_err(|_| "the list of OCR weights is malformed")?;
        Ocr::load(detector, recogniser.into_owned(), icon_names)
            .map_err(|error| format!("the OCR weights do not load: {error}"))
    }
}

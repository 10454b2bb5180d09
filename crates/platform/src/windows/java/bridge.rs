//! The Java Access Bridge's library, which comes with Java. It talks to each Java app by window messages, so one thread
//! owns it and handles those.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use windows_sys::Win32::System::LibraryLoader::{
    GetProcAddress, LOAD_WITH_ALTERED_SEARCH_PATH, LoadLibraryExW,
};

use crate::uia::JavaObject;
use crate::windows::hwnd::{Hwnd, pump};
use crate::windows::{text_from, text_of, wide};
use crate::{Error, Rect, Result};

const LIBRARY: &str = "WindowsAccessBridge-64.dll";
/// How long the Java apps that already run may take to answer the library's first call to all.
const GREETING_TIME: Duration = Duration::from_secs(2);
/// How often the thread handles messages while it has no work.
const IDLE_POLL: Duration = Duration::from_millis(100);
/// The library passes no more than about 10,000 units of a text at once.
const TEXT_PIECE: i32 = 8000;

/// A reference to an object in a Java app, which keeps that object alive until it is released.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reference {
    app: i32,
    object: i64,
}

/// The library's `AccessibleContextInfo`.
#[repr(C)]
struct ObjectInfo {
    name: [u16; 1024],
    description: [u16; 1024],
    _local_role: [u16; 256],
    role: [u16; 256],
    _local_states: [u16; 256],
    states: [u16; 256],
    _index: i32,
    child_count: i32,
    bounds: [i32; 4],
    _interfaces: [i32; 5],
}

/// The library's `AccessibleTableInfo`.
#[repr(C)]
#[derive(Default)]
struct TableInfo {
    captions: [i64; 2],
    _rows: i32,
    columns: i32,
    objects: [i64; 2],
}

/// The library's functions. Each takes an app and an object first, unless it takes a window.
pub(super) struct Bridge {
    started: Instant,
    is_java_window: unsafe extern "C" fn(usize) -> i32,
    from_window: unsafe extern "C" fn(usize, *mut i32, *mut i64) -> i32,
    info: unsafe extern "C" fn(i32, i64, *mut ObjectInfo) -> i32,
    child: unsafe extern "C" fn(i32, i64, i32) -> i64,
    release: unsafe extern "C" fn(i32, i64),
    text_info: unsafe extern "C" fn(i32, i64, *mut [i32; 3], i32, i32) -> i32,
    text_range: unsafe extern "C" fn(i32, i64, i32, i32, *mut u16, i16) -> i32,
    value: unsafe extern "C" fn(i32, i64, *mut u16, i16) -> i32,
    selected: unsafe extern "C" fn(i32, i64, i32) -> i64,
    table_info: unsafe extern "C" fn(i32, i64, *mut TableInfo) -> i32,
    focus: unsafe extern "C" fn(i32, i64) -> i32,
}

/// Where the library may be. The folder of the app itself is not among them, since any program can show a Java window.
fn library() -> Option<PathBuf> {
    let under = |variable, folder| Some(PathBuf::from(std::env::var_os(variable)?).join(folder));
    let usual = [("JAVA_HOME", "bin"), ("JAVA_HOME", r"jre\bin"), ("SystemRoot", "System32")];
    let path = std::env::var_os("PATH").unwrap_or_default();
    let usual = usual.into_iter().filter_map(|(variable, folder)| under(variable, folder));
    let folders = usual.chain(std::env::split_paths(&path));
    folders.map(|folder| folder.join(LIBRARY)).find(|file| file.is_absolute() && file.is_file())
}

impl Bridge {
    fn load() -> Option<Self> {
        let path = wide(library()?.to_str()?);
        // SAFETY: the path ends in a zero. Each function has the type that the library's header gives it, and the
        // library stays loaded.
        #[expect(clippy::missing_transmute_annotations, reason = "the fields give the types")]
        unsafe {
            let library =
                LoadLibraryExW(path.as_ptr(), std::ptr::null_mut(), LOAD_WITH_ALTERED_SEARCH_PATH);
            let find = |name: &std::ffi::CStr| {
                (!library.is_null()).then(|| GetProcAddress(library, name.as_ptr().cast()))?
            };
            use std::mem::transmute;
            transmute::<_, unsafe extern "C" fn()>(find(c"Windows_run")?)();
            Some(Self {
                started: Instant::now(),
                is_java_window: transmute(find(c"isJavaWindow")?),
                from_window: transmute(find(c"getAccessibleContextFromHWND")?),
                info: transmute(find(c"getAccessibleContextInfo")?),
                child: transmute(find(c"getAccessibleChildFromContext")?),
                release: transmute(find(c"releaseJavaObject")?),
                text_info: transmute(find(c"getAccessibleTextInfo")?),
                text_range: transmute(find(c"getAccessibleTextRange")?),
                value: transmute(find(c"getCurrentAccessibleValueFromContext")?),
                selected: transmute(find(c"getAccessibleSelectionFromContext")?),
                table_info: transmute(find(c"getAccessibleTableInfo")?),
                focus: transmute(find(c"requestFocus")?),
            })
        }
    }

    /// The object of `window`, if its app has the bridge switched on.
    pub(super) fn window(&self, window: Hwnd) -> Option<Reference> {
        let (mut app, mut object) = (0, 0);
        // SAFETY: the pointers are to locals.
        unsafe {
            while (self.is_java_window)(window.0) == 0 {
                (self.started.elapsed() < GREETING_TIME).then(|| pump(20))?;
            }
            (self.from_window)(window.0, &mut app, &mut object);
        }
        (object != 0).then_some(Reference { app, object })
    }

    pub(super) fn describe(&self, it: Reference) -> Result<JavaObject> {
        // SAFETY: all zeros are a valid record, and the pointer is to a local.
        let info = unsafe {
            let mut info: ObjectInfo = std::mem::zeroed();
            ((self.info)(it.app, it.object, &mut info) != 0).then_some(info).ok_or(Error::Gone)?
        };
        let [x, y, width, height] = info.bounds;
        Ok(JavaObject {
            name: text_of(&info.name),
            description: text_of(&info.description),
            role: text_of(&info.role),
            states: text_of(&info.states),
            bounds: Rect { x, y, width, height },
            child_count: info.child_count.try_into().unwrap_or(0),
        })
    }

    pub(super) fn child(&self, it: Reference, index: usize) -> Option<Reference> {
        // SAFETY: the call takes no pointers.
        let object = unsafe { (self.child)(it.app, it.object, index as i32) };
        (object != 0).then_some(Reference { object, ..it })
    }

    pub(super) fn selected(&self, it: Reference) -> Option<Reference> {
        // SAFETY: the call takes no pointers.
        let object = unsafe { (self.selected)(it.app, it.object, 0) };
        (object != 0).then_some(Reference { object, ..it })
    }

    pub(super) fn release(&self, it: Reference) {
        // SAFETY: the call takes no pointers.
        unsafe { (self.release)(it.app, it.object) }
    }

    /// The start of a field's text, up to `limit` UTF-16 units.
    pub(super) fn text(&self, it: Reference, limit: usize) -> Option<String> {
        let (mut info, mut units) = ([0; 3], Vec::new());
        // SAFETY: the pointer is to a local, whose first number becomes the text's length.
        (unsafe { (self.text_info)(it.app, it.object, &mut info, 0, 0) } != 0).then_some(())?;
        let length = info[0].min(limit as i32);
        for start in (0..length).step_by(TEXT_PIECE as usize) {
            let count = TEXT_PIECE.min(length - start);
            let mut piece = vec![0; count as usize + 1];
            let (last, buffer, size) = (start + count - 1, piece.as_mut_ptr(), piece.len() as i16);
            // SAFETY: the size is the buffer's.
            (unsafe { (self.text_range)(it.app, it.object, start, last, buffer, size) } != 0)
                .then_some(())?;
            units.extend(&piece[..count as usize]);
        }
        Some(text_of(&units))
    }

    pub(super) fn number(&self, it: Reference) -> Option<f64> {
        let text = text_from(64, |buffer, size| {
            // SAFETY: the size is the buffer's.
            _ = unsafe { (self.value)(it.app, it.object, buffer, size as i16) }
        });
        text.parse().ok()
    }

    pub(super) fn column_count(&self, it: Reference) -> usize {
        let mut info = TableInfo::default();
        // SAFETY: the pointer is to a local.
        unsafe { (self.table_info)(it.app, it.object, &mut info) };
        let given = info.captions.into_iter().chain(info.objects).filter(|&object| object != 0);
        given.for_each(|object| self.release(Reference { object, ..it }));
        info.columns.try_into().unwrap_or(0)
    }

    pub(super) fn focus(&self, it: Reference) -> bool {
        // SAFETY: the call takes no pointers.
        unsafe { (self.focus)(it.app, it.object) != 0 }
    }
}

type Job = Box<dyn FnOnce(&Bridge) + Send>;

/// Has the library's thread run `job`, and does not wait. Without the library, the job is only dropped.
pub(super) fn post(job: impl FnOnce(&Bridge) + Send + 'static) {
    static JOBS: OnceLock<Sender<Job>> = OnceLock::new();
    let jobs = JOBS.get_or_init(|| {
        let (sender, jobs) = channel::<Job>();
        std::thread::spawn(move || {
            let Some(bridge) = Bridge::load() else { return };
            loop {
                pump(0);
                match jobs.recv_timeout(IDLE_POLL) {
                    Ok(job) => job(&bridge),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        sender
    });
    // The thread has ended if there is no library, which `call` reports.
    let _ = jobs.send(Box::new(job));
}

/// Runs `work` on the library's thread.
pub(super) fn call<T: Send + 'static>(
    work: impl FnOnce(&Bridge) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = channel();
    post(move |bridge| _ = sender.send(work(bridge)));
    receiver.recv().map_err(|_| {
        Error::Unavailable(format!(
            "it is a Java app, and the Java Access Bridge ({LIBRARY}) was not found. Install a 64-bit Java, set JAVA_HOME to it, and start Deskhand again"
        ))
    })?
}

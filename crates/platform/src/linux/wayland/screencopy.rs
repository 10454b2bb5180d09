//! Screenshots through the wlroots screencopy protocol.

use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use image::RgbImage;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::{Connection, Dispatch, QueueHandle, WEnum, delegate_noop};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{
    Event, Flags, ZwlrScreencopyFrameV1,
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

use super::compositor::{ClientState, Compositor, shared_file};
use super::failed;
use crate::{Rect, Result, lock};

const FRAME_LIMIT: Duration = Duration::from_secs(3);

/// How a frame's pixels lie in its buffer.
#[derive(Clone, Copy)]
struct Layout {
    format: Format,
    width: u32,
    height: u32,
    stride: u32,
}

impl Layout {
    fn decode(self, bytes: &[u8], is_upside_down: bool) -> Result<RgbImage> {
        let channels = match self.format {
            Format::Xrgb8888 | Format::Argb8888 => [2, 1, 0],
            Format::Xbgr8888 | Format::Abgr8888 => [0, 1, 2],
            other => {
                return Err(failed(format!(
                    "its pictures are {other:?}, and Deskhand needs 8 bits a colour"
                )));
            }
        };
        Ok(RgbImage::from_fn(self.width, self.height, |x, y| {
            let row = if is_upside_down { self.height - 1 - y } else { y };
            let start = (row * self.stride + x * 4) as usize;
            channels.map(|channel| bytes[start + channel]).into()
        }))
    }
}

/// What the compositor has reported of one frame.
#[derive(Default, Clone, Copy)]
struct CaptureState {
    layout: Option<Layout>,
    is_upside_down: bool,
    is_ready: Option<bool>,
}

/// The globals that a capture needs. A global cannot be released, so they are bound once.
pub(super) struct Screencopy {
    manager: ZwlrScreencopyManagerV1,
    memory: WlShm,
}

impl Screencopy {
    pub(super) fn offered_by(compositor: &Compositor) -> Option<Self> {
        Some(Self { manager: compositor.bind()?, memory: compositor.bind()? })
    }

    /// The part of `area` on each output, with its pixels.
    pub(super) fn capture(
        &self,
        compositor: &Compositor,
        area: Rect,
    ) -> Result<Vec<(Rect, RgbImage)>> {
        let mut parts = Vec::new();
        for (output, place) in compositor.outputs()? {
            if let Some(part) = place.intersect(area) {
                parts.push((part, self.copy(compositor, &output, part.shift(-place.x, -place.y))?));
            }
        }
        Ok(parts)
    }

    /// The pixels of `region`, which counts from the corner of `output`.
    fn copy(&self, compositor: &Compositor, output: &WlOutput, region: Rect) -> Result<RgbImage> {
        let (Rect { x, y, width, height }, queue) = (region, &compositor.handle);
        let state = Arc::new(Mutex::new(CaptureState::default()));
        let frame = self.manager.capture_output_region(
            0,
            output,
            x,
            y,
            width,
            height,
            queue,
            state.clone(),
        );
        let layout = compositor
            .sync(|_| lock(&state).layout)?
            .ok_or_else(|| failed("it offers no picture"))?;

        let (file, mut bytes) = (shared_file()?, vec![0; (layout.stride * layout.height) as usize]);
        file.set_len(bytes.len() as u64).map_err(failed)?;
        let pool = self.memory.create_pool(file.as_fd(), bytes.len() as i32, queue, ());
        let [width, height, stride] =
            [layout.width, layout.height, layout.stride].map(u32::cast_signed);
        let buffer = pool.create_buffer(0, width, height, stride, layout.format, queue, ());
        frame.copy(&buffer);
        let copied = await_copy(compositor, &state)?;
        frame.destroy();
        buffer.destroy();
        pool.destroy();

        if copied.is_ready != Some(true) {
            return Err(failed("it gave no picture; is the screen off?"));
        }
        file.read_exact_at(&mut bytes, 0).map_err(failed)?;
        layout.decode(&bytes, copied.is_upside_down)
    }
}

/// Returns the frame's state once the compositor has copied it or failed to, or the time is up.
fn await_copy(compositor: &Compositor, state: &Mutex<CaptureState>) -> Result<CaptureState> {
    let start = Instant::now();
    loop {
        let now = compositor.sync(|_| *lock(state))?;
        if now.is_ready.is_some() || start.elapsed() >= FRAME_LIMIT {
            return Ok(now);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

impl Dispatch<ZwlrScreencopyFrameV1, Arc<Mutex<CaptureState>>> for ClientState {
    fn event(
        _: &mut Self,
        _: &ZwlrScreencopyFrameV1,
        event: Event,
        state: &Arc<Mutex<CaptureState>>,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let mut state = lock(state);
        match event {
            Event::Buffer { format: WEnum::Value(format), width, height, stride } => {
                state.layout = Some(Layout { format, width, height, stride })
            }
            Event::Flags { flags: WEnum::Value(flags) } => {
                state.is_upside_down = flags.contains(Flags::YInvert)
            }
            Event::Ready { .. } => state.is_ready = Some(true),
            Event::Failed => state.is_ready = Some(false),
            _ => {}
        }
    }
}

delegate_noop!(ClientState: ZwlrScreencopyManagerV1);

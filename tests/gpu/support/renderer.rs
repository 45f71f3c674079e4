//! Tests take turns on one device, so that an error in wgpu's log is blamed on the test that caused it.

use std::sync::{Mutex, Once, OnceLock, PoisonError};

use lampyr::wgpu::{Features, Limits};
use lampyr::{Gpu, Renderer};

static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct ErrorLog;

impl log::Log for ErrorLog {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Error
    }

    fn log(&self, record: &log::Record) {
        ERRORS.lock().unwrap().push(format!("{}: {}", record.target(), record.args()));
    }

    fn flush(&self) {}
}

fn in_turn<T>(work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    static LOGGING: Once = Once::new();
    LOGGING.call_once(|| {
        log::set_logger(&ErrorLog).unwrap();
        log::set_max_level(log::LevelFilter::Error);
    });
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let result = work();
    let errors = std::mem::take(&mut *ERRORS.lock().unwrap());
    assert!(errors.is_empty(), "errors were logged:\n{}", errors.join("\n"));
    result
}

fn new_renderer() -> Renderer {
    static GPU: OnceLock<Gpu> = OnceLock::new();
    Renderer::new(GPU.get_or_init(|| Gpu::from_env().unwrap()).clone())
}

/// The renderer that all tests share. It compiles each pipeline once, and shows up what leaks from frame to frame.
pub fn with_renderer<T>(work: impl FnOnce(&mut Renderer) -> T) -> T {
    static SHARED: Mutex<Option<Renderer>> = Mutex::new(None);
    in_turn(|| work(SHARED.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(new_renderer)))
}

/// A renderer that has drawn nothing yet.
pub fn with_new_renderer<T>(work: impl FnOnce(&mut Renderer) -> T) -> T {
    in_turn(|| work(&mut new_renderer()))
}

/// A new renderer on `backend`, whatever `WGPU_BACKEND` says.
#[cfg(target_os = "linux")]
pub fn with_renderer_on<T>(backend: lampyr::wgpu::Backend, work: impl FnOnce(&mut Renderer) -> T) -> T {
    use lampyr::wgpu::{Instance, InstanceDescriptor};
    in_turn(|| {
        let instance = Instance::new(InstanceDescriptor {
            backends: backend.into(),
            ..InstanceDescriptor::new_without_display_handle()
        });
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        work(&mut Renderer::new(Gpu::open(adapter).unwrap()))
    })
}

/// A new renderer on a device such as a host application gets by default: no optional feature, and WebGPU's limits.
pub fn with_plain_device<T>(work: impl FnOnce(&mut Renderer) -> T) -> T {
    with_device(Features::empty(), |own| Limits::default().or_worse_values_from(&own), work)
}

/// A new renderer on a device with those of `features` that the adapter has, and with limits made from the adapter's.
pub fn with_device<T>(
    features: Features,
    limits: impl Fn(Limits) -> Limits,
    work: impl FnOnce(&mut Renderer) -> T,
) -> T {
    in_turn(|| {
        let adapter = Gpu::from_env().unwrap().adapter().clone();
        let (required_features, required_limits) = (features & adapter.features(), limits(adapter.limits()));
        let request = lampyr::wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&request)).unwrap();
        work(&mut Renderer::new(Gpu::from_device(adapter, device, queue).unwrap()))
    })
}

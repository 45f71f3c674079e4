//! Draws the mirror, and in it the contours of a mesh from memory, in the host's own window with its own device.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use lampyr::data::Mesh;
use lampyr::glam::Vec3;
use lampyr::{Assets, Gpu, Renderer, Scene, wgpu};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const SCENE: &str = "
    camera = { eye = [5, 2, 9], target = [0, 0, 1] }
    sky.path = 'builtin:dusk'
    mirror = { position = [0, 0, -1], size = [5, 4], frame = 0.15, reflection = 'planar', shows = 'contours' }
    lines.rule = 'eye'
    mesh = [{ path = 'gem', position = [0.8, 0, 1], spin = [0, 40, 0], color = 'teal', gloss = 0.4 }]
";

struct Host {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    scene: Scene,
    assets: Assets,
    start: Instant,
}

impl Host {
    fn new(events: &ActiveEventLoop) -> Result<Self, Box<dyn Error>> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("A host's window"))?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        // lampyr needs none of these, and is faster with them.
        let required_features = adapter.features() & Gpu::OPTIONAL_FEATURES;
        let wanted = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        let config = surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw in the window")?;

        let corners = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y * 1.3, Vec3::NEG_Y * 1.3];
        let faces = (0..4).flat_map(|side| [[(side + 1) % 4, side, 4], [side, (side + 1) % 4, 5]]);
        let (scene, mut assets) = (Scene::from_toml(SCENE)?, Assets::default());
        assets.insert_model("gem", Mesh::new(corners.into(), faces.collect())?);
        assets.load(&scene)?;
        let renderer = Renderer::new(Gpu::from_device(adapter, device.clone(), queue.clone())?);
        Ok(Self { window, surface, config, device, queue, renderer, scene, assets, start: Instant::now() })
    }

    fn draw(&mut self) -> lampyr::Result<()> {
        let [width, height] = <[u32; 2]>::from(self.window.inner_size()).map(|edge| edge.max(1));
        if (width, height) != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = (width, height);
            self.surface.configure(&self.device, &self.config);
        }
        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            // So that the next frame sets the surface up again.
            self.config.width = 0;
            return Ok(());
        };
        self.scene.time = self.start.elapsed().as_secs_f64();
        let target = frame.texture.create_view(&Default::default());
        self.renderer.render(&self.scene, &self.assets, &target, self.config.format)?;
        self.queue.present(frame);
        Ok(())
    }
}

struct App(Option<Host>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(Host::new(events).expect("the window could not be opened"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::RedrawRequested, Some(host)) => host.draw().expect("the frame could not be drawn"),
            (WindowEvent::CloseRequested, _) => {
                self.0 = None;
                events.exit();
            }
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}

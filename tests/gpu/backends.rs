//! GL against Vulkan.

use lampyr::wgpu::Backend;

use crate::support::*;

#[test]
fn gl_draws_what_vulkan_draws() {
    let cases = [
        "mirror.shows=fireflies picture.antialias=on",
        "mirror.shows=contours render.raster=scanline render.engine=slices picture.antialias=off",
    ];
    let [gl, vulkan] = [Backend::Gl, Backend::Vulkan].map(|backend| {
        with_renderer_on(backend, |renderer| {
            assert_eq!(renderer.gpu().adapter().get_info().backend, backend);
            cases.map(|settings| gallery().with(settings).draw(renderer).0)
        })
    });
    for (index, settings) in cases.iter().enumerate() {
        assert_alike(&gl[index], &vulkan[index], (0.5, 3), settings);
    }
}

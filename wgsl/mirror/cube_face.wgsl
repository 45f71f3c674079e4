// Copies one face out of a cubemap by sampling it, since GL cannot copy from a cube.

@group(0) @binding(10) var cubemap: texture_cube<f32>;
@group(0) @binding(11) var cubemap_sampler: sampler;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return screen_corner(vertex);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let view = views.each[0];
    let ndc = ndc_from_pixel(at.xy);
    return textureSampleLevel(cubemap, cubemap_sampler, view.forward + view.right * ndc.x + view.up * ndc.y, 0.0);
}

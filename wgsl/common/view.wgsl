// The cameras of one pass. Positions are relative to the frame's anchor, and depth is 1 at the near plane, 0 at the
// far.

struct View {
    clip_from_world: mat4x4f,
    forward: vec3f,
    // From the picture's centre to its right and top edges: at distance 1 or, in an orthographic view, at any distance.
    right: vec3f,
    up: vec3f,
    // From the line of sight to the picture's centre, at the same distance.
    offset: vec3f,
}

struct Views {
    each: array<View, 6>,
    eye: vec3f,
    // 1, or 0 for an orthographic view.
    perspective: f32,
    // The eye and the light. Each is a position or, with w = 0, the direction towards it.
    viewer: vec4f,
    light: vec4f,
    light_color: vec3f,
    // The target's size, in pixels.
    size: vec2f,
}

@group(0) @binding(0) var<uniform> views: Views;

// A position outside the clip volume, for discarding a primitive in the vertex shader.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);

// A disc of this radius, in pixels, always covers a pixel's centre.
const MIN_DOT_RADIUS = 0.71;

// The result is not normalised.
fn towards_eye(position: vec3f) -> vec3f {
    return views.viewer.xyz - position * views.viewer.w;
}

fn pixel_from_ndc(ndc: vec2f) -> vec2f {
    return (ndc * vec2f(0.5, -0.5) + 0.5) * views.size;
}

fn ndc_from_pixel(pixel: vec2f) -> vec2f {
    return (pixel / views.size - 0.5) * vec2f(2.0, -2.0);
}

// How far inside the near plane a point in clip space is.
fn inside_near(clip: vec4f) -> f32 {
    return clip.w - clip.z;
}

// Where the edge from a point inside the near plane to one outside meets it.
fn cut_at_near(inside: vec4f, outside: vec4f) -> vec4f {
    return mix(inside, outside, inside_near(inside) / (inside_near(inside) - inside_near(outside)));
}

// Vertices 0 to 3 of a triangle strip over the square from -1 to 1.
fn quad_corner(vertex: u32) -> vec2f {
    return vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0 - 1.0;
}

// Vertices 0 to 2 of a triangle that covers the picture, at the far plane.
fn screen_corner(vertex: u32) -> vec4f {
    return vec4f(quad_corner(vertex) * 2.0 + 1.0, 0.0, 1.0);
}

// Shades, once each, the pixels that one mesh has won in the scan converter's z-buffer.

struct Ownership {
    first_key: u32,
    triangle_count: u32,
}

@group(0) @binding(10) var<uniform> ownership: Ownership;
@group(0) @binding(11) var<storage> depths: array<f32>;
@group(0) @binding(12) var<storage> keys: array<u32>;
@group(0) @binding(13) var<storage> colors: array<u32>;

struct Shaded {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(builtins: VertexBuiltins) -> @builtin(position) vec4f {
    return screen_corner(builtins.vertex);
}

// Perspective-correct, and right for triangles that reach behind the eye: the weights that put the point on the ray.
fn barycentric(triangle: mat3x3f, view: u32, ndc: vec2f) -> vec3f {
    let clip_from_world = views.each[view].clip_from_world;
    let a = clip_from_world * vec4f(triangle[0], 1.0);
    let b = clip_from_world * vec4f(triangle[1], 1.0);
    let c = clip_from_world * vec4f(triangle[2], 1.0);
    let w = vec3f(a.w, b.w, c.w);
    let areas = cross(vec3f(a.x, b.x, c.x) - ndc.x * w, vec3f(a.y, b.y, c.y) - ndc.y * w);
    // Snapping can give a sliver a pixel that lies just outside it.
    let weights = max(areas * sign(areas.x + areas.y + areas.z), vec3f(1e-30));
    return weights / (weights.x + weights.y + weights.z);
}

@fragment
fn fragment(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> Shaded {
    let view = layer_of(builtins);
    let pixel = (view * u32(views.size.y) + u32(at.y)) * u32(views.size.x) + u32(at.x);
    let triangle = ownership.first_key - keys[pixel];
    if triangle >= ownership.triangle_count {
        discard;
    }
    let corners = corners_of(triangle);
    let points = mat3x3f(place(position_of(corners.x)), place(position_of(corners.y)), place(position_of(corners.z)));
    let weights = barycentric(points, view, ndc_from_pixel(at.xy));
    let normal = unit(orient(normal_of(corners.x))) * weights.x + unit(orient(normal_of(corners.y))) * weights.y
        + unit(orient(normal_of(corners.z))) * weights.z;
    var color = vec3f(1.0);
    if COLORED {
        color = (mat3x4f(unpack4x8unorm(colors[corners.x]), unpack4x8unorm(colors[corners.y]), unpack4x8unorm(colors[corners.z])) * weights).rgb;
    }
    return Shaded(shade_surface(points * weights, normal, color), depths[pixel]);
}

// Shades, once each, the pixels that one mesh has won in the scan converter's z-buffer.

struct Ownership {
    first_key: u32,
    triangle_count: u32,
}

@group(0) @binding(10) var<uniform> ownership: Ownership;
@group(0) @binding(11) var<storage> depths: array<f32>;
@group(0) @binding(12) var<storage> keys: array<u32>;
@group(0) @binding(13) var<storage> colors: array<u32>;
@group(0) @binding(14) var<storage> uvs: array<vec2f>;

struct Shaded {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(builtins: VertexBuiltins) -> @builtin(position) vec4f {
    return screen_corner(builtins.vertex);
}

// Perspective-correct, and right for triangles that reach behind the eye: the weights that put the point on the ray.
fn barycentric(triangle: mat3x3f, view: u32, pixel: vec2f) -> vec3f {
    let ndc = ndc_from_pixel(pixel);
    let clip_from_world = views.each[view].clip_from_world;
    let a = clip_from_world * vec4f(triangle[0], 1.0);
    let b = clip_from_world * vec4f(triangle[1], 1.0);
    let c = clip_from_world * vec4f(triangle[2], 1.0);
    let w = vec3f(a.w, b.w, c.w);
    let areas = cross(vec3f(a.x, b.x, c.x) - ndc.x * w, vec3f(a.y, b.y, c.y) - ndc.y * w);
    let sum = areas.x + areas.y + areas.z;
    return select(vec3f(1.0 / 3.0), areas / sum, sum != 0.0);
}

// The triangle that has won a pixel.
struct Winner {
    is_ours: bool,
    view: u32,
    depth: f32,
    corners: vec3u,
    points: mat3x3f,
}

fn winner_at(view: u32, at: vec2f) -> Winner {
    let pixel = (view * u32(views.size.y) + u32(at.y)) * u32(views.size.x) + u32(at.x);
    let triangle = ownership.first_key - keys[pixel];
    let corners = corners_of(min(triangle, ownership.triangle_count - 1u));
    let points = mat3x3f(place(position_of(corners.x)), place(position_of(corners.y)), place(position_of(corners.z)));
    return Winner(triangle < ownership.triangle_count, view, depths[pixel], corners, points);
}

fn shade(winner: Winner, exact_weights: vec3f, texel: vec3f) -> Shaded {
    // Snapping can give a sliver a pixel that lies just outside it.
    let inside = max(exact_weights, vec3f(1e-30));
    let weights = inside / (inside.x + inside.y + inside.z);
    let corners = winner.corners;
    let normal = unit(orient(normal_of(corners.x))) * weights.x + unit(orient(normal_of(corners.y))) * weights.y
        + unit(orient(normal_of(corners.z))) * weights.z;
    var tint = texel;
    if COLORED {
        tint *= (mat3x4f(unpack4x8unorm(colors[corners.x]), unpack4x8unorm(colors[corners.y]), unpack4x8unorm(colors[corners.z])) * weights).rgb;
    }
    return Shaded(shade_surface(winner.points * weights, normal, tint), winner.depth);
}

@fragment
fn fragment(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> Shaded {
    let winner = winner_at(layer_of(builtins), at.xy);
    if !winner.is_ours {
        discard;
    }
    return shade(winner, barycentric(winner.points, winner.view, at.xy), vec3f(1.0));
}

@fragment
fn textured_fragment(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> Shaded {
    let winner = winner_at(layer_of(builtins), at.xy);
    if !winner.is_ours {
        discard;
    }
    // The neighbouring pixels may be another triangle's, so the mipmap is chosen from this one's own plane.
    let corner_uvs = mat3x2f(uvs[winner.corners.x], uvs[winner.corners.y], uvs[winner.corners.z]);
    let weights = barycentric(winner.points, winner.view, at.xy);
    let across = corner_uvs * (barycentric(winner.points, winner.view, at.xy + vec2f(1.0, 0.0)) - weights);
    let down = corner_uvs * (barycentric(winner.points, winner.view, at.xy + vec2f(0.0, 1.0)) - weights);
    return shade(winner, weights, textureSampleGrad(paint, paint_sampler, corner_uvs * weights, across, down).rgb);
}

// Segments as quads with round ends and smooth edges. They write coverage, of which the greatest is kept, so that
// joins are no darker than the rest.

struct Pen {
    // In pixels.
    radius: f32,
}

@group(0) @binding(10) var<uniform> pen: Pen;
@group(0) @binding(11) var depth: Layers;
@group(0) @binding(12) var nearest_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    // Both ends, in pixels.
    @location(0) @interpolate(flat) ends: vec4f,
    @location(1) @interpolate(flat) depths: vec2f,
}

fn tolerant_depth(view: u32, position: vec3f, tolerance: f32) -> f32 {
    let clip = views.each[view].clip_from_world * vec4f(position - views.each[view].forward * tolerance, 1.0);
    return select(1.0, clip.z / clip.w, inside_near(clip) > 0.0);
}

@vertex
fn vertex(
    builtins: VertexBuiltins,
    @location(0) start: vec3f,
    @location(1) owner: u32,
    @location(2) end: vec3f,
    @location(3) tolerance: f32,
) -> Varyings {
    let view = view_of(builtins);
    let p = views.each[view].clip_from_world * vec4f(start, 1.0);
    let q = views.each[view].clip_from_world * vec4f(end, 1.0);
    if owner != view || max(inside_near(p), inside_near(q)) < 0.0 {
        return Varyings(NOWHERE, vec4f(0.0), vec2f(0.0));
    }
    let clip_a = select(p, cut_at_near(q, p), inside_near(p) < 0.0);
    let clip_b = select(q, cut_at_near(p, q), inside_near(q) < 0.0);
    let a = pixel_from_ndc(clip_a.xy / clip_a.w);
    let b = pixel_from_ndc(clip_b.xy / clip_b.w);
    let along = direction(a, b);
    let corner = quad_corner(builtins.vertex);
    let pixel = select(a, b, corner.x > 0.0) + (along * corner.x + vec2f(-along.y, along.x) * corner.y) * (pen.radius + 0.5);
    let depths = vec2f(tolerant_depth(view, start, tolerance), tolerant_depth(view, end, tolerance));
    return Varyings(vec4f(ndc_from_pixel(pixel), 0.5, 1.0), vec4f(a, b), depths);
}

fn direction(a: vec2f, b: vec2f) -> vec2f {
    return select(vec2f(1.0, 0.0), normalize(b - a), distance(a, b) > 1e-4);
}

// How far along the segment its point nearest to this pixel lies, from 0 to 1.
fn nearest(in: Varyings) -> f32 {
    let span = in.ends.zw - in.ends.xy;
    return saturate(dot(in.clip.xy - in.ends.xy, span) / max(dot(span, span), 1e-8));
}

fn coverage(in: Varyings) -> f32 {
    return saturate(pen.radius + 0.5 - distance(in.clip.xy, mix(in.ends.xy, in.ends.zw, nearest(in))));
}

@fragment
fn all_lines(in: Varyings) -> @location(0) vec4f {
    return vec4f(coverage(in));
}

fn surface_depth(pixel: vec2f, layer: u32) -> f32 {
    return sample_layer(depth, nearest_sampler, pixel / views.size, layer).r;
}

// Visibility is judged on the line's centre, so a line keeps its whole width. A silhouette has its own surface on one
// side, so it shows if either side is open.
@fragment
fn visible_lines(builtins: FragmentBuiltins, in: Varyings) -> @location(0) vec4f {
    let t = nearest(in);
    let center = mix(in.ends.xy, in.ends.zw, t);
    let across = direction(in.ends.xy, in.ends.zw).yx * vec2f(-0.75, 0.75);
    let layer = layer_of(builtins);
    let surface = min(surface_depth(center + across, layer), surface_depth(center - across, layer));
    return vec4f(select(0.0, coverage(in), mix(in.depths.x, in.depths.y, t) >= surface));
}

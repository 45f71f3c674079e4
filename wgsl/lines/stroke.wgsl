// A segment in the picture: where it lies, where it can be seen, and how much of a pixel it covers.

struct StrokeUniforms {
    // The pixels that may be drawn on.
    low: vec2f,
    high: vec2f,
    // In pixels.
    radius: f32,
    hidden_radius: f32,
    // From one dash of a hidden line to the next.
    dash_period: f32,
    dash_length: f32,
    // The index of the view that a dispatch draws.
    view: u32,
}

@group(0) @binding(10) var<uniform> stroke_uniforms: StrokeUniforms;
@group(0) @binding(11) var depth: Layers;
@group(0) @binding(12) var nearest_sampler: sampler;

// Whether the surfaces in `depth` hide lines.
override HIDING = false;

struct Stroke {
    // Both ends, in pixels.
    ends: vec4f,
    // The ends' depths, brought forward by the segment's tolerance.
    depths: vec2f,
    // Whether any of the segment is past the near plane.
    exists: bool,
}

fn tolerant_depth(clip: vec4f) -> f32 {
    return select(1.0, clip.z / clip.w, inside_near(clip) > 0.0);
}

fn stroke_of(view: View, size: vec2f, segment: Segment) -> Stroke {
    let p = view.clip_from_world * vec4f(segment.start, 1.0);
    let q = view.clip_from_world * vec4f(segment.end, 1.0);
    let pull = view.clip_from_world * vec4f(view.forward * segment.tolerance, 0.0);
    let a = select(p, cut_at_near(q, p), inside_near(p) < 0.0);
    let b = select(q, cut_at_near(p, q), inside_near(q) < 0.0);
    let ends = (vec4f(a.xy / a.w, b.xy / b.w) * vec4f(0.5, -0.5, 0.5, -0.5) + 0.5) * size.xyxy;
    return Stroke(ends, vec2f(tolerant_depth(p - pull), tolerant_depth(q - pull)), max(inside_near(p), inside_near(q)) >= 0.0);
}

fn direction(ends: vec4f) -> vec2f {
    return select(vec2f(1.0, 0.0), normalize(ends.zw - ends.xy), distance(ends.xy, ends.zw) > 1e-4);
}

// `t` runs from 0 to 1 along the stroke.
fn point_on(ends: vec4f, t: f32) -> vec2f {
    return mix(ends.xy, ends.zw, t);
}

// Visibility is judged on the line's centre, so a line keeps its whole width. A silhouette has its own surface on one
// side, so the line shows if it passes the depth test on either side.
fn is_visible(stroke: Stroke, t: f32, size: vec2f, layer: u32) -> bool {
    let center = point_on(stroke.ends, t);
    let across = direction(stroke.ends).yx * vec2f(-PROBE, PROBE);
    let left = sample_layer(depth, nearest_sampler, (center + across) / size, layer).r;
    let right = sample_layer(depth, nearest_sampler, (center - across) / size, layer).r;
    return mix(stroke.depths.x, stroke.depths.y, t) >= min(left, right);
}

struct Nearest {
    t: vec4f,
    distance: vec4f,
}

// Finds the stroke's nearest point to each of four pixels in a row. For one pixel, compilers drop the other lanes.
fn nearest_of_four(ends: vec4f, x: vec4f, y: f32) -> Nearest {
    let span = ends.zw - ends.xy;
    let offset_x = x - ends.x;
    let offset_y = y - ends.y;
    let t = saturate((offset_x * span.x + offset_y * span.y) * (1.0 / max(dot(span, span), 1e-8)));
    let gap_x = offset_x - t * span.x;
    let gap_y = offset_y - t * span.y;
    return Nearest(t, sqrt(gap_x * gap_x + gap_y * gap_y));
}

fn coverage(radius: f32, distance: vec4f) -> vec4f {
    return saturate(radius + 0.5 - distance);
}

// Encodes coverage for stamping, by setting one low bit for each eighth.
fn eighths(covered: vec4f) -> vec4u {
    return (vec4u(1u) << vec4u(vec4i(covered * 8.0 + 0.5))) - 1u;
}

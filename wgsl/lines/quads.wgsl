// Segments as quads with round ends and smooth edges. Their coverage is blended with `max`, so that joins are no darker
// than the rest.

// Whether hidden lines are drawn too, thinner and in dashes.
override DASHING = false;
// Whether the target holds stamped coverage, with a bit for each eighth.
override STAMPED = false;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) ends: vec4f,
    @location(1) @interpolate(flat) depths: vec2f,
    // The pixel on the line of sight, which is the same point in every tile of a picture.
    @location(2) @interpolate(flat) origin: vec2f,
}

@vertex
fn vertex(
    builtins: VertexBuiltins,
    @location(0) start: vec3f,
    @location(1) owner: u32,
    @location(2) end: vec3f,
    @location(3) tolerance: f32,
) -> Varyings {
    let view = views.each[view_of(builtins)];
    let stroke = stroke_of(view, views.size, Segment(start, owner, end, tolerance));
    let along = direction(stroke.ends);
    let corner = quad_corner(builtins.vertex);
    let tip = select(stroke.ends.xy, stroke.ends.zw, corner.x > 0.0);
    let pixel = tip + (along * corner.x + vec2f(-along.y, along.x) * corner.y) * (stroke_uniforms.radius + 0.5);
    let clip = select(NOWHERE, vec4f(ndc_from_pixel(pixel), 0.5, 1.0), stroke.exists && owner == view_of(builtins));
    let shift = vec2f(dot(view.offset, view.right) / dot(view.right, view.right), dot(view.offset, view.up) / dot(view.up, view.up));
    return Varyings(clip, stroke.ends, stroke.depths, pixel_from_ndc(-shift));
}

// No segment knows its neighbours, so dashes are measured along the picture's x or y, whichever the segment is nearer
// to.
fn dash(in: Varyings, t: f32) -> f32 {
    let along = abs(direction(in.ends));
    let place = point_on(in.ends, t) - in.origin;
    let phase = abs(fract(select(place.y, place.x, along.x > along.y) / stroke_uniforms.dash_period) - 0.5);
    return saturate(0.5 * stroke_uniforms.dash_length - phase * stroke_uniforms.dash_period + 0.5);
}

@fragment
fn fragment(builtins: FragmentBuiltins, in: Varyings) -> @location(0) vec4f {
    let nearest = nearest_of_four(in.ends, in.clip.xxxx, in.clip.y);
    var covered = coverage(stroke_uniforms.radius, nearest.distance).x;
    if HIDING {
        let hidden = select(0.0, coverage(stroke_uniforms.hidden_radius, nearest.distance).x * dash(in, nearest.t.x), DASHING);
        covered = select(hidden, covered, is_visible(Stroke(in.ends, in.depths, true), nearest.t.x, views.size, layer_of(builtins)));
    }
    return vec4f(select(covered, f32(eighths(vec4f(covered)).x) / 255.0, STAMPED));
}
